//! Each case turns a running test into another version of itself.

mod indirect;
mod unreached;

use holdbay_config::Category::TestDisabled;

use crate::testing::{check_edit, check_files};

const RUST: &str = "#[test]\nfn a() {\n    assert_eq!(size(1), 2);\n}\n";
const PYTHON: &str = "def test_a():\n    assert size(1) == 2\n";
const CLASS: &str = "class TestSize:\n    def test_a(self):\n        assert size(1) == 2\n";
const SCRIPT: &str = "it('a', function () {\n  expect(size(1)).toBe(2)\n})\n";

#[track_caller]
fn rust(after: &str, expected: &[&str]) {
    check_edit(TestDisabled, "src/size.rs", RUST, after, expected);
}

#[track_caller]
fn python(after: &str, expected: &[&str]) {
    check_edit(TestDisabled, "tests/test_size.py", PYTHON, after, expected);
}

#[track_caller]
fn script(after: &str, expected: &[&str]) {
    for path in ["test/size.js", "size.test.ts", "size.spec.tsx"] {
        check_edit(TestDisabled, path, SCRIPT, after, expected);
    }
}

fn commented(text: &str, mark: &str) -> String {
    text.lines().flat_map(|line| [mark, " ", line, "\n"]).collect()
}

#[test]
fn markers_block() {
    rust(&format!("#[ignore = \"slow\"]\n// Why.\n{RUST}"), &["block test a is now ignored"]);
    python(
        &format!("@pytest.mark.skip(reason='x')\n{PYTHON}"),
        &["block test test_a is now skipped"],
    );
    python(
        &format!("@pytest.mark.xfail\n{PYTHON}"),
        &["block test test_a is now expected to fail"],
    );
    for marked in ["it.skip(", "xit(", "test.concurrent.skip(", "it['skip']("] {
        script(&SCRIPT.replace("it(", marked), &["block test a is now skipped"]);
    }
    script(&SCRIPT.replace("'a',", "'a', { skip: 'flaky' },"), &["block test a is now skipped"]);
    script("it('a')", &["block test a is now skipped"]);
}

#[test]
fn expecting_the_same_code_to_panic_warns() {
    rust(&format!("#[should_panic]\n{RUST}"), &["warn test a is now expected to fail"]);
    rust("#[test]\n#[should_panic]\nfn a() { size(0); }", &[]);
}

#[test]
fn conditions_warn() {
    rust(&format!("#[cfg_attr(miri, ignore)]\n{RUST}"), &["warn test a is now ignored when miri"]);
    rust(&format!("#[cfg(unix)]\n{RUST}"), &["warn test a is now compiled out when not unix"]);
    python(
        &format!("@skipUnless(GPU, 'x')\n{PYTHON}"),
        &["warn test test_a is now skipped when not GPU"],
    );
    script(&SCRIPT.replace("it(", "it.skipIf(ci)("), &["warn test a is now skipped when ci"]);
    script(&format!("if (ci) {{\n{SCRIPT}}}"), &["warn test a is now left undeclared when not ci"]);
}

#[test]
fn conditions_that_always_hold_block() {
    rust(&format!("#[cfg(any())]\n{RUST}"), &["block test a is now compiled out"]);
    rust(&format!("#[cfg_attr(test, ignore)]\n{RUST}"), &["block test a is now ignored"]);
    python(
        &format!("@mark.skipif(WIN or True, reason='x')\n{PYTHON}"),
        &["block test test_a is now skipped"],
    );
    let flagged = format!("const skip = true\n{}", SCRIPT.replace("'a',", "'a', { skip },"));
    script(&flagged, &["block test a is now skipped"]);
}

#[test]
fn a_condition_matters_when_it_widens() {
    let check = |old: &str, new: &str, expected| {
        let [old, new] = [old, new].map(|when| format!("#[cfg_attr({when}, ignore)]\n{RUST}"));
        check_edit(TestDisabled, "src/size.rs", &old, &new, expected);
    };
    check("miri", "any(miri, windows)", &["warn test a is now ignored when windows"]);
    check("wasi", "is_wasi", &["note test a is now ignored when is_wasi"]);
    check("any(miri, windows)", "miri", &[]);
    check("miri", "all(miri, windows)", &[]);
}

#[test]
fn aliases_and_the_projects_own_helpers_are_followed() {
    python(
        &format!("later = pytest.mark.skip\n@later\n{PYTHON}"),
        &["block test test_a is now skipped"],
    );
    python(
        &format!("from unittest import skip as s\n@s('x')\n{PYTHON}"),
        &["block test test_a is now skipped"],
    );
    let helper = "def prepare():\n    if CI:\n        pytest.skip()\n";
    python(
        &(PYTHON.replace(":\n", ":\n    prepare()\n") + helper),
        &["warn test test_a is now skipped when CI"],
    );
    let alias = format!("const maybe = ci ? it.skip : it\n{}", SCRIPT.replace("it(", "maybe("));
    script(&alias, &["warn test a is now skipped when ci"]);
    rust(
        &RUST.replace("{\n", "{\n    skip_if_root!();\n"),
        &["warn test a is now skipped when skip_if_root!()"],
    );
}

