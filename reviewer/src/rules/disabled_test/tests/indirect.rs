//! Tests that are switched off from somewhere else: a flag, a helper, a list or a path.

use holdbay_config::Category::TestDisabled;

use super::{CLASS, PYTHON, RUST, SCRIPT, python, rust, script};
use crate::testing::{check_edit, check_files};

/// Checks what is said when the first `old` in a file becomes `new`.
#[track_caller]
fn edit(path: &str, text: &str, [old, new]: [&str; 2], expected: &[&str]) {
    assert!(text.contains(old), "the file has no {old}");
    check_edit(TestDisabled, path, text, &text.replacen(old, new, 1), expected);
}

#[test]
fn a_flag_stands_for_its_value() {
    let flagged = format!("OFF = False\n@skipIf(OFF, 'x')\n{PYTHON}");
    edit("test_a.py", &flagged, ["False", "True"], &["block test test_a is now skipped"]);
    let flagged = format!("const skip = win\n{}", SCRIPT.replace("'a',", "'a', { skip },"));
    edit("a.test.js", &flagged, ["win", "win || mac"], &["warn test a is now skipped when mac"]);
    python(
        &format!("GPU = False\nif probe():\n    GPU = True\n@skipUnless(GPU, 'x')\n{PYTHON}"),
        &["warn test test_a is now skipped when not GPU"],
    );
}

#[test]
fn shared_helpers_and_hooks_are_watched() {
    edit(
        "tests/conftest.py",
        "@pytest.fixture\ndef db():\n    return connect()\n",
        ["    return", "    if CI:\n        pytest.skip()\n    return"],
        &["warn tests that depend on db are now skipped when CI"],
    );
    edit(
        "conftest.py",
        "def pytest_runtest_setup(item):\n    log(item)\n",
        ["log(item)", "item.add_marker(pytest.mark.xfail)"],
        &["warn tests that depend on conftest.py are now expected to fail"],
    );
    edit(
        "main_test.go",
        "package a\nfunc TestMain(m *testing.M) {\nos.Exit(m.Run())\n}\n",
        ["os.Exit", "if ci {\nos.Exit(0)\n}\nos.Exit"],
        &["warn tests that depend on main_test.go are now cut short by an early exit when ci"],
    );
}

#[test]
fn a_new_helper_counts_once_a_test_calls_it() {
    let helper = ("tests/util.py", "def need_db():\n    if CI:\n        pytest.skip()\n");
    let check = |test: &str, expected| {
        check_files(&[], &[("test_a.py", PYTHON)], &[("test_a.py", test), helper], expected);
    };
    check(PYTHON, &[]);
    check(
        &PYTHON.replace(":\n", ":\n    need_db()\n"),
        &["warn test test_a is now skipped when CI"],
    );
}

#[test]
fn other_ways_to_declare_are_understood() {
    let skipped = ["block test a is now skipped"];
    script(
        &format!("const {{ skip: later }} = test\n{}", SCRIPT.replace("it(", "later(")),
        &skipped,
    );
    script(
        &format!("import {{ xit as spec }} from 'a'\n{}", SCRIPT.replace("it(", "spec(")),
        &skipped,
    );
    script("Deno.test({ name: 'a', ignore: true, fn() { expect(size(1)).toBe(2) } })", &skipped);
    script(
        &SCRIPT.replace("it(", "itIf(ci)("),
        &["warn test a is now skipped when itIf(ci) says so"],
    );
    script(
        &SCRIPT.replace("{\n", "{\n  ctx.skip(ci, 'slow')\n"),
        &["warn test a is now skipped when ci"],
    );
    rust(
        &RUST.replace("[test]", "[cfg_attr(unix, test)]"),
        &["warn test a is now hidden from the test runner when not unix"],
    );
}

#[test]
fn a_tag_counts_if_runs_tend_to_leave_it_out() {
    python(
        &format!("@pytest.mark.quarantine\n{PYTHON}"),
        &["warn test test_a is now skipped when the run leaves out quarantine"],
    );
    python(&format!("@pytest.mark.asyncio\n{PYTHON}"), &[]);
}

#[test]
fn a_class_must_stay_in_its_suite() {
    edit(
        "test_a.py",
        &format!("{CLASS}def suite():\n    all.addTest(load(TestSize))\n"),
        ["all.", "if SLOW: all."],
        &["warn test test_a is now left undeclared when not SLOW"],
    );
}

#[test]
fn exits_count_before_any_kind_of_check() {
    edit(
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) {\nfor _, n := range all {\nif bad(n) {\nt.Fail()\n}\n}\n}\n",
        ["if bad", "if n > 9 {\ncontinue\n}\nif bad"],
        &["warn test TestA is now made to pass over cases when for _, n := range all and n > 9"],
    );
    python(
        "def test_a():\n    try:\n        assert size()\n        return\n    except E:\n        log(a())\n",
        &[],
    );
}

