//! Finds the literal that belongs to a name, without knowing the file's language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::secrets::appearance::{is_random, reads_as_words, sorts_mixed};
use crate::secrets::{ahead, behind, compile, leading, trailing};

const LONGEST_LEAD: usize = 160;
const LONGEST_VALUE: usize = 2048;
const SCHEMES: &[&str] =
    &["bearer ", "basic ", "token ", "apikey ", "api-token ", "key ", "api-key ", "bot ", "ssws "];

/// What stands between a name and the quote that opens its value.
static BEFORE_QUOTE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x)^(?:
            ["']? \s* ,? \s* ["']? (?:[Vv]alue|default) ["']? \s* [:=]  # name="x" value="…"
          | ["']? \]? \s* (?: => | [:?]?= | ===? | : ) (?:\s*\()?       # x = "…"
          | (?: \s*:\ ?[&\w'\ \[\]<>?|.]+ | \ string | \[\d*\] ) \s* =  # x: &str = "…"
          | ["'\])]* \s* (?: \|\| | \?\? | \?: | or )                   # env.X || "…"
          | ["'] \s* ,                                                  # define("x", "…")
          | " \s* \{ [^{}]* default \s* =                               # variable "x" { default = "…"
          | \ \{ \ get; [\ a-z;]* \} \ =                                # X { get; set; } = "…"
          | :\*\* | \*\*: | \ is                                        # **X:** `…`
          | \( | \                                                      # setX("…"), PASSWORD '…'
        ) \s* (?: \[\]byte\( | Some\( | String::from\( | SecretStr\( | r\x23+ | [bruL@] )?
          (?: """ | \x27{3} | ["'`] )"#,
    )
});

/// What stands between a name and a value without quotes.
static BEFORE_BARE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x)^(?:
            ["']? \r?\n \s* value: \ +                                  # name: X, then value: …
          | (?: </\w+> \s* <(?:string|value) | ["']? ) > \s* (?:<!\[CDATA\[)?
          | : \ + [|>] [-+]? \s+                                        # a YAML block
          | : \ * \r?\n \ +                                             # YAML, on the next line
          | [\ \t]* (?: [:?]?= | :-? ) [\ \t]*
        )"#,
    )
});

/// Where the value is that the text gives to a name, without quotes or a scheme such as `Bearer`.
pub(super) fn value_after(bytes: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let lead = ahead(bytes, name.end, LONGEST_LEAD);
    if let Some(opening) = BEFORE_QUOTE.find(lead) {
        return quoted(bytes, name.end + opening.end());
    }
    let gap = match BEFORE_BARE.find(lead) {
        Some(gap) => gap.end(),
        None if lead.starts_with(b" ") && takes_next_word(bytes, &name) => {
            leading(lead, |byte| byte == b' ')
        }
        None => return None,
    };
    let value = bare(bytes, &name, name.end + gap)?;
    // Below a name, anything but one word is a map or a block of code.
    let is_below = lead[..gap].trim_ascii() == b":" && lead[..gap].contains(&b'\n');
    let is_one_word = matches!(bytes[value.end..], [] | [b'\r' | b'\n', ..])
        && !bytes[value.clone()].contains(&b':');
    (!is_below || is_one_word).then_some(value)
}

fn quoted(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    let quote = bytes[start - 1];
    let start = after_scheme(bytes, start);
    let text = ahead(bytes, start, LONGEST_VALUE);
    // A value with escapes is judged once they are undone.
    let length = leading(text, |byte| byte != quote && byte != b'\\' && byte.is_ascii_graphic());
    (text.get(length) == Some(&quote)).then_some(start..start + length)
}

fn bare(bytes: &[u8], name: &Range<usize>, start: usize) -> Option<Range<usize>> {
    let start = after_scheme(bytes, start);
    let text = ahead(bytes, start, LONGEST_VALUE);
    let length = leading(text, |byte| byte.is_ascii_graphic() && !b"\"'`\\;".contains(&byte));
    let (word, rest) = text.split_at(length);

    // On a line of its own, as in an env file, a value may hold any sign.
    let fills_line = opens_line(bytes, name.start)
        && matches!(rest, [] | [b'\r' | b'\n', ..] | [b' ', b'#', ..])
        && !matches!(word, [.., b',' | b'>']);
    let value =
        if fills_line { word } else { &word[..leading(word, |b| !b",&)]}<|".contains(&b))] };
    let is_literal = (fills_line && is_generated(value)) || !is_expression(value);
    is_literal.then_some(start..start + value.len())
}

/// Whether a word is too jumbled for code, whatever brackets a password generator put into it.
fn is_generated(word: &[u8]) -> bool {
    word.len() >= 16 && sorts_mixed(word) >= 3 && !word.ends_with(b")") && is_random(word)
}

/// Whether a word without quotes is code: a variable, a field, a call or a type.
fn is_expression(word: &[u8]) -> bool {
    let is_path_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
    let (head, rest) = word.split_at(leading(word, is_path_byte));
    let is_token = |part: &[u8]| part.len() >= 16 && is_random(part);
    if head.split(|&byte| byte == b'.').any(is_token) {
        return false;
    }
    match rest {
        [b'&' | b'*' | b'!' | b'(' | b'[' | b'{' | b'$' | b'@' | b':' | b'=', ..]
            if head.is_empty() =>
        {
            true
        }
        [b'(' | b'[' | b'<' | b'{' | b'?' | b':', ..]
        | [b'-', b'>', ..]
        | [b'!', b'(' | b'[' | b'.', ..] => {
            // Short names such as `uuid4` and `b64encode` look random, but mix few sorts.
            let is_joined = head.contains(&b'.') || head.contains(&b'_');
            head.len() < 4 || is_joined || !is_random(head) || sorts_mixed(head) < 3
        }
        [] if head.contains(&b'.') => true,
        // A variable is seldom numbered past 9, but a password often ends in a year.
        [] if reads_as_words(head) || !is_random(head) => {
            trailing(head, |b| b.is_ascii_digit()) < 3
        }
        [] => head.len() < 10,
        _ => head.contains(&b'.') && !is_random(head),
    }
}

/// Whether a space alone joins this name to its value: an option, `Bearer`, `ENV` or `.netrc`.
fn takes_next_word(bytes: &[u8], name: &Range<usize>) -> bool {
    let before = behind(bytes, name.start, 80);
    let name_text = &bytes[name.clone()];
    name_text.starts_with(b"-")
        || name_text.eq_ignore_ascii_case(b"bearer")
        || opens_line(bytes, name.start)
        || before.ends_with(b" set ")
        || (name_text == b"password" && memchr::memmem::find(before, b"login ").is_some())
}

fn opens_line(bytes: &[u8], at: usize) -> bool {
    let before = behind(bytes, at, 80);
    let before = &before[before.len() - trailing(before, |byte| byte != b'\n')..];
    matches!(before.trim_ascii(), b"" | b"-" | b"#" | b"export" | b"set" | b"ENV" | b"ARG")
}

fn after_scheme(bytes: &[u8], start: usize) -> usize {
    let is_there =
        |scheme: &&&str| ahead(bytes, start, scheme.len()).eq_ignore_ascii_case(scheme.as_bytes());
    start + SCHEMES.iter().find(is_there).map_or(0, |scheme| scheme.len())
}
