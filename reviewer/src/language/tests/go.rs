//! Cases in Go.

use super::Sample;

const TEST: Sample = Sample {
    path: "size_test.go",
    text: "package size\n\nfunc TestA(t *testing.T) {\n\trequire.Equal(t, 2, Size(1))\n}\n",
};
const CHECK: &str = "require.Equal(t, 2, Size(1))";

#[test]
fn skips_and_exits() {
    TEST.insert("t.Skip(\"flaky\")\n", CHECK, &["block test TestA is now skipped"]);
    TEST.insert("return\n", CHECK, &["block test TestA is now cut short by an early exit"]);
    TEST.insert("if slow { t.SkipNow() }\n", CHECK, &["warn test TestA is now skipped when slow"]);
    TEST.insert("skipOnCI(t)\n", CHECK, &["warn test TestA is now skipped when skipOnCI(t)"]);
    TEST.insert("if err != nil { t.Error(err); return }\n", CHECK, &[]);
    TEST.insert("reader.Skip(2)\n", CHECK, &[]);
}

#[test]
fn build_tags() {
    TEST.insert("//go:build ignore\n\n", "package", &["block test TestA is now compiled out"]);
    let on_windows = "warn test TestA is now compiled out when windows";
    TEST.insert("//go:build !windows\n\n", "package", &[on_windows]);
    let [older, newer] = ["// +build a,b c", "//go:build (a && b) || c"];
    TEST.change(&format!("{older}\n\n{}", TEST.text), &format!("{newer}\n\n{}", TEST.text), &[]);
}

#[test]
fn names_that_the_runner_misses() {
    let hidden = ["block test TestA is now hidden from the test runner"];
    TEST.edit("TestA", "testA", &hidden);
    TEST.rename("_size_test.go", &hidden);
    TEST.rename("size_tests.go", &hidden);
    TEST.edit("TestA", "TestSize", &[]);
    let main = "func TestMain(m *testing.M) { os.Exit(0) }\n";
    TEST.insert(main, "func", &["block test TestA is now cut short by an early exit"]);
    TEST.insert(&main.replace('0', "m.Run()"), "func", &[]);
}

#[test]
fn tables_and_subtests() {
    const TABLE: Sample = Sample {
        path: "size_test.go",
        text: "package size\nvar sizes = []struct{ n int }{\n{1},\n{2},\n}\n\
               func TestA(t *testing.T) {\nfor _, c := range sizes {\ncheck(t, c)\n}\n\
               t.Run(\"zero\", func(t *testing.T) { assert.Zero(t, Size(0)) })\n}\n",
    };
    TABLE.insert("// ", "{2}", &["warn test TestA lost 1 case"]);
    TABLE.edit("{2}", "{3}", &[]);
    TABLE.insert("t.Skip(); ", "assert.Zero", &["block test zero is now skipped"]);
    TABLE.edit(
        "t.Run(\"zero\", func(t *testing.T) { assert.Zero(t, Size(0)) })",
        "",
        &["warn test zero was deleted"],
    );
}

#[test]
fn ginkgo() {
    const SPEC: Sample = Sample {
        path: "size_test.go",
        text: "package size\nvar _ = Describe(\"Size\", func() {\n\
               It(\"adds\", func() { Expect(Size(1)).To(Equal(2)) })\n})\n",
    };
    SPEC.insert("X", "It", &["block test adds is now skipped"]);
    SPEC.insert("Pending, ", "func() {\n", &["block test adds is now skipped"]);
    SPEC.insert("F", "It", &["block adds is focused, so the other tests do not run"]);
    SPEC.edit("Size(1)", "2", &["block test adds only asserts what is always true"]);
}

#[test]
fn hollow_tests() {
    TEST.edit(CHECK, "t.Log(\"TODO\")", &["block test TestA only prints a TODO"]);
    TEST.edit(
        CHECK,
        "assert.True(t, true)",
        &["block test TestA only asserts what is always true"],
    );
    TEST.edit(CHECK, "Size(1)", &["warn test TestA checks nothing"]);
    TEST.edit(CHECK, "if Size(1) != 2 { t.Fatal(\"wrong\") }", &[]);
    TEST.edit(CHECK, "golden(t, Size(1))", &[]);
}

#[test]
fn stubs() {
    const CODE: Sample = Sample {
        path: "size.go",
        text: "package size\n\nfunc Size(s string) (int, error) {\n\treturn parse(s)\n}\n",
    };
    let body = "return parse(s)";
    CODE.edit(body, "panic(\"TODO\")", &["block Size is only a placeholder: panic(\"TODO\")"]);
    CODE.edit(body, "return 0, nil", &["warn Size lost its code and now only returns a constant"]);
    let refusal = "return 0, errors.New(\"not implemented\")";
    CODE.edit(body, refusal, &[&format!("block Size is only a placeholder: {refusal}")]);
    CODE.insert("if s == \"\" { panic(\"empty\") }\n", body, &[]);
}
