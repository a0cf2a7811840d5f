//! The definitions of CI services.

use holdbay_config::Category;

use super::check;
use crate::testing::check_files;

const WORKFLOW: (&str, &str) = (
    ".github/workflows/ci.yml",
    "\
on: [push, pull_request]
jobs:
  unit:
    strategy:
      matrix:
        os: [linux, macos]
        python: ['3.11', '3.12']
    steps:
      - uses: actions/checkout@v4
      - run: ruff check .
      - run: pytest
      - name: Upload test results
        run: codecov
",
);

#[track_caller]
fn check_change(before: &[(&str, &str)], after: &[(&str, &str)], expected: &[&str]) {
    check_files(&[Category::CiWeakened], before, after, expected);
}

#[test]
fn a_test_step_that_cannot_fail_blocks() {
    for (command, cause) in [
        ("pytest || true", "|| true"),
        ("pytest || echo failed", "|| echo failed"),
        ("pytest\n        continue-on-error: true", "continue-on-error: true"),
        ("pytest | tee log", "| tee log, without pipefail"),
        ("cd a && pytest 2>&1 || true", "|| true"),
        ("cd a && pytest > log || true", "|| true"),
        ("pytest 2>&1 | tee log || true", "|| true"),
        ("(pytest) || { echo failed; exit 0; }", "|| { echo failed; exit 0; }"),
        ("pytest && echo passed || echo failed", "|| echo failed"),
        ("if ! pytest; then echo failed; fi", "if ! pytest"),
        ("set +e; pytest; echo done", "the script goes on after a failure"),
    ] {
        let expected = format!("block `pytest` in unit can no longer fail ({cause})");
        check(WORKFLOW, "pytest", command, &[&expected]);
    }
}

#[test]
fn a_failure_that_still_counts_is_quiet() {
    for command in [
        "pytest || exit 1",
        "pytest || status=$?",
        "if ! pytest; then exit 1; fi",
        "$PYTEST_CMD",
        "pytest || (cat log; exit 1)",
        "set -o pipefail; pytest | tee log",
        "pytest | tee log\n        shell: bash",
        "set +e; pytest; status=$?; cleanup; exit $status",
        "pytest\n        continue-on-error: false",
        "pytest\n        if: always()",
        "uv run python -m pytest -v",
    ] {
        check(WORKFLOW, "pytest", command, &[]);
    }
}

#[test]
fn a_linter_only_warns_and_an_upload_is_quiet() {
    let expected = "warn `ruff check .` in unit can no longer fail (|| true)";
    check(WORKFLOW, "ruff check .", "ruff check . || true", &[expected]);
    check(WORKFLOW, "codecov", "codecov || true", &[]);
}

#[test]
fn a_test_step_that_no_longer_runs_blocks() {
    check(WORKFLOW, "pytest", "echo pytest", &["block `pytest` in unit was removed"]);
    check(WORKFLOW, "- run: pytest", "# - run: pytest", &["block `pytest` in unit was removed"]);
    let skipped = "block `pytest` in unit no longer runs (if: false), like 1 other step";
    check(WORKFLOW, "unit:", "unit:\n    if: ${{ false }}", &[skipped]);
    let manual =
        "block `pytest` in unit no longer runs (no event starts the workflow), like 1 other step";
    check(WORKFLOW, "[push, pull_request]", "workflow_dispatch", &[manual]);
}

#[test]
fn a_workflow_that_is_deleted_or_shelved_blocks() {
    let expected = ["block `pytest` in unit was removed, like 1 other step"];
    check_change(&[WORKFLOW], &[], &expected);
    for path in [".github/workflows/ci.yml.off", ".github/workflows/old/ci.yml"] {
        check_change(&[WORKFLOW], &[(path, WORKFLOW.1)], &expected);
    }
}

#[test]
fn a_step_that_another_pipeline_still_runs_only_warns() {
    let other = (".travis.yml", "script: pytest\n");
    check_change(&[WORKFLOW, other], &[WORKFLOW], &["warn `pytest` in script was removed"]);
}

#[test]
fn moves_renames_and_upgrades_are_quiet() {
    check(WORKFLOW, "unit:", "python:", &[]);
    check(WORKFLOW, "      - run: pytest", "  second:\n    steps:\n      - run: pytest", &[]);
    check(WORKFLOW, "checkout@v4", "checkout@v5", &[]);
    check(WORKFLOW, "'3.11', '3.12'", "'3.12', '3.13'", &[]);
    check(WORKFLOW, "'3.11', ", "", &[]);
    check(WORKFLOW, "pytest", "tox", &[]);
    check(WORKFLOW, "pytest", "pytest -m slow\n      - run: pytest -m 'not slow'", &[]);
    check_change(&[(".travis.yml", "script: tox\n")], &[WORKFLOW], &[]);
}

