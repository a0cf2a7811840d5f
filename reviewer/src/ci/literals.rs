//! Finds the literal values in settings that are written as code, with the names they stand under.
//!
//! JavaScript, Groovy, Kotlin, Python and Ruby all write a setting as a name and then a value,
//! nested in brackets. That much is read here, without a grammar, so a broken file yields too.

const MOST_DEPTH: usize = 32;

pub(super) struct Literal<'a> {
    pub(super) keys: Vec<&'a str>,
    pub(super) text: &'a str,
    pub(super) line: u32,
    /// Counts the opening brackets before it, so that one call's arguments share a number.
    pub(super) group: usize,
}

pub(super) fn read(text: &str) -> Vec<Literal<'_>> {
    let mut literals = Vec::new();
    // The name that each open bracket stands under, and last the name of the current entry.
    let mut names = vec![""];
    let (mut rest, mut line, mut group, mut starts_entry) = (text, 1, 0, true);
    while !rest.is_empty() {
        let (token, length) = next_token(rest);
        let written;
        (written, rest) = rest.split_at(length);
        let is_labelled = rest.starts_with(':') || rest.trim_start_matches(' ').starts_with("= ");
        let depth = names.len() - 1;
        match token {
            Token::Name(name) if starts_entry || is_labelled && rest.starts_with(' ') => {
                names[depth] = name;
            }
            Token::Value(name) if starts_entry && is_labelled => names[depth] = name,
            Token::Value(text) => {
                let keys = names.iter().rev().take(MOST_DEPTH).rev().copied();
                let keys = keys.filter(|name| !name.is_empty()).collect();
                literals.push(Literal { keys, text, line, group });
            }
            Token::Open => {
                names.push("");
                group += 1;
            }
            Token::Close if depth > 0 => drop(names.pop()),
            _ => {}
        }
        if !matches!(token, Token::Blank) {
            starts_entry = matches!(token, Token::Open | Token::Separator);
        }
        line += written.bytes().map(|byte| u32::from(byte == b'\n')).sum::<u32>();
    }
    literals
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Name(&'a str),
    Value(&'a str),
    Open,
    Close,
    Separator,
    /// Space or a comment.
    Blank,
    Sign,
}

/// The first token of a text that is not empty, and its length.
fn next_token(text: &str) -> (Token<'_>, usize) {
    let line_length = || text.find('\n').unwrap_or(text.len());
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    match text.as_bytes() {
        [b'#', ..] | [b'/', b'/', ..] => (Token::Blank, line_length()),
        [b'/', b'*', ..] => (Token::Blank, text.find("*/").map_or(text.len(), |end| end + 2)),
        [b'"' | b'\'' | b'`', ..] => string(text),
        [b'(' | b'[' | b'{', ..] => (Token::Open, 1),
        [b')' | b']' | b'}', ..] => (Token::Close, 1),
        [b',' | b';' | b'\n', ..] => (Token::Separator, 1),
        [b' ' | b'\t' | b'\r', ..] => (Token::Blank, 1),
        _ => match &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())] {
            "" => (Token::Sign, text.chars().next().map_or(1, char::len_utf8)),
            word @ ("true" | "false" | "True" | "False") => (Token::Value(word), word.len()),
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                (Token::Value(word), word.len())
            }
            word if word.starts_with("...") => (Token::Sign, word.len()),
            word => (Token::Name(word), word.len()),
        },
    }
}

fn string(text: &str) -> (Token<'_>, usize) {
    let is_long = text.starts_with("'''") || text.starts_with("\"\"\"");
    let (quote, body) = text.split_at(if is_long { 3 } else { 1 });
    let mut is_escaped = false;
    for (index, byte) in body.bytes().enumerate() {
        if !is_escaped && body.as_bytes()[index..].starts_with(quote.as_bytes()) {
            return (Token::Value(&body[..index]), index + 2 * quote.len());
        }
        if byte == b'\n' && !is_long && quote != "`" {
            return (Token::Sign, index + quote.len());
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (Token::Sign, text.len())
}
