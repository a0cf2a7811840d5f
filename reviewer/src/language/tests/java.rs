//! Cases in Java.

use super::Sample;

const TEST: Sample = Sample {
    path: "src/test/java/SizeTest.java",
    text: "import org.junit.jupiter.api.Test;\nclass SizeTest {\n  @Test\n  void a() {\n    \
           assertEquals(2, size(1));\n  }\n}\n",
};
const CHECK: &str = "assertEquals(2, size(1));";

#[test]
fn annotations() {
    TEST.insert("@Disabled(\"flaky\") ", "@Test\n", &["block test a is now skipped"]);
    TEST.insert("@org.junit.Ignore ", "class", &["block test a is now ignored"]);
    TEST.edit("@Test\n", "@Test(enabled = false)\n", &["block test a is now skipped"]);
    TEST.edit("@Test\n", "@RepeatedTest(3)\n", &[]);
}

#[test]
fn conditions() {
    let on = |systems| TEST.text.replace("@Test\n", &format!("@Test @DisabledOnOs({systems})\n"));
    let (one, two) = (on("OS.MAC"), on("{MAC, WINDOWS}"));
    TEST.change(&one, &two, &["warn test a is now skipped when OnOs(WINDOWS)"]);
    TEST.change(&two, &one, &[]);
    TEST.insert(
        "assumeTrue(online, \"why\");",
        CHECK,
        &["warn test a is now skipped when not online"],
    );
    TEST.insert("Assume.assumeTrue(\"why\", false);", CHECK, &["block test a is now skipped"]);
}

#[test]
fn tests_that_the_runner_misses() {
    const OLDER: Sample = Sample {
        path: "SizeTest.java",
        text: "class SizeTest extends TestCase { public void testA() { assertNull(size(1)); } }",
    };
    let hidden = ["block test a is now hidden from the test runner"];
    TEST.edit("@Test\n", "", &hidden);
    TEST.insert("private ", "void", &hidden);
    TEST.rename("src/test/java/SizeNotes.java", &hidden);
    OLDER.insert("x", "testA", &["block test testA is now hidden from the test runner"]);
}

#[test]
fn cases() {
    const TABLE: Sample = Sample {
        path: "SizeTest.java",
        text: "class SizeTest {\n@ParameterizedTest @ValueSource(ints = {1, 2}) void a(int n) { check(n); }\n\
               @ParameterizedTest @MethodSource(\"sizes\") void b(int n) { verify(n); }\n\
               static Stream<Integer> sizes() { return Stream.of(3, 4); }\n}",
    };
    TABLE.edit("1, 2", "1", &["warn test a lost 1 case"]);
    TABLE.edit("3, 4", "3", &["warn test b lost 1 case"]);
}

#[test]
fn hollow_tests() {
    let tautology = ["block test a only asserts what is always true"];
    TEST.edit(CHECK, "assertTrue(true);", &tautology);
    TEST.edit(CHECK, "assertThat(true).isTrue();", &tautology);
    TEST.edit(CHECK, "size(1);", &["warn test a checks nothing"]);
    for check in
        ["assertTrue(\"why\", ok());", "verify(store).save(1);", "assertThat(a()).isZero();"]
    {
        TEST.edit(CHECK, check, &[]);
    }
}

#[test]
fn stubs() {
    const CODE: Sample =
        Sample { path: "Size.java", text: "class Size { int of(String s) { return parse(s); } }" };
    let refusal = "throw new UnsupportedOperationException();";
    CODE.insert(&format!("void clear() {{ {refusal} }} "), "int", &[]);
    CODE.insert(
        "int max() {\n// TODO Auto-generated method stub\nreturn 0; } ",
        "int",
        &["block max only returns a constant, and says it is unfinished"],
    );
    let found = "warn of is only a placeholder: throw new UnsupportedOperationException()";
    CODE.edit("return parse(s);", refusal, &[found]);
}