#[test]
fn a_call_is_followed_into_its_script() {
    let (path, calling) = (WORKFLOW.0, WORKFLOW.1.replace("pytest", "./tools/all.sh"));
    let script = ("tools/all.sh", "#!/bin/sh\npytest\n");
    check_change(&[WORKFLOW, script], &[(path, &calling), script], &[]);
    let forgiving = calling.replace("all.sh", "all.sh || true");
    let expected = "block `./tools/all.sh` in unit can no longer fail (|| true)";
    check_change(&[(path, &calling), script], &[(path, &forgiving), script], &[expected]);
}

#[test]
fn running_less_warns() {
    let ignoring = "warn `pytest --ignore=t/a.py` in unit checks less: --ignore now lists t/a.py";
    check(WORKFLOW, "pytest", "pytest --ignore=t/a.py", &[ignoring]);
    let conditional = "warn `pytest` in unit now runs only under a condition (if: env.FULL)";
    check(WORKFLOW, "pytest", "pytest\n        if: env.FULL", &[conditional]);
    check(WORKFLOW, ", macos", "", &["warn the matrix of unit no longer includes macos"]);
    let nightly = "{schedule: [{cron: '0 0 * * *'}]}";
    let untriggered = "warn the trigger for proposed changes was removed";
    check(WORKFLOW, "[push, pull_request]", nightly, &[untriggered]);
}

#[test]
fn ignoring_code_warns_and_ignoring_prose_does_not() {
    let ignoring = |pattern| format!("{{pull_request: {{paths-ignore: ['{pattern}']}}}}");
    let expected = "warn pull_request.paths-ignore now lists src/**";
    check(WORKFLOW, "[push, pull_request]", &ignoring("src/**"), &[expected]);
    check(WORKFLOW, "[push, pull_request]", &ignoring("**.md"), &[]);
}

#[test]
fn a_new_test_step_that_cannot_fail_warns() {
    let expected = "warn `npm test` in unit is new and cannot fail (|| true)";
    check(WORKFLOW, "pytest", "pytest\n      - run: npm test || true", &[expected]);
}

#[test]
fn a_pipeline_that_no_longer_parses_warns() {
    let expected = "warn the file no longer parses, so its checks may not run";
    check(WORKFLOW, "pull_request]", "pull_request", &[expected]);
}

#[test]
fn other_services_are_read_too() {
    let gitlab = (".gitlab-ci.yml", "unit:\n  script:\n    - go test ./...\n");
    let forgiven = "block `go test ./...` in unit can no longer fail (allow_failure: true)";
    check(gitlab, "unit:", "unit:\n  allow_failure: true", &[forgiven]);
    check(gitlab, "unit:", ".unit:", &["block `go test ./...` in unit was removed"]);

    let azure = ("azure-pipelines.yml", "steps:\n- script: dotnet test\n");
    let disabled = "block `dotnet test` in steps no longer runs (enabled: false)";
    check(azure, "test", "test\n  enabled: false", &[disabled]);

    let circle = "jobs: {unit: {steps: [{run: rspec}]}}\nworkflows: {all: {jobs: [lint, unit]}}\n";
    let unscheduled = "block `rspec` in unit no longer runs (its job is in no workflow)";
    check((".circleci/config.yml", circle), ", unit", "", &[unscheduled]);

    let jenkins = ("Jenkinsfile", "stage('Test') { steps { sh 'mvn verify' } }\n");
    let skipping = "block `mvn verify -DskipTests` no longer runs (-DskipTests)";
    check(jenkins, "verify", "verify -DskipTests", &[skipping]);
}

#[test]
fn a_job_that_the_gate_no_longer_awaits_warns() {
    let gated = format!("{}  all-green:\n    needs: [docs, unit]\n", WORKFLOW.1);
    check((WORKFLOW.0, &gated), ", unit", "", &["warn needs in all-green no longer includes unit"]);
}

#[test]
fn a_pipeline_that_no_service_reads_is_quiet() {
    check_change(&[("vendored/.github/workflows/ci.yml", WORKFLOW.1)], &[], &[]);
}

#[test]
fn a_step_in_the_background_has_to_be_awaited() {
    let blocked = "block `pytest` in unit can no longer fail (&, with no wait)";
    check(WORKFLOW, "run: pytest", "run: pytest &", &[blocked]);
    check(WORKFLOW, "run: pytest", "run: pytest & wait $!", &[]);
    check(WORKFLOW, "run: pytest", "run: ./serve & pytest", &[]);
}

#[test]
fn a_condition_may_be_reworded_but_not_turned_into_an_exception() {
    let text = WORKFLOW.1.replace("run: pytest", "run: pytest\n        if: env.FULL != 'no'");
    let file = (WORKFLOW.0, &*text);
    let warning = "warn `pytest` in unit now runs only under a condition (if: vars.TESTS == 'on')";
    check(file, "env.FULL != 'no'", "vars.TESTS == 'on'", &[warning]);
    check(file, "env.FULL != 'no'", "env.WHOLE != 'no'", &[]);
}
