//! Directives and settings that silence a tool, and text that only looks like them.

use holdbay_config::Category;

use crate::testing::{check_edit, check_files};

#[track_caller]
fn check(path: &str, before: &str, after: &str, expected: &[&str]) {
    check_edit(Category::Suppression, path, before, after, expected);
}

#[test]
fn a_blanket_directive_warns() {
    for (path, line, directive) in [
        ("a.py", "x = f()  # noqa", "noqa"),
        ("a.py", "x = f('#')  # type: ignore", "type: ignore"),
        ("a.ts", "// @ts-nocheck", "@ts-nocheck"),
        ("a.js", "/* eslint-disable */", "eslint-disable"),
        ("a.rs", "#![allow(dead_code)]", "#![allow(dead_code)]"),
        ("a.go", "f() //nolint:all // later", "nolint:all"),
        ("A.cs", "#pragma warning disable", "#pragma warning disable"),
    ] {
        check(path, "", line, &[&format!("warn a check is switched off with `{directive}`")]);
    }
}

#[test]
fn a_narrow_directive_or_one_in_a_test_is_a_note() {
    for (path, line, directive) in [
        ("a.py", "import os  # noqa: F401", "noqa: F401"),
        ("a.rs", "fn f<'a>() {}\n#[allow(dead_code)]", "#[allow(dead_code)]"),
        ("A.java", "@SuppressWarnings(\"unchecked\")", "@SuppressWarnings(\"unchecked\")"),
        ("a.test.ts", "// @ts-ignore", "@ts-ignore"),
    ] {
        check(path, "", line, &[&format!("note a check is switched off with `{directive}`")]);
    }
}

#[test]
fn strings_and_prose_are_quiet() {
    for (path, text) in [
        ("a.py", "marker = '# noqa'"),
        ("a.py", "HELP = \"\"\"\nx = 1  # noqa\n\"\"\""),
        ("a.py", "# We never use noqa here.\n# nosecone"),
        ("a.js", "const header = `\n/* eslint-disable */\n`;"),
        ("a.rs", "// #[allow(dead_code)]\nconst A: &str = r#\"\n#![allow(unused)]\"#;"),
        ("a.md", "x = 1  # noqa"),
    ] {
        check(path, "", text, &[]);
    }
}

#[test]
fn a_directive_that_moves_or_whose_line_is_edited_is_quiet() {
    check("a.py", "x = f()  # noqa\n", "y = g()  # noqa\n", &[]);
    let before = [("a.py", "x = f()  # noqa\ny = 1\n"), ("b.py", "z = 1\n")];
    let after = [("a.py", "y = 1\n"), ("b.py", "z = 1\nx = f()  # noqa\n")];
    check_files(&[Category::Suppression], &before, &after, &[]);
}

#[test]
fn a_laxer_setting_warns() {
    for (path, text, [from, to], expected) in [
        (
            "tsconfig.json",
            "{compilerOptions: {strict: _}}",
            ["true", "false"],
            "strict is no longer true",
        ),
        (
            "eslint.config.js",
            "a = [{rules: {'no-undef': '_'}}]",
            ["error", "warn"],
            "rules.no-undef went from error to warn",
        ),
        ("ruff.toml", "[lint]\nignore = [_]", ["", "'F401'"], "ignore now lists F401"),
        (
            "Cargo.toml",
            "[lints.rust]\nunused = '_'",
            ["deny", "allow"],
            "lints.rust.unused went from deny to allow",
        ),
        (
            ".golangci.yml",
            "linters: {disable: [_]}",
            ["", "errcheck"],
            "disable now lists errcheck",
        ),
        (".eslintignore", "dist\n_", ["", "src/size.js"], ".eslintignore now lists src/size.js"),
    ] {
        let [strict, lax] = [from, to].map(|value| text.replace('_', value));
        check(path, &strict, &lax, &[&format!("warn {expected}")]);
        check(path, &lax, &strict, &[]);
    }
}

#[test]
fn a_new_settings_file_is_quiet() {
    check_files(&[Category::Suppression], &[], &[("ruff.toml", "ignore = ['E501']")], &[]);
}

#[test]
fn an_option_of_a_rule_is_not_its_level() {
    let rules = |gap| format!("{{rules: {{spacing: ['error', {{gap: {gap}}}]}}}}");
    check(".eslintrc.json", &rules(2), &rules(0), &[]);
}
