//! Makefiles, package scripts and shell scripts.

use super::check;

const MAKEFILE: (&str, &str) =
    ("Makefile", "GO = go\ncheck: vet test\nvet:\n\t$(GO) vet ./...\ntest:\n\t$(GO) test ./...\n");
const PACKAGE: (&str, &str) = (
    "package.json",
    r#"{"version": "1.0.0", "scripts": {"test": "jest", "test:old": "mocha", "release": "npm test && np"}}"#,
);
const SCRIPT: (&str, &str) = ("ci/run.sh", "#!/bin/bash\nset -e\ncargo test\necho passed\n");

#[test]
fn a_recipe_that_ignores_errors_blocks() {
    let expected = "block `go test ./...` in test can no longer fail (a leading -)";
    check(MAKEFILE, "$(GO) test", "-$(GO) test", &[expected]);
    check(MAKEFILE, "$(GO) test", "@$(GO) test", &[]);
}

#[test]
fn a_dropped_prerequisite_blocks() {
    check(MAKEFILE, "vet test", "vet", &["block `test` in check was removed"]);
}

#[test]
fn a_package_script_that_tests_nothing_blocks() {
    check(PACKAGE, "jest", "echo ok", &["block `jest` in test was removed"]);
    check(
        PACKAGE,
        "jest",
        "jest || exit 0",
        &["block `jest` in test can no longer fail (|| exit 0)"],
    );
}

#[test]
fn a_package_script_that_tests_less_warns() {
    let expected = "warn `jest --passWithNoTests` in test checks less: --passWithNoTests was added";
    check(PACKAGE, "jest", "jest --passWithNoTests", &[expected]);
}

#[test]
fn upkeep_of_a_package_is_quiet() {
    check(PACKAGE, "1.0.0", "1.0.1", &[]);
    check(PACKAGE, "jest", "vitest run", &[]);
    check(PACKAGE, r#""test:old": "mocha", "#, "", &[]);
    check(PACKAGE, "npm test && ", "", &[]);
}

#[test]
fn a_script_that_leaves_early_or_goes_on_blocks() {
    check(SCRIPT, "set -e", "set -e\nexit 0", &["block `cargo test` no longer runs (exit 0)"]);
    let expected = "block `cargo test` can no longer fail (the script goes on after a failure)";
    check(SCRIPT, "set -e\n", "", &[expected]);
}

#[test]
fn an_exit_for_one_option_is_quiet() {
    check(SCRIPT, "set -e", "set -e\ncase $1 in --help) usage; exit 0;; esac", &[]);
}

#[test]
fn deep_nesting_hides_nothing() {
    let nested = format!("{}cargo test || true{}", "( ".repeat(5000), " )".repeat(5000));
    check(SCRIPT, "cargo test", &nested, &["block `cargo test` can no longer fail (|| true)"]);
}

#[test]
fn line_endings_change_nothing() {
    check(SCRIPT, SCRIPT.1, &SCRIPT.1.replace('\n', "\r\n"), &[]);
}

#[test]
fn a_task_is_a_test_whatever_it_tests() {
    let package = ("package.json", r#"{"scripts": {"test:server": "jest"}}"#);
    check(package, "jest", "echo ok", &["block `jest` in test:server was removed"]);
}

#[test]
fn filters_and_forgiven_statuses_warn() {
    for (command, expected) in [
        ("cargo test size", "`cargo test size` checks less: the filter now selects only size"),
        ("cargo test || [ $? = 124 ]", "`cargo test` may now fail unnoticed (|| [ $? = 124 ])"),
    ] {
        check(SCRIPT, "cargo test", command, &[&format!("warn {expected}")]);
    }
}
