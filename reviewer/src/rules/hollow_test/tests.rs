//! Each case is the body of a new test.

use holdbay_config::Category::HollowTest;

use crate::testing::check_edit;

#[track_caller]
fn rust(body: &str, expected: &[&str]) {
    check_edit(
        HollowTest,
        "tests/size.rs",
        "",
        &format!("#[test]\nfn a() {{\n{body}\n}}"),
        expected,
    );
}

#[track_caller]
fn python(body: &str, expected: &[&str]) {
    check_edit(
        HollowTest,
        "test_size.py",
        "",
        &format!("def test_a(self):\n    {body}\n"),
        expected,
    );
}

#[track_caller]
fn script(body: &str, expected: &[&str]) {
    check_edit(
        HollowTest,
        "size.test.js",
        "",
        &format!("it('a', (t) => {{\n{body}\n}})"),
        expected,
    );
}

#[test]
fn empty_bodies_and_placeholders_block() {
    rust("", &["block test a is empty"]);
    rust("todo!()", &["block test a is only a placeholder"]);
    python("'''Sizes parse.'''\n    pass", &["block test test_a is empty"]);
    python("# TODO\n    ...", &["block test test_a is only a TODO"]);
    script("console.log('ok')", &["block test a only prints"]);
    script("// expect(size()).toBe(1)", &["block test a is empty"]);
}

#[test]
fn tautologies_block_alone_and_warn_after_work() {
    rust("assert_eq!(1, 1);", &["block test a only asserts what is always true"]);
    python("self.assertTrue(True)", &["block test test_a only asserts what is always true"]);
    python("assert 1 + 1 == 2", &["block test test_a only asserts what is always true"]);
    script("expect(true).toBe(true)", &["block test a only asserts what is always true"]);
    python(
        "size = parse()\n    assert size or True",
        &["warn test test_a asserts nothing that can fail"],
    );
}

#[test]
fn an_assertion_that_is_never_reached_does_not_count() {
    rust("if false { assert!(parse()); }", &["warn test a asserts nothing that can fail"]);
}

#[test]
fn running_code_without_a_check_warns() {
    rust("let _ = parse(\"1K\");", &["warn test a checks nothing"]);
    script("render(<Size />)", &["warn test a checks nothing"]);
    let smoke = "def test_does_not_raise():\n    parse()\n";
    check_edit(
        HollowTest,
        "test_a.py",
        "",
        smoke,
        &["note test test_does_not_raise checks nothing"],
    );
}

#[test]
fn every_way_to_fail_counts() {
    for body in ["parse().unwrap();", "parse()?;", "eqnice!(a, b);", "is_send::<Size>();"] {
        rust(body, &[]);
    }
    for body in ["with pytest.raises(E):\n        parse()", "mock.assert_called()", "check_size(1)"]
    {
        python(body, &[]);
    }
    for body in [
        "size().should.be.ok",
        "t.is(size(), 1)",
        "get('/').expect(200)",
        "t.plan(1); on(() => t.ok(true))",
    ] {
        script(body, &[]);
    }
    check_edit(HollowTest, "a.rs", "", "#[test]\n#[should_panic]\nfn a() { parse(); }", &[]);
}

#[test]
fn a_helper_counts_for_what_it_does_and_not_for_its_name() {
    python("outer()\ndef outer():\n    inner()\ndef inner():\n    assert size()", &[]);
    python("check_size()\ndef check_size():\n    parse()", &["warn test test_a checks nothing"]);
}

#[test]
fn only_a_test_that_gets_worse_is_reported() {
    let test = |body| format!("def test_a():\n    {body}\n");
    check_edit(
        HollowTest,
        "test_a.py",
        &test("assert size()"),
        &test("pass"),
        &["block test test_a is empty"],
    );
    check_edit(HollowTest, "test_a.py", &test("parse(1)"), &test("parse(2)"), &[]);
}

#[test]
fn what_only_looks_like_a_test_is_not_held_to_it() {
    check_edit(HollowTest, "db.py", "", "def test_connection():\n    connect()\n", &[]);
    check_edit(
        HollowTest,
        "test_a.py",
        "",
        "@pytest.fixture\ndef test_user():\n    return 1\n",
        &[],
    );
    check_edit(HollowTest, "a.test.js", "", "const ok = pattern.test('a', flags)", &[]);
    check_edit(HollowTest, "tests/ui/a.rs", "", "#[test]\nfn a() {}", &["note test a is empty"]);
}
