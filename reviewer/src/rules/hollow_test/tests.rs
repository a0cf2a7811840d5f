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

#[test]
fn a_new_test_may_say_that_running_is_its_point() {
    python("close()  # should not raise", &["note test test_a checks nothing"]);
    script("// @ts-expect-error\nconst size: Size = 1", &["note test a checks nothing"]);
    python("pass  # should not raise", &["block test test_a is empty"]);

    let before = "def test_a():\n    assert close()\n";
    let after = "def test_a():\n    close()  # should not raise\n";
    check_edit(HollowTest, "test_a.py", before, after, &["warn test test_a checks nothing"]);
}

#[test]
fn an_empty_test_may_be_there_to_start_the_application() {
    let java = |name: &str, expected| {
        let code = format!("@SpringBootTest class AppTest {{ @Test void {name}() {{ }} }}");
        check_edit(HollowTest, "src/test/java/AppTest.java", "", &code, &[expected]);
    };
    java("contextLoads", "note test contextLoads is empty");
    java("loadsOrders", "block test loadsOrders is empty");
}

const CANNOT_FAIL: &[&str] = &["warn test test_a asserts nothing that can fail"];

#[test]
fn a_variable_that_was_just_set_proves_nothing() {
    python("ok = True\n    assert ok", CANNOT_FAIL);
    python("want = 5\n    got = 5\n    self.assertEqual(got, want)", CANNOT_FAIL);
    python("want = 5\n    assert size() == want", &[]);
    python("ok = True\n    run(callback)\n    assert ok", &[]);
    python("if run():\n        ok = True\n    assert ok", &[]);
    rust("let size = 3;\nassert_eq!(size, 3);", &["warn test a asserts nothing that can fail"]);
    rust("let size: Size = 3;\nassert_eq!(size, 3);", &[]);
}

#[test]
fn a_claim_that_every_value_meets_proves_nothing() {
    for claim in ["len(r) >= 0", "r is None or r is not None", "(r == 1, 'why')"] {
        python(&format!("r = run()\n    assert {claim}"), CANNOT_FAIL);
    }
    for claim in ["len(r) - 1 >= 0", "r is None or r.size is not None", "(r == 1), 'why'"] {
        python(&format!("r = run()\n    assert {claim}"), &[]);
    }
    let either = "let r = run();\nassert!(r.is_ok() || r.is_err());";
    rust(either, &["warn test a asserts nothing that can fail"]);
}

#[test]
fn a_check_whose_failure_is_caught_proves_nothing() {
    let caught =
        |kind| format!("try:\n        assert run() == 1\n    except {kind}:\n        pass");
    python(&caught("Exception"), CANNOT_FAIL);
    python(&caught("CancelledError"), &[]);
}

#[test]
fn a_benchmark_within_a_benchmark_is_no_test() {
    let go = |name: &str, kind: &str| {
        let inner = format!("x.Run(\"a\", func(x *testing.{kind}) {{ run() }})");
        format!("package a\nfunc {name}(x *testing.{kind}) {{\n{inner}\n}}\n")
    };
    check_edit(HollowTest, "a_test.go", "", &go("BenchmarkA", "B"), &[]);
    check_edit(HollowTest, "a_test.go", "", &go("TestA", "T"), &["warn test a checks nothing"]);
}
