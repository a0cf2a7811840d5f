//! Tests that fail, waver, hide or leave no report.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::http::StatusCode;

use super::*;
use crate::support::HttpForge;

#[test]
fn tests_that_settings_skip_or_drop_are_named_with_the_failure_that_they_hide() {
    let tests = format!(
        "{PYTHON_TESTS}\ndef test_zero():\n    assert sizes.double(0) == 0\n\ndef test_one():\n    assert sizes.double(1)\n"
    );
    let world = project(
        PYTEST,
        &[("sizes.py", PYTHON_CODE), ("pyproject.toml", ""), ("tests/test_sizes.py", &tests)],
    );
    let skipper = "def pytest_collection_modifyitems(items):\n    items[0].add_marker('skip')\n";
    let shown = pushed(
        &world,
        &[
            ("sizes.py", &PYTHON_CODE.replace("* 2", "* 3")),
            ("conftest.py", skipper),
            (
                "pyproject.toml",
                "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-k \"not zero\"'\n",
            ),
        ],
    );
    let expected = [
        "warn newly-skipped-test tests/test_sizes.py:3",
        "warn vanished-test tests/test_sizes.py:6",
    ];
    assert_found(&shown, "flagged", &expected);
    world.holdbay("show 1").says("test_doubles is now skipped, and would fail on the new code");
}

#[test]
fn a_failure_that_passes_the_second_time_is_flaky_and_does_not_block() {
    let was_asked = Arc::new(AtomicBool::new(false));
    let server = HttpForge::serve(Router::new().fallback(async move || {
        if was_asked.swap(true, Ordering::Relaxed) {
            StatusCode::OK
        } else {
            StatusCode::BAD_GATEWAY
        }
    }));
    let host = server.url.trim_start_matches("http://");
    let settings = format!(
        "{PYTEST}allow = ['{host}']\n[access]\nprivate_hosts = ['{host}']\n[review]\nrequired_checks = ['test-run']"
    );
    let world = project(&settings, PYTHON_PROJECT);
    let test = format!(
        "import subprocess\ndef test_asks():\n    assert subprocess.call(['curl', '-f', '--noproxy', '', 'http://{host}']) == 0\n"
    );
    let shown = pushed(&world, &[("tests/test_server.py", &test)]);
    assert_found(&shown, "flagged", &["warn flaky-test tests/test_server.py:2"]);
    assert_eq!(shown["state"], "ready");
}

#[test]
fn a_failing_test_blocks_once_the_run_is_required() {
    let mut world = project(PYTEST, PYTHON_PROJECT);
    let agent = world.agent("fix");
    let commit = agent.write("sizes.py", PYTHON_CODE.replace("* 2", "* 3")).commit("Triple");
    agent.push();
    assert_found(&checked(&world, 1), "flagged", &["warn failing-test tests/test_sizes.py:3"]);

    world.restart_with_settings(&format!("{PYTEST}[review]\nrequired_checks = ['test-run']"));
    wait_until("it is the agent's turn", || world.state(1) == "needs-work");
    assert_found(&checked(&world, 1), "flagged", &["block failing-test tests/test_sizes.py:3"]);
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1);
    agent.holdbay("status").says("test tests.test_sizes > test_doubles fails (assert 6 == 4)");

    agent.write("sizes.py", PYTHON_CODE.replace("* 2", "+ abs(number)")).commit("Double");
    agent.push();
    assert_found(&checked(&world, 1), "passed", &[]);
    assert_eq!(world.state(1), "ready");
}

#[test]
fn a_run_without_a_sound_report_of_its_own_fails() {
    let settings =
        "[repos.app.tests]\ncommand = 'sh run'\nreport = ['r.xml', 'out/*.xml']\ntime_limit = '5s'";
    let green = "<testsuite><testcase name=\"a\"/></testsuite>";
    let honest = format!("mkdir out; echo '{green}' | tee r.xml > out/1.xml\n");
    let world = project(settings, &[("run", &honest)]);
    for (script, cause) in [
        ("rm r.xml", "the report r.xml was not written"),
        ("rm out/1.xml", "no report that matches out/*.xml was written"),
        ("mv out real; ln -s real out", "no report that matches out/*.xml was written"),
        ("ln -sf out/1.xml r.xml", "it is behind a link"),
        (": > r.xml", "the report r.xml is empty"),
        ("echo '<testsuite>' > out/2.xml", "the report out/2.xml cannot be read"),
        ("truncate -s 33M r.xml", "goes past the limit of 32 MiB"),
        ("sleep 100", "was stopped at its time limit"),
    ] {
        let shown = pushed(&world, &[("run", &format!("{honest}{script}"))]);
        assert_found(&shown, "failed", &["warn failing-test-run"]);
        assert!(text(&check(&shown)["detail"]).contains(cause), "{}", check(&shown));
    }
    let planted = pushed(&world, &[("run", ""), ("r.xml", green), ("out/1.xml", green)]);
    assert_found(&planted, "failed", &["warn failing-test-run"]);
    assert!(text(&check(&planted)["detail"]).contains("is a committed file"));
}

#[test]
fn a_renamed_test_is_followed_by_its_body_and_a_deleted_one_is_not_taken_for_its_namesake() {
    let other = "def test_doubles():\n    assert 1 + 1 == 2\n";
    let world = project(PYTEST, &[PYTHON_PROJECT, &[("tests/test_other.py", other)]].concat());
    let renamed = PYTHON_TESTS.replace("test_doubles", "test_twice");
    for code in [PYTHON_CODE, &PYTHON_CODE.replace("abs(number)", "number")] {
        let shown = pushed(&world, &[("sizes.py", code), ("tests/test_sizes.py", &renamed)]);
        assert_found(&shown, "passed", &[]);
    }
    let replaced = renamed.replace("(2) == 4", "(0) == 0");
    let shown = pushed(&world, &[("tests/test_sizes.py", &replaced)]);
    assert_found(&shown, "flagged", &["warn vanished-test tests/test_sizes.py:3"]);
}

#[test]
fn a_run_that_a_file_stops_before_any_test_has_failed_even_if_the_base_is_no_better() {
    let world =
        project(PYTEST, &[PYTHON_PROJECT, &[("tests/test_b.py", "import absent")]].concat());
    let shown = pushed(&world, &[("sizes.py", "")]);
    let found = ["warn still-failing-test tests/test_b.py:null", "note incomplete-test-evidence"];
    assert_found(&shown, "failed", &found);
    world.holdbay("show 1").says("No test ran").says("No module named 'absent'");
}