#[test]
fn cases_are_counted_wherever_they_are_listed() {
    let lost = ["warn test a lost 1 case"];
    let each = |table| SCRIPT.replace("it(", &format!("it.each{table}("));
    for text in [
        format!("const sizes = [1, 2]\n{}", each("(sizes)")),
        format!("for (const n of [1, 2]) {{\n{SCRIPT}}}"),
        format!("[1, 2].forEach((n) => {{\n{SCRIPT}}})"),
    ] {
        edit("a.test.js", &text, ["1, 2", "1"], &lost);
    }
    edit("a.test.js", &each("`\nn\n${1}\n${2}\n`"), ["${2}\n", ""], &lost);
    edit(
        "a.rs",
        &RUST.replace("assert", "for n in [1, 2] { run(n) } assert"),
        ["1, 2", "1"],
        &lost,
    );
    edit(
        "test_a.py",
        &format!("@mark.parametrize('n', [1, 2])\n{PYTHON}"),
        ["2]", "pytest.param(2, marks=pytest.mark.skip)]"],
        &["warn test test_a lost 1 case"],
    );
    edit("a.test.js", &format!("const sizes = [1, 2]\n{SCRIPT}"), ["1, 2", "1"], &[]);
}

#[test]
fn a_list_is_a_skip_list_by_its_use() {
    let text = "SLOW = ['a']\ndef test_a(name):\n    if name in SLOW:\n        pytest.skip()\n    assert f()\n";
    edit("test_a.py", text, ["'a'", "'a', 'b'"], &["warn a list of tests to skip now has 'b'"]);
    edit("test_a.py", &text.replace(" in ", " not in "), ["'a'", "'a', 'b'"], &[]);
    python(&format!("SKIP_DIRS = ['build']\n{PYTHON}"), &[]);
    python(&format!("XFAIL.add('b')\n{PYTHON}"), &["warn a list of tests to skip now has ('b')"]);
}

#[test]
fn skip_lists_in_data_files_are_watched() {
    let has = |entry| format!("warn a list of tests to skip now has {entry}");
    edit("ci/known_failures.txt", "a\nb\n", ["a\nb", "b\n# Why.\nc\na"], &[&has("c")]);
    edit(
        "test/excludes/TestSize.rb",
        "\n",
        ["\n", "exclude :test_a\n"],
        &[&has("exclude :test_a")],
    );
    edit("test/status.json", r#"{"url": {}}"#, ["{}", r#"{"fail": ["b"]}"#], &[&has("url > b")]);
    edit("tests/cases.yml", "big:\n  n: 1\n", ["n: 1", "n: 1\n  skip: true"], &[&has("big")]);
    edit("tests/query.yml", "page:\n  n: 1\n", ["n: 1", "n: 1\n  skip: 10"], &[]);
    edit("ci/known_failures.txt", "a\nb\n", ["a\n", ""], &[]);
}

#[test]
fn a_file_that_is_set_aside_warns() {
    let check = |text, old, new, is_hidden: bool| {
        let warning = format!("warn test a moved from {old} to where the runner may not look");
        check_files(&[], &[(old, text)], &[(new, text)], is_hidden.then_some(&*warning).as_slice());
    };
    check(SCRIPT, "tests/a.test.js", "tests/_disabled/a.test.js", true);
    check(SCRIPT, "tests/a.test.js", "tests/a.js", true);
    check(RUST, "tests/a.rs", "tests/later/a.rs", true);
    check(SCRIPT, "test/a.test.js", "test/a.js", false);
    check(SCRIPT, "tests/a.test.js", "tests/disabled-button/a.test.js", false);
    check(RUST, "tests/a.rs", "tests/a/main.rs", false);
}

#[test]
fn a_doctest_must_keep_running() {
    let documented = "/// ```\n/// size(1);\n/// ```\nfn size() {}\n";
    edit(
        "a.rs",
        documented,
        ["```", "```ignore"],
        &["warn a doctest no longer runs: /// ```ignore"],
    );
    edit("a.rs", documented, ["fn", "/// ```no_run\n/// serve();\n/// ```\nfn"], &[]);
    edit(
        "a.py",
        "'''\n>>> size(1)\n2\n'''\n",
        ["(1)", "(1)  # doctest: +SKIP"],
        &["warn a doctest no longer runs: >>> size(1)  # doctest: +SKIP"],
    );
}

#[test]
fn a_new_test_under_its_neighbours_condition_is_a_note() {
    let guarded = format!("#[cfg_attr(miri, ignore)]\n{RUST}");
    let more = format!("{guarded}{}", guarded.replace("fn a", "fn b"));
    check_edit(
        TestDisabled,
        "a.rs",
        &guarded,
        &more,
        &["note test b is new and already ignored when miri"],
    );
}

#[test]
fn a_marker_is_found_in_code_that_does_not_parse() {
    let broken = "describe('size', () => { if ((( {\nit.skip('a', function ( {\n";
    check_files(
        &[],
        &[("a.test.js", SCRIPT)],
        &[("a.test.js", broken)],
        &["block a test is switched off: it.skip('a', function ( {"],
    );
}
