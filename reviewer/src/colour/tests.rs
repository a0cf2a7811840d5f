//! Colours of small programs, and of excerpts beside whole files.

use super::*;

fn painter() -> Painter {
    Painter::with_time_limit(Duration::from_hours(1))
}

/// The coloured stretches of one line, which is all that is asked for.
fn line<'a>(path: &str, text: &'a str, index: usize) -> Vec<(&'a str, Colour)> {
    within_line(painter().colours(path, text, &[index]), text, index)
}

fn within_line(colours: Colours, text: &str, index: usize) -> Vec<(&str, Colour)> {
    let start: usize = text.split_inclusive('\n').take(index).map(str::len).sum();
    let end = start + text.lines().nth(index).unwrap().len();
    let clip = |(bytes, colour): (Range<usize>, Colour)| {
        Some((text.get(bytes.start.max(start)..bytes.end.min(end))?, colour))
    };
    colours.into_iter().filter_map(clip).filter(|(text, _)| !text.is_empty()).collect()
}

#[test]
fn every_language_has_keywords_calls_and_strings() {
    for (path, text, keyword) in [
        ("a.cs", r#"class A { void b() { c.run("x"); } }"#, "class"),
        ("a.go", r#"func b() { run("x") }"#, "func"),
        ("a.java", r#"class A { void b() { run("x"); } }"#, "class"),
        ("a.js", r#"const a = run("x");"#, "const"),
        ("a.py", r#"if a: run("x")"#, "if"),
        ("a.rb", r#"run("x") if a"#, "if"),
        ("a.rs", r#"fn b() { run("x"); }"#, "fn"),
        ("a.sh", r#"if a; then run "x"; fi"#, "if"),
        ("a.ts", r#"const a: B = run("x");"#, "const"),
        ("a.tsx", r#"const a = <b>{run("x")}</b>;"#, "const"),
    ] {
        let found = line(path, text, 0);
        let expected =
            [(keyword, Colour::Keyword), ("run", Colour::Function), ("\"x\"", Colour::String)];
        assert!(expected.iter().all(|it| found.contains(it)), "{path}: {found:?}");
    }
    assert_eq!(line("a.txt", "fn b() {}", 0), []);
}

#[test]
fn code_within_a_string_does_not_look_like_text() {
    let found = line("a.js", "`a${secret}b`", 0);
    assert!(found.iter().all(|(text, _)| !text.contains("secret")), "{found:?}");
}

#[test]
fn an_excerpt_keeps_what_encloses_its_lines() {
    let text = "use a;\n\nimpl B {\n    const C: u8 = 1;\n\n    fn d() {\n        e();\n\n        \
                f();\n    }\n\n    fn g() {}\n}\n\nfn h() {}\n";
    assert_eq!(
        Excerpt::of(text, &[11]).text,
        "impl B {\n    const C: u8 = 1;\n\n    fn g() {}\n}\n\n"
    );
}

#[test]
fn a_cut_never_takes_one_end_of_a_long_string_or_comment() {
    for (path, open, close, colour) in [
        ("a.js", "/*", "*/", Colour::Comment),
        ("a.js", "a = `", "`", Colour::String),
        ("a.py", "a = \"\"\"", "\"\"\"", Colour::String),
        ("a.py", "a = '''", "'''", Colour::String),
        ("a.rb", "a = <<TEXT", "TEXT", Colour::String),
    ] {
        let text = format!("{open}\n\nrun(1)\n\n{close}\n\nrun(2)\n");
        assert_eq!(line(path, &text, 2), [("run(1)", colour)], "{open}");
        assert_eq!(line(path, &text, 6)[0], ("run", Colour::Function), "{open}");
    }
}

#[test]
fn an_excerpt_of_real_code_gets_the_colours_of_the_whole() {
    let text = include_str!("excerpt.rs");
    let all: Vec<usize> = (0..text.lines().count()).collect();
    let whole = painter().colours("a.rs", text, &all);
    for index in all {
        assert_eq!(line("a.rs", text, index), within_line(whole.clone(), text, index));
    }
}

#[test]
fn nothing_is_coloured_past_the_limits() {
    let expired = Painter::with_time_limit(Duration::ZERO);
    while !expired.has_expired() {
        std::thread::yield_now();
    }
    assert_eq!(expired.colours("a.rs", "fn a() {}", &[0]), []);
    assert_eq!(line("a.rs", &format!("// {}", "a".repeat(LARGEST_EXCERPT)), 0), []);
}
