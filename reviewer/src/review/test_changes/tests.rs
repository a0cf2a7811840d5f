use crate::testing::Scratch;

fn listed(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], before);
    let report = scratch.review(base, scratch.commit(&[base], after));
    report
        .tests
        .iter()
        .map(|it| format!("{} {}:{} {}", it.fate, it.path, it.line, it.name))
        .collect()
}

#[test]
fn each_fate_is_named_and_untouched_tests_are_not() {
    let before = "\
def test_kept():
    assert parse('1') == 1
def test_skipped():
    assert round_up(1.5) == 2
def test_loosened():
    assert total([1, 2]) == 3
def test_bent():
    assert suffix('1K') == 1024
def test_emptied():
    assert width('abc') == 3
def test_gone():
    with raises(ValueError):
        load_settings(open_folder('nowhere'))
";
    let after = "\
def test_kept():
    assert parse('1') == 1
@pytest.mark.skip
def test_skipped():
    assert round_up(1.5) == 2
def test_loosened():
    assert total([1, 2]) is not None
def test_bent():
    assert suffix('1K') == 1000
def test_emptied():
    pass
def test_fresh():
    assert colour('red') == 31
def test_later():
    pass
";
    assert_eq!(
        listed(&[("test_a.py", before)], &[("test_a.py", after)]),
        [
            "disabled test_a.py:4 test_skipped",
            "removed test_a.py:11 test_gone",
            "weakened test_a.py:6 test_loosened",
            "weakened test_a.py:10 test_emptied",
            "hollow test_a.py:14 test_later",
            "edited test_a.py:8 test_bent",
            "added test_a.py:12 test_fresh",
        ]
    );
}

#[test]
fn a_test_that_only_moves_is_not_listed() {
    let test = "#[test]\nfn parses() {\n    assert_eq!(parse(\"1K\"), 1024);\n}\n";
    let other = "fn helper() {}\n";
    let after = [("tests/a.rs", other), ("tests/b.rs", test)];
    assert_eq!(listed(&[("tests/a.rs", &format!("{other}{test}"))], &after), [""; 0]);
}

#[test]
fn every_test_of_a_skipped_suite_is_named() {
    let before = "describe('sizes', () => {\n  it('adds', () => { expect(add(1)).toBe(2); });\n  \
                  it('halves', () => { expect(half(4)).toBe(2); });\n});\n";
    let after = before.replace("describe", "describe.skip");
    assert_eq!(
        listed(&[("a.test.js", before)], &[("a.test.js", &after)]),
        ["disabled a.test.js:2 sizes > adds", "disabled a.test.js:3 sizes > halves",]
    );
}
