//! Makes an agent's text safe to show: it cannot move a cursor, hide itself or leak a secret.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub use crate::masker::Masker;
use crate::secrets;

/// Whether a character is invisible, or changes how its neighbours are drawn.
pub fn is_hidden(c: char) -> bool {
    match c {
        '\t' | '\n' => false,
        // The soft hyphen, the grapheme joiner, and blank letters and vowels.
        '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{3164}'
        | '\u{ffa0}' | '\u{180b}'..='\u{180f}'
        // Zero widths, line separators and directional controls.
        | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}'
        // Tags and variation selectors, except the two that ordinary emoji need.
        | '\u{fe00}'..='\u{fe0d}' | '\u{e0000}'..='\u{e0fff}' => true,
        _ => c.is_control(),
    }
}

/// The text on one line, with hidden characters, newlines and tabs spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_hidden(c) || matches!(c, '\n' | '\t'))
}

/// The text masked, and printable on one line.
pub fn safe_line(text: &str) -> String {
    printable(&secrets::mask(text)).into_owned()
}

/// The text masked and printable, with its newlines and tabs kept.
pub fn safe_lines(text: &str) -> String {
    printable_lines(&secrets::mask(text))
}

/// A program's output without its colours, which would hide a secret from the mask, and with each
/// line that a progress bar rewrote as it was last drawn.
pub fn without_styling(output: &str) -> String {
    static STYLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;:]*[mK]").expect("a test compiles it"));
    let plain = STYLE.replace_all(output, "");
    let last_drawn = |line| str::rsplit(line, '\r').find(|it| !it.is_empty()).unwrap_or_default();
    plain.split('\n').map(last_drawn).collect::<Vec<_>>().join("\n")
}

/// The text with hidden characters spelled out, and its newlines and tabs kept.
pub(crate) fn printable_lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), is_hidden).into_owned()
}

/// Like [`safe_line`], for bytes that may not be UTF-8.
pub(crate) fn safe_bytes(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        line.push_str(&safe_line(chunk.valid()));
        line.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    line
}

/// Joins the first few items with commas and counts the rest.
pub fn list(items: &[impl AsRef<str>], shown: usize) -> String {
    let named = items.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(shown) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// A number with its noun: "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::github_token;

    #[test]
    fn controls_and_invisible_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
    }

    #[test]
    fn several_lines_keep_their_shape() {
        assert_eq!(safe_lines("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn output_loses_its_colours_and_its_overwritten_progress() {
        assert_eq!(without_styling("1%\r9%\r\n\x1b[1;31mno\x1b[0m\x1b[2J\n"), "9%\nno\x1b[2J\n");
    }

    #[test]
    fn a_secret_after_a_stray_byte_is_masked() {
        let token = github_token();
        let shown = safe_bytes(&[b"\xff", token.as_bytes()].concat());
        assert_eq!(shown, format!(r"\xffghp_…{}", &token[36..]));
    }
}
