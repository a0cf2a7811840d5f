//! What is kept of the runs, and what people see of them.

use super::*;
use crate::support::github_token;

#[test]
fn a_base_is_run_once_for_each_tree_and_setting_and_again_on_request() {
    let mut world = project(PYTEST, PYTHON_PROJECT);
    let is_cached = |shown: Value| shown["test_evidence"]["runs"][0]["cached"].as_bool().unwrap();
    assert!(!is_cached(pushed(&world, &[("a.py", "")])));
    assert!(is_cached(pushed(&world, &[("b.py", "")])));

    world.holdbay("close 1").ok();
    world.holdbay("recheck 2").ok();
    assert!(!is_cached(checked(&world, 2)));

    world.holdbay("close 2").ok();
    world.restart_with_settings(&format!("{PYTEST}[sandbox]\nenv.TZ = 'UTC'"));
    assert!(!is_cached(pushed(&world, &[("c.py", "")])));
}

#[test]
fn names_messages_and_logs_are_masked_and_stay_text() {
    let world = project(PYTEST, PYTHON_PROJECT);
    let token = github_token();
    let (start, end) = token.split_at(10);
    let test = format!(
        "import pytest\nKEY = '{start}'.strip() + '{end}'\n\
         @pytest.mark.parametrize('a', ['<planted> ' + KEY])\n\
         def test_leaks(a):\n    print('said', KEY)\n    raise ValueError('<planted> \\u202e ' + KEY)\n"
    );
    let shown = pushed(&world, &[("tests/test_leak.py", &test)]);
    assert_found(&shown, "flagged", &["warn failing-test tests/test_leak.py:4"]);

    let page = world.page("/changes/1");
    let section = &page[page.find("id=\"evidence\"").unwrap()..];
    for expected in ["The revision", "1 passed, 1 failed", "test_leaks[", "checks/test-run/log"] {
        assert!(section.contains(expected), "{expected}");
    }
    let log_page = world.page("/changes/1/revisions/1/checks/test-run/log");
    assert!(![&page, &log_page].iter().any(|it| it.contains("<planted") || it.contains(&token)));
    let described = world.holdbay("show 1").says("Test evidence").omits(&token).omits("\u{202e}");
    described.says("1 passed, 1 failed (ran twice)").says("same files as the base");
    world.holdbay("show 1 --log test-run").says("said «secret»").says("once more").omits(&token);
    assert!(!world.has_recorded(&token));
}
