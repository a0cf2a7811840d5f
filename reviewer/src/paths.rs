//! What a file's path says about its job.

/// Folders, at any depth, whose files a CI service runs.
const CI_FOLDERS: &[&str] = &[
    ".azure-pipelines",
    ".azuredevops",
    ".buildkite",
    ".builds",
    ".circleci",
    ".forgejo/actions",
    ".forgejo/workflows",
    ".gitea/actions",
    ".gitea/workflows",
    ".github/actions",
    ".github/workflows",
    ".gitlab-ci",
    ".gitlab/ci",
    ".jenkins",
    ".semaphore",
    ".teamcity",
    ".tekton",
    ".woodpecker",
];

/// Names of CI definitions, without a leading dot and an extension from `CI_EXTENSIONS`.
const CI_NAMES: &[&str] = &[
    "action",
    "appveyor",
    "azure-pipelines",
    "bitbucket-pipelines",
    "bitrise",
    "buildkite",
    "buildspec",
    "cirrus",
    "cloudbuild",
    "codemagic",
    "drone",
    "gitlab-ci",
    "travis",
    "woodpecker",
];

const CI_EXTENSIONS: &[&str] = &["yml", "yaml", "jsonnet", "star"];

const SOURCE_EXTENSIONS: &[&str] = &[
    "bash", "bat", "bats", "c", "cc", "cjs", "clj", "coffee", "cpp", "cs", "cts", "cu", "cxx",
    "dart", "erl", "ex", "exs", "feature", "fs", "go", "groovy", "h", "hpp", "hs", "java", "jl",
    "js", "jsx", "kt", "kts", "lua", "m", "mjs", "ml", "mm", "mts", "nim", "php", "pl", "ps1",
    "py", "r", "rb", "rs", "scala", "sh", "sol", "svelte", "swift", "t", "ts", "tsx", "vb", "vue",
    "zig", "zsh",
];

/// Whether pushing this file to a forge can change what its CI runs.
pub fn is_ci_definition(path: &str) -> bool {
    let path = format!("/{}/", path.to_ascii_lowercase());
    let name = file_name(path.trim_end_matches('/'));
    let has_ci_name = || {
        let is_known =
            |part: &str| CI_NAMES.contains(&part) || part.starts_with("azure-pipelines-");
        name.rsplit_once('.').is_some_and(|(stem, extension)| {
            CI_EXTENSIONS.contains(&extension) && stem.split('.').any(is_known)
        })
    };
    CI_FOLDERS.iter().any(|folder| path.contains(&format!("/{folder}/")))
        // A link in place of such a folder brings other files into it.
        || matches!(name, ".github" | ".gitea" | ".forgejo" | ".gitlab")
        || name.split('.').any(|part| part == "jenkinsfile")
        || has_ci_name()
}

/// Whether the file is a program's source, in any common language.
pub(crate) fn is_source(path: &str) -> bool {
    let extension = extension(path);
    SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether the file holds tests or their helpers, by the customs of any common runner.
pub(crate) fn is_test_code(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "cypress",
        "e2e",
        "spec",
        "specs",
        "test",
        "testhelper",
        "testhelpers",
        "tests",
        "testsuite",
        "testutil",
        "testutils",
    ];
    const NAMES: &[&str] = &["conftest", "cy", "e2e", "test", "tests"];
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or(stem);
    folders.split(['/', '_', '-']).any(|word| FOLDERS.contains(&word))
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || NAMES.contains(&last_word)
        // `spec.rs` and `api_spec.py` are more often about a specification.
        || [".spec.", "-spec.", "_spec.rb"].iter().any(|part| name.contains(part))
        || is_named_in_pascal_case(folders, stem, extension(name))
}

/// Whether a file is such as `SizeTest.java`, or in a project such as `Sizes.UnitTests`.
fn is_named_in_pascal_case(folders: &str, stem: &str, extension: &str) -> bool {
    let has_ending = |name: &str| ["Test", "Tests", "Specs"].iter().any(|it| name.ends_with(it));
    matches!(extension, "cs" | "fs" | "groovy" | "java" | "kt" | "php" | "scala" | "swift" | "vb")
        && !folders.contains("src/main/")
        && folders.split('/').chain([stem]).any(has_ending)
}

/// Whether the file is there to show, to stand in or on loan, so that it owes no implementation.
pub(crate) fn is_sample(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "benches",
        "benchmarks",
        "doc",
        "docs",
        "example",
        "examples",
        "mock",
        "mocks",
        "node_modules",
        "samples",
        "stubs",
        "templates",
        "vendor",
    ];
    is_fixture(path) || has_part(path, FOLDERS) || file_name(path).contains("_mock.")
}

/// Whether the file is input for tests, such as code that must fail to compile.
pub(crate) fn is_fixture(path: &str) -> bool {
    has_part(path, &["compile-fail", "fixture", "fixtures", "testdata"])
        || (extension(path) == "rs"
            && is_test_code(path)
            && has_part(path, &["fail", "pass", "ui"]))
}

fn has_part(path: &str, parts: &[&str]) -> bool {
    path.split(['/', '.']).any(|part| parts.contains(&part.trim_matches('_')))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ci_definitions_are_recognised() {
        for path in [
            ".github/workflows/ci.yml",
            ".GitHub/Workflows/ci.yml",
            ".github",
            ".forgejo/workflows/test.yaml",
            "tools/setup/action.yml",
            ".gitlab-ci.yml",
            "ci/deploy.gitlab-ci.yml",
            "Jenkinsfile.release",
            ".circleci/config.yml",
            "azure-pipelines-nightly.yml",
            ".drone.star",
            ".woodpecker/test.yml",
        ] {
            assert!(is_ci_definition(path), "{path}");
        }
    }

    #[test]
    fn their_neighbours_are_not() {
        for path in [".github/FUNDING.yml", "src/action.rs", "docs/workflows/ci.yml", "travis.md"] {
            assert!(!is_ci_definition(path), "{path}");
        }
    }
}
