//! What a file is for, as far as that decides how much of a person's attention it needs.
//!
//! Only the path counts. No attribute or comment in a branch can make a file pass for generated.

use crate::manifest::Manifest;
use crate::{paths, rules};

#[rustfmt::skip]
const LOCKFILES: &[&str] = &[
    ".terraform.lock.hcl", "Cargo.lock", "Gemfile.lock", "Package.resolved", "Pipfile.lock",
    "Podfile.lock", "bun.lock", "composer.lock", "deno.lock", "flake.lock", "go.sum", "go.work.sum",
    "gradle.lockfile", "mix.lock", "npm-shrinkwrap.json", "package-lock.json", "packages.lock.json",
    "pdm.lock", "pnpm-lock.yaml", "poetry.lock", "pubspec.lock", "uv.lock", "yarn.lock",
];

const MINIFIED_ENDINGS: &[&str] = &[".min.css", ".min.js", ".min.mjs"];

/// Endings that particular tools give their output. Folders such as `vendor` hold anything.
#[rustfmt::skip]
const GENERATED_ENDINGS: &[&str] = &[
    ".Designer.cs", ".css.map", ".freezed.dart", ".g.cs", ".g.dart", ".js.map", ".mjs.map",
    ".pb.cc", ".pb.go", ".pb.gw.go", ".pb.h", "_pb.rb", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    CiDefinition,
    /// Tools or agents obey it.
    Sensitive,
    Lockfile,
    Test,
    Manifest,
    Minified,
    Generated,
    Ordinary,
}

impl Role {
    /// The first role that fits, so that a generated name cannot cover for a risky place.
    pub fn of(path: &str) -> Self {
        let name = paths::file_name(path);
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if paths::is_ci_definition(path) {
            Self::CiDefinition
        } else if rules::is_sensitive(path) {
            Self::Sensitive
        } else if LOCKFILES.contains(&name) {
            Self::Lockfile
        } else if paths::is_test_code(path) {
            Self::Test
        } else if Manifest::at(path).is_some() {
            Self::Manifest
        } else if ends_in(MINIFIED_ENDINGS) {
            Self::Minified
        } else if ends_in(GENERATED_ENDINGS) {
            Self::Generated
        } else {
            Self::Ordinary
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_its_riskiest_role() {
        for (path, role) in [
            (".github/actions/setup/index.min.js", Role::CiDefinition),
            (".husky/run.min.js", Role::Sensitive),
            ("web/yarn.lock", Role::Lockfile),
            ("tests/api_pb2.py", Role::Test),
            ("core/Cargo.toml", Role::Manifest),
            ("static/app.min.js", Role::Minified),
            ("api/v1.pb.go", Role::Generated),
            ("vendor/generated/not-Cargo.lock", Role::Ordinary),
        ] {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