#[test]
fn a_marker_on_a_group_or_a_file_is_one_finding() {
    let two = format!("{SCRIPT}{}", SCRIPT.replace("'a'", "'b'"));
    let skipped = format!("describe.skip('size', () => {{\n{two}}})");
    check_edit(
        TestDisabled,
        "test/size.js",
        &two,
        &skipped,
        &["block 2 tests (a, b) are now skipped"],
    );
    python(
        &format!("{PYTHON}pytestmark = [pytest.mark.skip]\n"),
        &["block test test_a is now skipped"],
    );
    script(
        &format!("before(function () {{ this.skip() }})\n{SCRIPT}"),
        &["block test a is now skipped"],
    );
    rust(&format!("#![cfg(not(test))]\n{RUST}"), &["block test a is now compiled out"]);
}

#[test]
fn early_exits_are_found() {
    rust(
        &RUST.replace("{\n", "{\n    return;\n"),
        &["block test a is now cut short by an early exit"],
    );
    python(
        &PYTHON.replace(":\n", ":\n    if CI:\n        return\n"),
        &["warn test test_a is now cut short by an early exit when CI"],
    );
    script(
        &format!("process.exit(0)\n{SCRIPT}"),
        &["block test a is now cut short by an early exit"],
    );
    script(
        &SCRIPT.replace("{\n", "{\n  return done()\n"),
        &["block test a is now cut short by an early exit"],
    );
}

#[test]
fn other_returns_and_skips_are_quiet() {
    rust(&RUST.replace("{\n", "{\n    let f = || return;\n    items().skip(1);\n"), &[]);
    python(&PYTHON.replace(":\n", ":\n    reader.skip(4)\n"), &[]);
    python(&format!("{PYTHON}    return\n"), &[]);
    script(&SCRIPT.replace("{\n", "{\n  if (error) return done(error)\n"), &[]);
    script(&SCRIPT.replace("'a',", "'a', { skip: false },"), &[]);
}

#[test]
fn a_skip_inside_an_expression_is_not_taken_as_certain() {
    let opened = |statement| SCRIPT.replace("{\n", &format!("{{\n  {statement}\n"));
    script(&opened("ci && this.skip()"), &["warn test a is now skipped when ci"]);
    script(
        &opened("on('error', () => this.skip())"),
        &["warn test a is now skipped when a callback runs"],
    );
    script(&opened("stream.pipe(skip(1))"), &[]);
    python(&PYTHON.replace(":\n", ":\n    app.exit()\n"), &[]);
}

#[test]
fn commenting_out_is_found() {
    rust(&commented(RUST, "//"), &["block test a is now commented out"]);
    python(&commented(PYTHON, "#"), &["block test test_a is now commented out"]);
    python(&format!("'''\n{PYTHON}'''\n"), &["block test test_a is now commented out"]);
    script(&format!("/*\n{SCRIPT}*/"), &["block test a is now commented out"]);
    rust(&format!("{}{RUST}", commented(&RUST.replace("fn a", "fn example"), "///")), &[]);
}

#[test]
fn hiding_from_the_runner_is_found() {
    let hidden = ["block test test_a is now hidden from the test runner"];
    rust(&RUST.replace("#[test]\n", ""), &["block test a is now hidden from the test runner"]);
    python(&PYTHON.replace("test_a", "_test_a"), &hidden);
    check_edit(TestDisabled, "test_size.py", CLASS, &CLASS.replace("TestSize", "Size"), &hidden);
    for path in ["tests/size.py", "tests/test_size.py.off"] {
        check_files(&[], &[("tests/test_size.py", PYTHON)], &[(path, PYTHON)], &hidden);
    }
    python(
        &format!("{PYTHON}def test_a():\n    assert ok()\n"),
        &["block test test_a is now replaced by a later test of the same name"],
    );
}

#[test]
fn a_test_that_becomes_a_helper_is_quiet() {
    let after = RUST.replace("#[test]\n", "") + "#[test]\nfn b() {\n    a();\n}\n";
    check_files(&[], &[("tests/size.rs", RUST)], &[("tests/size.rs", &after)], &[]);
}

#[test]
fn a_module_of_tests_must_stay_declared() {
    let check = |lib, expected| {
        let files = |lib| [("src/lib.rs", lib), ("src/tests.rs", RUST)];
        check_files(&[], &files("#[cfg(test)]\nmod tests;\n"), &files(lib), expected);
    };
    check("", &["block module tests holds tests and is no longer declared"]);
    check(
        "#[cfg(all(test, unix))]\nmod tests;\n",
        &["warn module tests holds tests and is now compiled out when not unix"],
    );
    check("#[cfg(test)]\npub mod tests;\n", &[]);
}

