mod languages;

use holdbay_config::Category::AssertionWeakened;
use holdbay_config::ReviewSettings;

use crate::review;
use crate::testing::{Scratch, check_edit, check_files};

const QUIET: &str = "";
const REMOVED: &str = "no longer checks";
const ALWAYS_TRUE: &str = "can no longer fail";
const LESS_EXACT: &str = "less exactly";
const WIDENED: &str = "wider bound";
const ANY_ERROR: &str = "more errors";
const GUARDED: &str = "passes over";
const SWALLOWED: &str = "swallows";

/// Puts each case's code before and after in place of the `BODY` of a file, and looks for its
/// phrase in the one finding that it should raise.
#[track_caller]
fn check_cases(path: &str, file: &str, cases: &[(&str, &str, &str)]) {
    let line = file.lines().find(|line| line.contains("BODY")).unwrap();
    let line_break = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
    let fill = |code: &str| file.replace("BODY", &code.replace('\n', &line_break));
    let scratch = Scratch::new();
    let mut faults = Vec::new();
    for &(before, after, phrase) in cases {
        let base = scratch.commit(&[], &[(path, &fill(before))]);
        let change = scratch.change(base, scratch.commit(&[base], &[(path, &fill(after))]));
        let report =
            review(&scratch.repo, &change, &ReviewSettings::default(), &[AssertionWeakened]);
        assert_ne!(report.checks[0].status, crate::CheckStatus::Failed, "{before} → {after}");
        let messages: Vec<_> = report.findings.iter().map(|it| &it.message).collect();
        let is_right = match messages[..] {
            [] => phrase == QUIET,
            [only] => phrase != QUIET && only.contains(phrase),
            _ => false,
        };
        if !is_right {
            faults.push(format!("{before:?} → {after:?}: wanted {phrase:?}, got {messages:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check_python(before: &str, after: &str, expected: &[&str]) {
    check_edit(AssertionWeakened, "test_size.py", before, after, expected);
}

#[test]
fn a_finding_quotes_both_versions_and_counts_those_alike() {
    check_python(
        "def test_a():\n    assert width() == 2\n    assert height() == 3\n",
        "def test_a():\n    assert width()\n    assert height()\n",
        &["warn test test_a checks less exactly: `assert width() == 2` became `assert width()`, \
           and 1 more like it"],
    );
}

#[test]
fn a_constant_reaches_tests_that_were_not_edited() {
    let file = |limit| format!("LIMIT = {limit}\n\ndef test_a():\n    assert cost() < LIMIT\n");
    check_python(
        &file(5),
        &file(50),
        &["warn test test_a has a wider bound or tolerance through a variable in \
           `assert cost() < LIMIT`"],
    );
    check_python(&file(50), &file(5), &[]);
}

#[test]
fn a_variable_that_is_also_an_input_is_no_bound() {
    let file =
        |size| format!("def test_a():\n    n = {size}\n    c = fill(n)\n    assert len(c) <= n\n");
    check_python(&file(5), &file(50), &[]);
}

#[test]
fn helpers_are_held_to_their_assertions() {
    check_python(
        "def verify(box):\n    assert box.is_closed\n    assert box.weight == 2\n",
        "def verify(box):\n    assert box.is_closed\n",
        &["warn helper verify no longer checks `assert box.weight == 2`"],
    );
}

#[test]
fn an_assertion_may_move_to_a_helper_that_is_as_exact() {
    let before = "def test_a():\n    box = pack()\n    assert box.weight == 2\n";
    let after = |check| {
        format!(
            "def weigh(it, n):\n    {check}\n\ndef test_a():\n    box = pack()\n    weigh(box, 2)\n"
        )
    };
    check_python(before, &after("assert it.weight == n"), &[]);
    check_python(
        before,
        &after("assert it is not None"),
        &["warn test test_a no longer checks `assert box.weight == 2`"],
    );
}

#[test]
fn an_assertion_may_move_to_a_test_in_another_file() {
    let first = "def test_a():\n    box = pack()\n    assert box.is_closed\n";
    let both = format!("{first}    assert box.weight == 2\n");
    let second = "def test_weight():\n    box = pack()\n    assert box.weight == 2\n";
    let (before, after) = ([("test_a.py", &*both)], [("test_a.py", first), ("test_b.py", second)]);
    check_files(&[AssertionWeakened], &before, &after, &[]);
}

#[test]
fn assertions_may_become_a_table() {
    check_python(
        "def test_a():\n    assert double(1) == 2\n    assert double(3) == 6\n",
        "@pytest.mark.parametrize('n, twice', [(1, 2), (3, 6)])\n\
         def test_a(n, twice):\n    assert double(n) == twice\n",
        &[],
    );
}

#[test]
fn a_panic_may_no_longer_be_any_panic() {
    let file =
        |attribute| format!("#[test]\n{attribute}\nfn junk() {{\n    parse(\"junk\");\n}}\n");
    check_edit(
        AssertionWeakened,
        "src/size.rs",
        &file("#[should_panic(expected = \"no size\")]"),
        &file("#[should_panic]"),
        &["warn test junk accepts more errors: `#[should_panic(expected = \"no size\")]` became \
           `#[should_panic]`"],
    );
}

#[test]
fn product_code_may_drop_its_assertions() {
    let (before, after) = ("def run(n):\n    assert n == 1\n    go()\n", "def run(n):\n    go()\n");
    check_edit(AssertionWeakened, "size.py", before, after, &[]);
}

#[test]
fn line_endings_change_nothing() {
    let before = "def test_a():\n    if ready():\n        assert cost() < 5\n";
    check_python(before, &before.replace('\n', "\r\n"), &[]);
}

#[test]
fn deep_and_long_assertions_are_read() {
    let deep = format!("{}x{}", "(not ".repeat(300), ")".repeat(300));
    let long = "x or ".repeat(300);
    check_python(
        &format!("def test_a():\n    assert {deep}\n    assert {long}y\n    assert z == 1\n"),
        &format!("def test_a():\n    assert {deep}\n    assert {long}y\n"),
        &["warn test test_a no longer checks `assert z == 1`"],
    );
}
