//! The manifest, lockfiles and settings of npm, Yarn, pnpm and Bun.

use memchr::memmem;

use super::{
    Facts, Kind, Reader, code_lines, entries_at, lockfile, read_script, text_of,
    without_credentials,
};
use crate::structured::{Format, LineIndex, Node, Unreadable};

const INSTALL_SCRIPTS: &[&str] =
    &["preinstall", "install", "postinstall", "preprepare", "prepare", "postprepare", "prepublish"];

pub(super) fn reader(_: &str, name: &str) -> Option<Reader> {
    Some(match name {
        "package.json" => read_manifest,
        "package-lock.json" | "npm-shrinkwrap.json" | "yarn.lock" => |text, facts| {
            lockfile::read(text, &["resolved", "@"], Kind::UsualRegistry, facts);
            add_locked_scripts(text, facts);
            Ok(())
        },
        "pnpm-lock.yaml" | "bun.lock" => |text, facts| {
            lockfile::read(text, &["tarball", "repo", "@"], Kind::Registry, facts);
            Ok(())
        },
        "pnpm-workspace.yaml" => |text, facts| {
            add_pnpm_settings(&Format::Yaml.parse(text)?, facts);
            Ok(())
        },
        ".yarnrc.yml" => |text, facts| {
            let root = Format::Yaml.parse(text)?;
            facts.registries_under(Kind::Registry, &root, &["npmRegistryServer"]);
            Ok(())
        },
        ".npmrc" | ".yarnrc" | "bunfig.toml" => |text, facts| {
            add_registry_lines(text, facts);
            Ok(())
        },
        ".pnpmfile.cjs" | "binding.gyp" => read_script,
        _ => return None,
    })
}

fn read_manifest(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Json.parse(text)?;
    let own_scope = text_of(&root, "name").and_then(scope);
    for table in ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"] {
        for (name, entry) in entries_at(&root, &[table]) {
            let Some((kind, detail)) = classify(entry.text().unwrap_or_default()) else { continue };
            // `*` is how a peer is left to the user, and how npm's workspaces name one another.
            let is_customary =
                table == "peerDependencies" || (own_scope.is_some() && scope(name) == own_scope);
            let kind = if kind == Kind::Wildcard && is_customary { Kind::Package } else { kind };
            facts.package(name, kind, if kind == Kind::Package { "" } else { &detail }, entry.line);
        }
    }
    for (name, script) in entries_at(&root, &["scripts"]) {
        if INSTALL_SCRIPTS.contains(&name) {
            facts.add(Kind::Script, name, script.text().unwrap_or_default(), script.line);
        }
    }
    [&root].into_iter().chain(root.get("pnpm")).for_each(|it| add_pnpm_settings(it, facts));
    Ok(())
}

/// Overrides, catalogs and leave to run scripts, which the other managers spell much as pnpm does.
fn add_pnpm_settings(settings: &Node, facts: &mut Facts) {
    for key in ["overrides", "resolutions", "catalog", "catalogs"] {
        let Some(table) = settings.get(key) else { continue };
        table.visit_scalars(&mut |keys, version, line| {
            let (Some(name), Some((kind, detail))) = (keys.last(), classify(version)) else {
                return;
            };
            if key.starts_with("catalog") {
                facts.package(name, kind, &detail, line);
            } else {
                facts.add(kind, name, &detail, line);
            }
        });
    }
    let allowed = ["onlyBuiltDependencies", "trustedDependencies"].map(|key| settings.get(key));
    for package in allowed.into_iter().flatten().flat_map(Node::items) {
        facts.add(Kind::LockedScript, package.text().unwrap_or_default(), "", package.line);
    }
}

/// What a version asks for, unless that is a package of this repository.
fn classify(version: &str) -> Option<(Kind, String)> {
    const LOCAL: &[&str] = &["workspace:", "file:", "link:", "portal:", "catalog:", ".", "/", "$"];
    let version = version.trim();
    let kind = match version {
        _ if LOCAL.iter().any(|start| version.starts_with(start)) => return None,
        "" | "*" | "x" | "X" | "latest" | "next" | ">=0" | ">=0.0.0" => Kind::Wildcard,
        _ if version.starts_with("patch:") && !version.contains("://") => Kind::Bounded,
        _ if version.contains([':', '/']) => Kind::Source,
        _ => Kind::Bounded,
    };
    // An alias is known by the package that it stands for, whatever the version.
    let alias = version.rsplit_once('@').filter(|(it, _)| it.len() > 4 && it.starts_with("npm:"));
    Some((kind, without_credentials(alias.map_or(version, |(package, _)| package))))
}

fn scope(name: &str) -> Option<&str> {
    name.strip_prefix('@')?.split('/').next()
}

fn add_locked_scripts(text: &str, facts: &mut Facts) {
    let lines = LineIndex::of(text);
    for (name, at) in locked_with(text, "\"hasInstallScript\": true") {
        facts.add(Kind::LockedScript, name, "", lines.line_at(at));
    }
}

/// The packages that a `package-lock.json` takes from the repository's own workspaces.
pub(crate) fn workspace_packages(lockfile: &str) -> impl Iterator<Item = &str> {
    locked_with(lockfile, "\"link\": true").map(|(name, _)| name)
}

/// The locked packages that have a flag, each with the flag's offset.
fn locked_with<'a>(text: &'a str, flag: &'a str) -> impl Iterator<Item = (&'a str, usize)> {
    let mut searched = 0;
    memmem::find_iter(text.as_bytes(), flag).filter_map(move |at| {
        let above = &text[std::mem::replace(&mut searched, at)..at];
        let (_, entry) = above.rsplit_once("node_modules/")?;
        Some((entry.split('"').next()?, at))
    })
}

fn add_registry_lines(text: &str, facts: &mut Facts) {
    for (number, line) in code_lines(text, "#").filter(|(_, line)| !line.starts_with(';')) {
        let mut words = line.split(['=', ' ', '\t', '"', '\'']).filter(|word| !word.is_empty());
        if words.next().is_some_and(|key| key.ends_with("registry")) {
            words.for_each(|url| facts.registry(Kind::Registry, url, number));
        }
    }
}
