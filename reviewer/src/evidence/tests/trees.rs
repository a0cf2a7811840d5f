//! What goes with the tests, and what stays with the code.

use super::super::trees::Sorting;
use super::{Files, files_of, test_settings};
use crate::testing::Scratch;

struct Mixed {
    old_tests: Vec<(String, String)>,
    new_tests: Vec<(String, String)>,
    inseparable: Vec<String>,
    changes_code: bool,
}

/// `complaint` is what the runner says of the new tests on the old code.
fn mix(settings: &str, before: Files<'_>, after: Files<'_>, complaint: &str) -> Mixed {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], before);
    let (repo, change) = (&scratch.repo, scratch.change(base, scratch.commit(&[base], after)));
    let sorting = Sorting::of(repo, &change, &test_settings(settings)).unwrap();
    let mut new_tests = sorting.new_tests_on_old_code();
    new_tests.leave_out_blamed(repo, complaint);
    Mixed {
        old_tests: files_of(repo, sorting.old_tests_on_new_code().write(repo).unwrap()),
        new_tests: files_of(repo, new_tests.write(repo).unwrap()),
        changes_code: sorting.changes_code(),
        inseparable: sorting.inseparable,
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One file in both mixed trees, with each run of white space as one space.
fn mix_file(path: &str, before: &str, after: &str) -> [String; 2] {
    let mixed = mix("", &[(path, before)], &[(path, after)], "");
    assert_eq!(mixed.inseparable, [""; 0]);
    [mixed.old_tests, mixed.new_tests].map(|files| squeezed(&files[0].1))
}

#[test]
fn paths_decide_unless_the_settings_correct_them() {
    let settings = "test_paths = ['checks']\ncode_paths = ['src/spec', 'checks/lib.py']";
    for (path, is_test) in [
        ("tests/data.json", true),
        ("conftest.py", true),
        ("src/__snapshots__/a.js.snap", true),
        ("pkg/testdata/in.txt", true),
        (".config/nextest.toml", true),
        ("jest.config.mjs", true),
        ("src/expected/label.txt", true),
        ("src/slug.expected.json", true),
        ("src/expected.py", false),
        ("checks/a.py", true),
        ("checks/lib.py", false),
        ("src/spec/a.py", false),
        ("src/snapshots/take.py", false),
    ] {
        let mixed = mix(settings, &[(path, "old")], &[(path, "new")], "");
        assert_eq!(
            (mixed.old_tests[0].1 == "old", mixed.changes_code),
            (is_test, !is_test),
            "{path}"
        );
    }
}

#[test]
fn data_goes_with_the_tests_if_on_the_base_only_a_test_near_it_names_it() {
    let (script, inline) = ("open('cases.json')", "#[test] fn t() { open(\"cases.json\") }");
    let is_test = |settings, before: Files<'_>, after: Files<'_>| {
        let before = [&[("src/cases.json", "old")], before].concat();
        let after = [&[("src/cases.json", "new")], after].concat();
        let mixed = mix(settings, &before, &after, "");
        mixed.old_tests.contains(&("src/cases.json".to_owned(), "old".to_owned()))
    };
    let (beside, in_code) = (("src/a_test.py", script), ("src/a.py", script));
    assert!(is_test("", &[beside], &[beside, in_code]));
    assert!(is_test("", &[("src/lib.rs", inline)], &[]));
    assert!(!is_test("", &[beside, in_code], &[beside]));
    assert!(!is_test("", &[("src/lib.rs", &inline.replace("#[test]", ""))], &[]));
    assert!(!is_test("", &[("tests/test_a.py", script)], &[]));
    assert!(!is_test("code_paths = ['src/*.json']", &[beside], &[]));

    let added = mix("", &[("a.py", "")], &[("a.py", ""), beside, ("src/cases.json", "")], "");
    assert_eq!((added.new_tests.len(), added.changes_code), (3, false));
}

#[test]
fn added_and_removed_tests_change_sides_even_between_file_and_folder() {
    let before = [("a.py", "1"), ("tests/data", "file")];
    let after = [("a.py", "2"), ("tests/data/one", "in a folder")];
    let Mixed { old_tests, new_tests, .. } = mix("", &before, &after, "");
    let listed = |files: Vec<_>| {
        files.into_iter().map(|(path, text)| format!("{path}={text}")).collect::<Vec<_>>()
    };
    assert_eq!(listed(old_tests), ["a.py=2", "tests/data=file"]);
    assert_eq!(listed(new_tests), ["a.py=1", "tests/data/one=in a folder"]);
}

#[test]
fn rusts_inline_tests_are_spliced_at_any_depth() {
    let file = |code, test| {
        format!(
            "//! Doc\nfn f() {{ {code} }}\n/// Why\n#[cfg(test)]\nmod tests {{ fn t() {{ {test} }} }}\n\
             mod inner {{ #[test] fn u() {{ {test} }} #[cfg(any(test, unix))] fn g() {{ {code} }} }}\n"
        )
    };
    let spliced = |code, test| {
        format!(
            "//! Doc fn f() {{ {code} }} mod inner {{ #[cfg(any(test, unix))] fn g() {{ {code} }} \
             #[test] fn u() {{ {test} }} }} /// Why #[cfg(test)] mod tests {{ fn t() {{ {test} }} }}"
        )
    };
    assert_eq!(mix_file("src/lib.rs", &file(1, 3), &file(2, 4)), [spliced(2, 3), spliced(1, 4)]);
}

#[test]
fn adding_only_inline_tests_or_prose_changes_no_code() {
    let after = [("src/lib.rs", "fn f() {}\n\n#[test]\nfn t() {}\n"), ("README.md", "Tested.")];
    assert!(!mix("", &[("src/lib.rs", "fn f() {}\n")], &after, "").changes_code);
}

#[test]
fn of_rusts_tests_only_those_that_do_not_compile_are_left_out() {
    let after = "fn new() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { new() }\n#[test]\nfn b() {}\n}\n";
    let path = "core/src/lib.rs";
    let complaint =
        "warning: unused\n --> src/lib.rs:8:1\nerror[E0425]: no `new`\n --> src/lib.rs:6:9\n";
    let mixed = mix("", &[(path, "fn old() {}\n")], &[(path, after)], complaint);
    assert_eq!(
        squeezed(&mixed.new_tests[0].1),
        "fn old() {} #[cfg(test)] mod tests { #[test] fn b() {} }"
    );
}

#[test]
fn an_unchanged_test_that_stops_loading_is_left_out_and_code_is_not() {
    let files = |test| [("a.py", ""), ("test_a.py", test), ("test_b.py", "import test_a")];
    let mixed = mix("", &files("1"), &files("2"), "test_a.py\ntest_b.py\na.py");
    assert_eq!(mixed.new_tests.iter().map(|it| &it.0).collect::<Vec<_>>(), ["a.py"]);
}

#[test]
fn settings_are_never_left_out() {
    let after = [("a.py", "2"), ("conftest.py", "import b"), ("test_a.py", "import b")];
    let mixed = mix("", &[("a.py", "1")], &after, "/box/conftest.py:1 and /box/test_a.py:1");
    assert_eq!(mixed.new_tests.iter().map(|it| &it.0).collect::<Vec<_>>(), ["a.py", "conftest.py"]);
}

#[test]
fn the_tests_part_of_a_manifest_is_spliced() {
    let [old, new] = mix_file(
        "package.json",
        r#"{"main": "a", "scripts": {"build": "x", "test:unit": "all"}}"#,
        r#"{"main": "b", "scripts": {"build": "y", "test:unit": "few"}, "jest": 1}"#,
    );
    assert_eq!(old, r#"{ "main": "b", "scripts": { "build": "y", "test:unit": "all" } }"#);
    assert_eq!(
        new,
        r#"{ "main": "a", "scripts": { "build": "x", "test:unit": "few" }, "jest": 1 }"#
    );

    let narrowed = "[project]\nname = 'b'\n[tool.pytest.ini_options]\naddopts = '-k few'";
    let [old, new] = mix_file("pyproject.toml", "[project]\nname = 'a'", narrowed);
    assert_eq!(old, r#"[project] name = "b""#);
    assert_eq!(new, r#"[project] name = "a" [tool.pytest.ini_options] addopts = "-k few""#);

    let [old, _] =
        mix_file("Cargo.toml", "[package]\nname = 'a'", "[package]\nname = 'b'\nautotests = false");
    assert_eq!(old, r#"[package] name = "b""#);

    let [old, new] =
        mix_file("setup.cfg", "[tool:pytest]\nx=1\n[m]\ny=1", "[tool:pytest]\nx=2\n[m]\ny=2");
    assert_eq!([old, new], ["[m] y=2 [tool:pytest] x=1", "[m] y=1 [tool:pytest] x=2"]);
}

#[test]
fn what_cannot_be_separated_is_named_if_its_tests_change() {
    for (path, template) in [
        ("src/lib.rs", "const A: u8 = CODE;\nproptest! { #[test] fn t() { TEST } }"),
        ("a.py", "def f():\n    '''\n    >>> f()\n    TEST\n    '''\n    return CODE"),
        ("a.ts", "f(CODE);\nif (import.meta.vitest) { g(TEST) }"),
        ("pom.xml", "<v>CODE</v>\n<skipTests>TEST</skipTests>"),
    ] {
        let text = |code, test| template.replace("CODE", code).replace("TEST", test);
        let named =
            |after: &str| mix("", &[(path, &text("1", "1"))], &[(path, after)], "").inseparable;
        assert_eq!(named(&text("2", "2")), [path]);
        assert_eq!(named(&text("2", "1")), [""; 0], "{path}");
    }
    let removed = mix("", &[("a.rs", "#[test] fn t() {}"), ("b.rs", "")], &[("c.py", "1")], "");
    assert_eq!(removed.inseparable, ["a.rs"]);
    for (path, before) in [("src/lib.rs", "#[test] fn t() {}"), ("package.json", "{}")] {
        assert_eq!(mix("", &[(path, before)], &[(path, "{ test")], "").inseparable, [path]);
    }
}
