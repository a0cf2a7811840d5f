//! Each format's scalars, with their keys and lines.

use super::{Format, Unreadable};

#[track_caller]
fn check(format: Format, text: &str, expected: &[&str]) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let mut found = Vec::new();
        format.parse(&text).unwrap().visit_scalars(&mut |keys, value, line| {
            found.push(format!("{line} {}={}", keys.join("."), value.replace('\r', "")));
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn yaml_resolves_aliases_and_merges() {
    let text = "a: &base\n  x: 1\n  y: 2\nb:\n  <<: *base\n  y: [3]\n";
    check(Format::Yaml, text, &["2 a.x=1", "3 a.y=2", "6 b.y=3", "2 b.x=1"]);
}

#[test]
fn a_block_of_text_starts_below_its_key() {
    check(Format::Yaml, "run: |\n  a\n  b\n", &["2 run=a\nb\n"]);
    check(Format::Toml, "run = '''\na'''\n", &["2 run=a"]);
}

#[test]
fn json_takes_the_usual_liberties() {
    let text = "{ // why\n \"a\": [1, \"\\u0041\\\"\",], /* so */\n b: {'c': ''},\n}";
    check(Format::Json, text, &["2 a=1", "2 a=A\"", "3 b.c="]);
}

#[test]
fn toml_keeps_the_order_of_the_file() {
    check(Format::Toml, "z = true\n[[a.b]]\nc = 1.5\n", &["1 z=true", "3 a.b.c=1.5"]);
}

#[test]
fn ini_values_continue_on_indented_lines() {
    let text = "top=1\n[s]\nlist =\n  a\n# no\n  b\n\nkey: v\n";
    check(Format::Ini, text, &["1 top=1", "3 s.list=\na\n\nb", "8 s.key=v"]);
}

#[test]
fn xml_has_attributes_and_repeated_children() {
    let text = "<a>\n<b>1</b><!-- <c> -->\n<b k='v'>2</b></a>";
    check(Format::Xml, text, &["2 a.b=1", "3 a.b.@k=v", "3 a.b.#text=2"]);
}

#[test]
fn broken_files_are_refused() {
    for format in [Format::Json, Format::Toml, Format::Xml, Format::Yaml] {
        assert_eq!(format.parse("{\"a\": [1"), Err(Unreadable::Malformed), "{format:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (format, start, level) in [
        (Format::Json, "", "["),
        (Format::Toml, "a = ", "["),
        (Format::Xml, "", "<a b='/>'>"),
        (Format::Yaml, "", "- "),
    ] {
        assert!(format.parse(&format!("{start}{}", level.repeat(100_000))).is_err(), "{format:?}");
    }
}

#[test]
fn aliases_cannot_multiply_without_end() {
    let levels = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let text: String = ["a0: &a0 x\n".to_owned()].into_iter().chain(levels).collect();
    assert_eq!(Format::Yaml.parse(&text), Err(Unreadable::TooComplex));
}
