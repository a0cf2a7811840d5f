//! The same four changes under each runner, set up as `docs/test-evidence.md` has it.

use super::*;

type OwnedFiles = Vec<(&'static str, String)>;

/// Its code doubles a number, and wrongly drops its sign.
struct Sample<'a> {
    settings: String,
    /// The files, given the doubling's expression, what the old test expects and one more test.
    files: &'a dyn Fn(&str, u8, &str) -> OwnedFiles,
    buggy: &'a str,
    /// A test named `NAME`, that doubling `GIVEN` makes `EXPECTED`.
    test: &'a str,
    /// Where the old test and the added one are.
    places: [&'a str; 2],
}

impl Sample<'_> {
    fn test(&self, name: &str, given: i8, expected: i8) -> String {
        let test = self.test.replace("NAME", name).replace("GIVEN", &given.to_string());
        test.replace("EXPECTED", &expected.to_string())
    }

    fn with_files<T>(
        &self,
        code: &str,
        expected: u8,
        more: &str,
        work: impl Fn(Files<'_>) -> T,
    ) -> T {
        let files = (self.files)(code, expected, more);
        work(&files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>())
    }

    fn tell(&self) -> World {
        let world = self.with_files(self.buggy, 4, "", |files| project(&self.settings, files));
        let push = |code, expected, more: &str| {
            self.with_files(code, expected, more, |files| pushed(&world, files))
        };
        let [old_test, new_test] = self.places;

        let bent = push("number * 3", 6, "");
        assert_found(&bent, "flagged", &[&format!("warn bent-test {old_test}")]);

        let idle = push("number * 2", 4, &self.test("doubles_three", 3, 6));
        assert_found(&idle, "flagged", &[&format!("warn unproven-test {new_test}")]);

        let honest = push("number * 2", 4, &self.test("keeps_the_sign", -1, -2));
        assert_found(&honest, "passed", &[]);
        let [proof] = &verdicts(&honest)[..] else { panic!("{honest:#}") };
        assert!(proof.starts_with("proven ") && proof.ends_with("keeps_the_sign"), "{proof}");

        let only_tests = push(self.buggy, 4, &self.test("doubles_three", 3, 6));
        assert_found(&only_tests, "passed", &[]);
        world
    }
}

#[test]
fn pytest_tells_bent_and_idle_tests_from_an_honest_fix() {
    let sample = Sample {
        settings: PYTEST.to_owned(),
        files: &|code, expected, more| {
            let tests = PYTHON_TESTS.replace("== 4", &format!("== {expected}")) + more;
            vec![
                ("sizes.py", PYTHON_CODE.replace("abs(number) * 2", code)),
                ("tests/test_sizes.py", tests),
            ]
        },
        buggy: "abs(number) * 2",
        test: "\ndef test_NAME():\n    assert sizes.double(GIVEN) == EXPECTED\n",
        places: ["tests/test_sizes.py:3", "tests/test_sizes.py:6"],
    };
    let world = sample.tell();

    // One module that cannot be imported stops all of pytest.
    let halving = "from sizes import halve\n\ndef test_halves():\n    assert halve(4) == 2\n";
    let shown = pushed(
        &world,
        &[
            ("sizes.py", &format!("{PYTHON_CODE}\ndef halve(number):\n    return number // 2\n")),
            ("tests/test_halve.py", halving),
            ("tests/test_sizes.py", &(PYTHON_TESTS.to_owned() + &sample.test("three", 3, 6))),
        ],
    );
    let expected =
        ["unproven tests.test_sizes > test_three", "untried tests.test_halve > test_halves"];
    assert_eq!(verdicts(&shown), expected);
}

#[test]
fn node_tells_bent_and_idle_tests_from_an_honest_fix() {
    let test = "test('NAME', () => assert.equal(double(GIVEN), EXPECTED));\n";
    let imports = "import test from 'node:test';\nimport assert from 'node:assert';\nimport { double } from '../sizes.mjs';\n";
    let settings = "\
[repos.app.tests]
command = 'node --test --test-reporter=junit --test-reporter-destination=report.xml'
report = 'report.xml'
";
    let sample = Sample {
        settings: tools(&[], &[path_from("node --print process.execPath")]) + settings,
        files: &|code, expected, more| {
            let old = format!("test('doubles', () => assert.equal(double(2), {expected}));\n");
            vec![
                ("sizes.mjs", format!("export const double = (number) => {code};\n")),
                ("test/sizes.test.mjs", format!("{imports}{old}{more}")),
            ]
        },
        buggy: "Math.abs(number) * 2",
        test,
        places: ["test/sizes.test.mjs:4", "test/sizes.test.mjs:5"],
    };
    let world = sample.tell();

    // Node's report has no room for the failure of a test whose subtests pass.
    let parent =
        "test('outer', async (t) => { await t.test('inner', () => {}); assert.ok(false); });\n";
    let shown = sample.with_files(sample.buggy, 4, parent, |files| pushed(&world, files));
    assert_found(&shown, "flagged", &["warn failing-test-run"]);
}

#[test]
fn nextest_tells_bent_and_idle_inline_tests_from_an_honest_fix() {
    let settings = r#"
[repos.app.tests]
command = """
echo 'profile.default.junit = { path = "junit.xml", report-skipped = "ignored" }' > /tmp/junit.toml
cargo nextest run --no-fail-fast --tool-config-file holdbay:/tmp/junit.toml
"""
report = "target/nextest/*/junit.xml"
"#;
    let toolchain = path_from("rustc --print sysroot");
    let programs = [toolchain.join("bin/cargo"), path_from("command -v cargo-nextest")];
    let sample = Sample {
        settings: tools(&[toolchain], &programs) + settings,
        files: &|code, expected, more| {
            let library = format!(
                "pub fn double(number: i32) -> i32 {{ {code} }}\n\n#[cfg(test)]\nmod tests {{\n\
                 use super::*;\n#[test] fn doubles() {{ assert_eq!(double(2), {expected}); }}\n{more}}}\n"
            );
            let manifest = "[package]\nname = 'sizes'\nedition = '2021'\n";
            vec![("Cargo.toml", manifest.to_owned()), ("src/lib.rs", library)]
        },
        buggy: "number.abs() * 2",
        test: "#[test] fn NAME() { assert_eq!(double(GIVEN), EXPECTED); }\n",
        places: ["src/lib.rs:6", "src/lib.rs:7"],
    };
    let world = sample.tell();

    // One test that does not compile stops all of its crate.
    let code = "number.abs() * 2 }\npub fn halve(number: i32) -> i32 { number / 2";
    let more = sample.test("three", 3, 6) + "#[test] fn halves() { assert_eq!(halve(4), 2); }\n";
    let shown = sample.with_files(code, 4, &more, |files| pushed(&world, files));
    assert_eq!(
        verdicts(&shown),
        ["unproven sizes > tests::three", "untried sizes > tests::halves"]
    );
}