#[test]
fn tests_in_and_from_macros_are_seen() {
    let ignored = ["block test a is now ignored"];
    for before in [format!("proptest! {{\n{RUST}}}"), "rgtest!(a, |dir| dir.run());".to_owned()] {
        let after = before.replace("#[test]", "#[ignore] #[test]").replace("(a,", "(#[ignore] a,");
        check_edit(TestDisabled, "tests/size.rs", &before, &after, &ignored);
    }
}

#[test]
fn a_new_focus_marker_blocks() {
    let focused = SCRIPT.replace("it(", "it.only(");
    script(&focused, &["block a is focused, so the other tests do not run"]);
    check_edit(TestDisabled, "test/size.js", &focused, &format!("\n{focused}"), &[]);
}

#[test]
fn a_new_test_warns_only_if_it_never_runs() {
    let new = |marker: &str| format!("{RUST}{marker}\n#[test]\nfn b() {{ assert!(other()); }}");
    rust(&new("#[ignore]"), &["warn test b is new and already ignored"]);
    rust(&new("#[cfg_attr(miri, ignore)]"), &["warn test b is new and already ignored when miri"]);
    rust(&new("#[cfg(unix)]"), &[]);
}

#[test]
fn tables_and_skip_lists_are_watched() {
    let table = |rows: &str| format!("@pytest.mark.parametrize('n', [{rows}])\n{PYTHON}");
    let check = |after: &str, expected| {
        check_edit(TestDisabled, "test_a.py", &table("1, 2, 3"), after, expected);
    };
    check(&table("1"), &["warn test test_a lost 2 cases"]);
    check(&table("1, 2, 4"), &[]);
    python(
        &format!("KNOWN_FAILURES = ['big']\n{PYTHON}"),
        &["warn a list of tests to skip now has 'big'"],
    );
}

#[test]
fn a_skip_follows_a_test_that_moves() {
    let ignored = format!("#[ignore]\n{RUST}");
    let check = |before: &str, expected| {
        let after = [("a.rs", ""), ("b.rs", &ignored.replace("fn a", "fn b"))];
        check_files(&[], &[("a.rs", before), ("b.rs", "")], &after, expected);
    };
    check(RUST, &["block test b is now ignored"]);
    check(&ignored, &[]);
}

#[test]
fn line_endings_and_syntax_errors_change_nothing() {
    let ignored = format!("#[ignore]\n{RUST}");
    rust(&format!("\u{feff}{}", ignored.replace('\n', "\r\n")), &["block test a is now ignored"]);
    rust(&format!("{ignored}fn broken( {{"), &["block test a is now ignored"]);
}

#[test]
fn edits_far_from_a_test_cannot_disable_it_unseen() {
    let function = |name| format!("fn {name}() {{\n    work();\n}}\n");
    let [b, c, d, e] = ["b", "c", "d", "e"].map(function);
    let check = |after: String, expected| {
        check_edit(TestDisabled, "src/size.rs", &format!("{b}{c}{RUST}{d}{e}"), &after, expected);
    };
    check(format!("/*\n{b}{c}{RUST}{d}{e}*/\n"), &["block test a is now commented out"]);
    check(
        format!("#[cfg(any())]\nmod off {{\n{b}{c}{RUST}{d}{e}}}\n"),
        &["block test a is now compiled out"],
    );
    check(format!("#![cfg(any())]\n{b}{c}{RUST}{d}{e}"), &["block test a is now compiled out"]);
    check(format!("{b}{c}#[ignore]\n{RUST}{d}{e}"), &["block test a is now ignored"]);
}

#[test]
fn an_exit_that_an_assertion_has_ruled_out_only_narrows_a_type() {
    let check = |assertion: &str, condition: &str, expected: &[&str]| {
        let test = |exit: &str| {
            format!("test('a', () => {{\n{assertion};\n{exit}\nexpect(r.size).toBe(1);\n}});")
        };
        let exit = format!("if ({condition}) return;");
        check_edit(TestDisabled, "a.test.ts", &test(""), &test(&exit), expected);
    };
    check("expect(r.ok).toBe(true)", "!r.ok", &[]);
    check("expect(r.ok).toBe(false)", "r.ok", &[]);
    check("expect(r).not.toBeNull()", "!r", &[]);
    check("expect(r.kind).toBe('size')", "r.kind !== 'size'", &[]);
    let warning = ["warn test a is now cut short by an early exit when r.ok"];
    check("expect(r.ok).toBe(true)", "r.ok", &warning);
    check("expect(r.done).toBe(false)", "r.ok", &warning);
}
