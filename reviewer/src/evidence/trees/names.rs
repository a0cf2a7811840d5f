//! What a changed file's name says about the side that it belongs to.

use holdbay_config::TestSettings;

use crate::{Role, paths};

const DATA_FOLDERS: &[&str] = &["__mocks__", "__snapshots__", "cassettes", "snapshots"];
/// Anywhere in the path of a file that is no program.
const DATA_WORDS: &[&str] = &["expected", "golden", "goldens"];
const DATA_EXTENSIONS: &[&str] = &["ambr", "golden", "snap"];
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    ".coveragerc", ".pytest.ini", ".pytest.toml", ".rspec", ".taprc", "conftest.py", "nextest.toml",
    "noxfile.py", "phpunit.xml", "phpunit.xml.dist", "pytest.ini", "pytest.toml", "setupTests.js",
    "setupTests.ts", "tox.ini",
];
/// How the settings of runners begin, where they may be in any of several formats.
#[rustfmt::skip]
const SETTINGS_STEMS: &[&str] = &[
    ".c8rc", ".mocharc", ".nycrc", "ava.config.", "cypress.config.", "jest.config.", "jest.setup.",
    "karma.conf.", "playwright.config.", "vitest.config.", "vitest.setup.", "vitest.workspace.",
];
/// How the files begin that set up the tests along with the build, in a form that is not spliced.
const BUILD_FILES: &[&str] = &[
    "CMakeLists.txt",
    "Makefile",
    "Rakefile",
    "build.gradle",
    "justfile",
    "pom.xml",
    "vite.config.",
];
const PROSE_EXTENSIONS: &[&str] = &["adoc", "md", "rst"];

/// Whether all of the file is tests, their data or their settings.
pub(super) fn is_test(path: &[u8], settings: &TestSettings) -> bool {
    let is_by_custom = |path: &str| {
        paths::is_test_code(path)
            || paths::is_fixture(path)
            || is_settings(path)
            || DATA_EXTENSIONS.contains(&paths::extension(path))
            || (path.split(['/', '.', '_', '-']).any(|word| DATA_WORDS.contains(&word))
                && !may_hold_tests(path))
            || (path.split('/').any(|part| DATA_FOLDERS.contains(&part))
                && (!paths::is_source(path) || path.contains("__")))
    };
    !settings.code_paths.contains(path)
        && (settings.test_paths.contains(path) || is_by_custom(&String::from_utf8_lossy(path)))
}

/// Whether its name leaves open that only tests read it. Tools read the others without being told.
pub(super) fn may_be_test_data(path: &str, settings: &TestSettings) -> bool {
    !is_test(path.as_bytes(), settings)
        && !settings.code_paths.contains(path.as_bytes())
        && !may_hold_tests(path)
        && Role::of(path) == Role::Ordinary
        // A name without an extension is too likely to be just a word.
        && !paths::extension(path).is_empty()
}

/// Whether a file among the tests is a program, as opposed to data or settings.
pub(super) fn is_test_source(path: &str) -> bool {
    paths::is_source(path)
        && !is_settings(path)
        && !paths::is_fixture(path)
        && !matches!(paths::extension(path), "bash" | "sh")
}

/// Whether a file that is no test can change what a test finds.
pub(super) fn is_code(path: &[u8]) -> bool {
    let path = String::from_utf8_lossy(path);
    !PROSE_EXTENSIONS.contains(&paths::extension(&path)) && Role::of(&path) != Role::CiDefinition
}

/// Whether tests or their settings may share the file with other things.
pub(super) fn may_hold_tests(path: &str) -> bool {
    paths::is_source(path)
        || is_build_file(path)
        || super::shared_settings::is_shared(paths::file_name(path))
}

/// The lines that are about tests, in a file from which they cannot be lifted.
pub(super) fn embedded_tests<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    let lines = text.lines().map(str::trim);
    if is_build_file(path) {
        return lines.filter(|line| line.to_ascii_lowercase().contains("test")).collect();
    }
    if paths::extension(path) != "py" {
        return lines.skip_while(|line| !line.contains("import.meta.vitest")).collect();
    }
    let mut is_in_example = false;
    let examples = lines.filter(|line| {
        let ends_example = line.is_empty() || line.starts_with("\"\"\"") || line.starts_with("'''");
        is_in_example = line.starts_with(">>>") || (is_in_example && !ends_example);
        is_in_example
    });
    examples.collect()
}

fn is_settings(path: &str) -> bool {
    let name = paths::file_name(path);
    SETTINGS.contains(&name) || SETTINGS_STEMS.iter().any(|stem| name.starts_with(stem))
}

fn is_build_file(path: &str) -> bool {
    BUILD_FILES.iter().any(|start| paths::file_name(path).starts_with(start))
}
