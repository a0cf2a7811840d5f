//! Cases in C#.

use super::Sample;

const TEST: Sample = Sample {
    path: "Sizes.Tests/SizeTests.cs",
    text: "public class SizeTests {\n[Fact]\npublic void A() {\nSize(1).Should().Be(2);\n}\n}\n",
};
const CHECK: &str = "Size(1).Should().Be(2);";

#[test]
fn attributes() {
    TEST.edit("[Fact]", "[Fact(Skip = \"flaky\")]", &["block test A is now skipped"]);
    TEST.edit("[Fact]", "[Test, Ignore(\"flaky\")]", &["block test A is now ignored"]);
    TEST.insert("[Explicit] ", "public class", &["block test A is now ignored"]);
    TEST.edit("[Fact]", "[UnixOnlyFact]", &["warn test A is now skipped when UnixOnlyFact"]);
    TEST.edit("[Fact]", "[Fact(DisplayName = \"Skip = no\")]", &[]);
}

#[test]
fn skips_in_the_body() {
    TEST.insert("Assert.Inconclusive();", CHECK, &["block test A is now skipped"]);
    TEST.insert("Skip.If(slow, \"why\");", CHECK, &["warn test A is now skipped when slow"]);
    TEST.insert("items.Skip(1);", CHECK, &[]);
}

#[test]
fn conditional_compilation() {
    let under = |condition| {
        TEST.text
            .replace("[Fact]", &format!("#if {condition}\n[Fact]"))
            .replace("}\n}", "}\n#endif\n}")
    };
    TEST.change(TEST.text, &under("false"), &["block test A is now compiled out"]);
    TEST.change(TEST.text, &under("!NET6"), &["warn test A is now compiled out when NET6"]);
    TEST.change("", &under("NET6"), &[]);
    TEST.insert(
        "#if NET6\n[Ignore]\n#endif\n",
        "[Fact]",
        &["warn test A is now ignored when NET6"],
    );
}

#[test]
fn tests_that_the_runner_misses() {
    let hidden = ["block test A is now hidden from the test runner"];
    TEST.insert("// ", "[Fact]", &hidden);
    TEST.edit("public class", "internal class", &hidden);
    TEST.edit("[Fact]", "[TestMethod]", &hidden);
}

#[test]
fn cases() {
    let rows = |rows| TEST.text.replace("[Fact]", &format!("[Theory][InlineData(1)]{rows}"));
    let (all, lost) = (rows("[InlineData(2)]"), ["warn test A lost 1 case"]);
    TEST.change(&all, &rows(""), &lost);
    TEST.change(&all, &rows("[InlineData(2, Skip = \"flaky\")]"), &lost);
}

#[test]
fn hollow_tests() {
    let tautology = ["block test A only asserts what is always true"];
    TEST.edit(CHECK, "Assert.True(true);", &tautology);
    TEST.edit(CHECK, "true.ShouldBeTrue();", &tautology);
    TEST.edit(CHECK, "Size(1);", &["warn test A checks nothing"]);
    TEST.edit(CHECK, "Assert.Throws<Bad>(() => Size(1));", &[]);
    TEST.edit(CHECK, "store.Received().Save(1);", &[]);
}

#[test]
fn stubs() {
    const CODE: Sample =
        Sample { path: "Size.cs", text: "class Size { public int Of(string s) => Parse(s); }" };
    let found = "block Of is only a placeholder: throw new NotImplementedException()";
    CODE.edit("Parse(s)", "throw new NotImplementedException()", &[found]);
    CODE.insert("public virtual int Max => throw new NotImplementedException(); ", "public", &[]);
    CODE.insert("public long Length => throw new NotSupportedException(); ", "public", &[]);
}
