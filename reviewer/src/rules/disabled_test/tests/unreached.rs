//! Tests that stay as they are, while what leads to them or heeds them goes.

use holdbay_config::Category::TestDisabled;

use super::{SCRIPT, script};
use crate::testing::{check_edit, check_files};

#[test]
fn tests_in_a_function_run_only_if_something_names_it() {
    let wrapped = format!("function later() {{\n{SCRIPT}\n}}\n");
    script(&wrapped, &["block test a is now left undeclared"]);
    script(&format!("{wrapped}later()"), &[]);
    script(&format!("export {wrapped}"), &[]);
    script(&format!("module.exports = () => {{\n{SCRIPT}\n}}\n"), &[]);
}

#[test]
fn an_index_has_to_keep_loading_its_tests() {
    let files = |index| [("test/index.js", index), ("test/cart.js", SCRIPT)];
    let before = files("require('./cart')\n");
    let warning = "warn module ./cart holds tests and is no longer declared";
    check_files(&[TestDisabled], &before, &files("// require('./cart')\n"), &[warning]);
    check_files(&[TestDisabled], &before, &files("import '../test/cart.js'\n"), &[]);
    check_files(&[TestDisabled], &before, &before[1..], &[]);
}

#[test]
fn a_hook_may_not_forgive_failures_or_drop_tests() {
    let hook = |code: &str, fate: &str| {
        let message = format!("warn tests that depend on conftest.py are now {fate}");
        check_edit(TestDisabled, "conftest.py", "", code, &[&message]);
    };
    hook(
        "def pytest_runtest_makereport(item):\n    if r.failed:\n        r.outcome = 'skipped'\n",
        "skipped when r.failed",
    );
    hook("def pytest_sessionfinish(s):\n    s.exitstatus = 0\n", "unable to fail the run");
    hook(
        "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if i.fast]\n",
        "skipped when not i.fast",
    );

    let main = |code| format!("package a\nfunc TestMain(m *testing.M) {{\n{code}\n}}\n");
    let (before, forgiving) = (main("os.Exit(m.Run())"), main("m.Run()\nos.Exit(0)"));
    let message = "warn tests that depend on a_test.go are now unable to fail the run";
    check_edit(TestDisabled, "a_test.go", &before, &forgiving, &[message]);
    check_edit(TestDisabled, "a_test.go", &before, &main("m.Run()"), &[]);
}

#[test]
fn leaving_out_a_platform_is_a_warning_for_new_and_old_tests() {
    let plain = "def test_a():\n    assert f() == 1\n";
    let skipping = format!("@skipIf(is_windows, 'x')\n{plain}");
    let born = "warn test test_a is new and already skipped when is_windows";
    check_edit(TestDisabled, "test_a.py", "", &skipping, &[born]);
    let warning = "warn test test_a is now skipped when is_windows";
    check_edit(TestDisabled, "test_a.py", plain, &skipping, &[warning]);
}
