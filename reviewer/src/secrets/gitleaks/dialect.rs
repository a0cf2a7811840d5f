//! Compiles regular expressions that were written for Go, which takes literally some signs that
//! Rust rejects or gives a meaning.

use regex::bytes::{Regex, RegexBuilder};

pub(super) fn compile(go: &str) -> Result<Regex, String> {
    let pattern = translate(go);
    let build = |unicode| RegexBuilder::new(&pattern).unicode(unicode).size_limit(64 << 20).build();
    // Go's `\w` and `\b` are ASCII too. Unicode is for the few patterns that name its classes.
    build(false).or_else(|_| build(true)).map_err(|error| {
        let text = error.to_string();
        text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

fn translate(go: &str) -> String {
    let mut rust = String::with_capacity(go.len());
    let mut in_class = false;
    let mut rest = go;
    while let Some(first) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (literal, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            rust.push_str(&regex::escape(literal));
            rest = after;
            continue;
        }
        let through = |end: &str| rest.find(end).map(|at| at + end.len());
        let mut length = first.len_utf8();
        match (first, in_class) {
            // In Rust these two are edges of words.
            ('\\', _) if rest[1..].starts_with(['<', '>']) => rest = &rest[1..],
            ('\\', _) if [r"\p{", r"\P{", r"\x{"].iter().any(|s| rest.starts_with(s)) => {
                length = through("}").unwrap_or(rest.len());
            }
            ('\\', _) => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            ('[', false) => {
                in_class = true;
                length =
                    ["[^]", "[]"].iter().find(|s| rest.starts_with(**s)).map_or(1, |s| s.len());
            }
            ('[', true) if rest.starts_with("[:") => length = through(":]").unwrap_or(1),
            (']', true) => in_class = false,
            ('[' | '&' | '~', true) => rust.push('\\'),
            // After a class such as `\w`, a dash cannot make a range.
            ('-', true) if [r"\w", r"\d", r"\s"].iter().any(|s| rust.ends_with(s)) => {
                rust.push('\\')
            }
            ('{', false) if !opens_count(rest) => rust.push('\\'),
            _ => {}
        }
        rust.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    rust
}

/// Whether the text begins with `{3}`, `{3,}` or `{3,5}`.
fn opens_count(text: &str) -> bool {
    text[1..].split_once('}').is_some_and(|(count, _)| {
        count.starts_with(|c: char| c.is_ascii_digit())
            && count.replacen(',', "", 1).bytes().all(|byte| byte.is_ascii_digit())
    })
}
