//! Cuts an expression of any of the languages into tokens, nested by their brackets.

use crate::paths;

/// Brackets nested deeper than this are left flat, which bounds every recursion over tokens.
const DEEPEST: usize = 24;
const LONGEST_TYPE_ARGUMENTS: usize = 120;
const LONG_SIGNS: &[&str] = &[
    "===", "!==", "..=", "==", "!=", "<=", ">=", "=~", "!~", "&&", "||", "=>", "->", "::", "?.",
    "..", "**", "<<", ":=",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    CSharp,
    Go,
    Java,
    JavaScript,
    Python,
    Ruby,
    Rust,
}

impl Dialect {
    pub(super) fn of(path: &str) -> Self {
        match paths::extension(path) {
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "py" => Self::Python,
            "rb" => Self::Ruby,
            "rs" => Self::Rust,
            _ => Self::JavaScript,
        }
    }

    /// Whether its libraries take the expected value before the actual one.
    pub(super) fn expects_first(self) -> bool {
        matches!(self, Self::CSharp | Self::Go | Self::Java | Self::Ruby)
    }

    fn line_comment(self) -> &'static str {
        if matches!(self, Self::Python | Self::Ruby) { "#" } else { "//" }
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// What is inside a string or a regular expression.
    Text(&'a str),
    Sign(&'a str),
    /// An opening bracket, or the `<` of type arguments, and what it encloses.
    Group(char, Vec<Token<'a>>),
}

impl Token<'_> {
    /// Whether it is one of these words or signs.
    pub(super) fn is_any(&self, spellings: &[&str]) -> bool {
        matches!(self, Self::Word(text) | Self::Sign(text) if spellings.contains(text))
    }
}

/// The parts between separators, without empty ones.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>], separators: &[&str]) -> Vec<&'t [Token<'a>]> {
    tokens.split(|token| token.is_any(separators)).filter(|part| !part.is_empty()).collect()
}

/// Brackets that are left open end with the code.
pub(super) fn read(code: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let mut outer: Vec<(char, Vec<Token<'_>>)> = Vec::new();
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with(dialect.line_comment()) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if rest.starts_with("/*") {
            length = rest.find("*/").map_or(rest.len(), |end| end + 2);
        } else if outer.len() < DEEPEST
            && (matches!(first, '(' | '[' | '{') || opens_type_arguments(rest))
        {
            outer.push((first, std::mem::take(&mut tokens)));
        } else if matches!(first, ')' | ']' | '}')
            || (first == '>' && outer.last().is_some_and(|(bracket, _)| *bracket == '<'))
        {
            close(&mut outer, &mut tokens);
        } else {
            let token;
            (token, length) = leaf(rest, tokens.last(), dialect);
            tokens.push(token);
        }
        rest = rest[length..].trim_start();
    }
    while !outer.is_empty() {
        close(&mut outer, &mut tokens);
    }
    tokens
}

fn close<'a>(outer: &mut Vec<(char, Vec<Token<'a>>)>, tokens: &mut Vec<Token<'a>>) {
    if let Some((bracket, before)) = outer.pop() {
        let inside = std::mem::replace(tokens, before);
        tokens.push(Token::Group(bracket, inside));
    }
}

/// Tells the `<` of `Throws<Timeout>(…)` from a comparison.
fn opens_type_arguments(code: &str) -> bool {
    let is_in_type = |byte: &u8| byte.is_ascii_alphanumeric() || b"_<>,.:[]? ".contains(byte);
    let length = || code.bytes().take(LONGEST_TYPE_ARGUMENTS).take_while(is_in_type).count();
    code.starts_with('<') && code.as_bytes()[length() - 1..].starts_with(b">(")
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '@')
}

/// The token that the code begins with, and its length.
fn leaf<'a>(code: &'a str, previous: Option<&Token<'_>>, dialect: Dialect) -> (Token<'a>, usize) {
    if let Some((inside, length)) = text(code, previous, dialect) {
        return (Token::Text(inside), length);
    }
    if code.starts_with(|c: char| c.is_ascii_digit()) {
        let length = number_length(code.as_bytes());
        return (Token::Number(&code[..length]), length);
    }
    let mut length = code.find(|c| !is_word(c)).unwrap_or(code.len());
    if length > 0 {
        length += usize::from(dialect == Dialect::Ruby && code[length..].starts_with('?'));
        return (Token::Word(&code[..length]), length);
    }
    let long = LONG_SIGNS.iter().find(|sign| code.starts_with(**sign));
    let length = long.map_or_else(|| code.ceil_char_boundary(1), |sign| sign.len());
    (Token::Sign(&code[..length]), length)
}

fn number_length(code: &[u8]) -> usize {
    let continues = |at: usize| match code[at] {
        b'.' => code.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'-' | b'+' => matches!(code[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..code.len()).find(|&at| !continues(at)).unwrap_or(code.len())
}

/// The inside and the whole length of the string or regular expression that the code begins with.
fn text<'a>(
    code: &'a str,
    previous: Option<&Token<'_>>,
    dialect: Dialect,
) -> Option<(&'a str, usize)> {
    let prefix = code.bytes().take(3).take_while(|byte| b"rbfu@$#".contains(byte)).count();
    let rest = &code[prefix..];
    let expects_operand = match previous {
        None | Some(Token::Sign(_)) => true,
        Some(Token::Word(word)) => word.contains("match") && !rest.starts_with("/ "),
        Some(_) => false,
    };
    let has_patterns = prefix == 0 && matches!(dialect, Dialect::JavaScript | Dialect::Ruby);
    let (opening, closing) = match rest.as_bytes() {
        [b'"', ..] if code[..prefix].ends_with('#') => (1, "\"#"),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => (3, &rest[..3]),
        // A lifetime is not closed.
        [b'\'', b'a'..=b'z', next, ..] if dialect == Dialect::Rust && *next != b'\'' => {
            return None;
        }
        [b'"' | b'\'' | b'`', ..] => (1, &rest[..1]),
        [b'/', ..] if has_patterns && expects_operand => (1, "/"),
        [b'%', b'r' | b'q' | b'Q', delimiter, ..] if has_patterns => match delimiter {
            b'{' => (3, "}"),
            b'(' => (3, ")"),
            b'[' => (3, "]"),
            _ => (3, rest.get(2..3)?),
        },
        _ => return None,
    };
    let inside = &rest[opening..];
    let mut end = 0;
    while end < inside.len() && !inside.as_bytes()[end..].starts_with(closing.as_bytes()) {
        end += if inside.as_bytes()[end] == b'\\' { 2 } else { 1 };
    }
    let length = code.len().min(prefix + opening + end + closing.len());
    Some((&inside[..end.min(inside.len())], length))
}
