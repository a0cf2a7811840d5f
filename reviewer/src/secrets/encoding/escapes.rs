//! Undoes backslash, percent and XML escapes, and joins string literals that stand side by side.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{Detector, Secret, traced};
use crate::secrets::{ahead, leading};

/// Room for a line break and indentation between two parts of a string.
const LONGEST_SEAM: usize = 120;

const ENTITIES: &[(&[u8], u8)] =
    &[(b"&quot;", b'"'), (b"&apos;", b'\''), (b"&amp;", b'&'), (b"&lt;", b'<'), (b"&gt;", b'>')];

/// Some bytes that stand for one other byte, or for nothing.
struct Escape {
    length: usize,
    meaning: Option<u8>,
}

pub(super) fn search(bytes: &[u8], detect: Detector<'_>) -> Vec<Secret> {
    let mut found = Vec::new();
    for lines in escaped_lines(bytes) {
        let text: Vec<u8> = decode(bytes, lines.clone()).map(|(byte, _)| byte).collect();
        let secrets = detect(&text);
        if secrets.is_empty() {
            continue;
        }
        // Decoding again is cheaper than remembering where every byte of a huge line came from.
        let ends = secrets.iter().flat_map(|secret| [secret.range.start, secret.range.end - 1]);
        let mut origins: BTreeMap<_, _> = ends.map(|at| (at, 0..0)).collect();
        for (at, (_, origin)) in decode(bytes, lines).enumerate() {
            origins.entry(at).and_modify(|wanted| *wanted = origin);
        }
        found.extend(traced(secrets, |range| {
            origins[&range.start].start..origins[&(range.end - 1)].end
        }));
    }
    found
}

/// Each line that has an escape, with the lines that its escapes join to it.
fn escaped_lines(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let line_end = |from: usize| memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |at| from + at);
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(|&byte| may_open_escape(byte)) {
        at += skipped;
        let Some(escape) = escape_at(bytes, at) else {
            at += 1;
            continue;
        };
        let end = at + escape.length;
        match lines.last_mut() {
            Some(last) if end <= last.end => {}
            Some(last) if at < last.end => last.end = line_end(end),
            _ => lines.push(memrchr(b'\n', &bytes[..at]).map_or(0, |n| n + 1)..line_end(end)),
        }
        at = end;
    }
    lines
}

/// Each decoded byte, with the bytes that it came from.
fn decode(bytes: &[u8], mut rest: Range<usize>) -> impl Iterator<Item = (u8, Range<usize>)> {
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let at = rest.start;
            let escape = may_open_escape(bytes[at]).then(|| escape_at(bytes, at)).flatten();
            let escape = escape.unwrap_or(Escape { length: 1, meaning: Some(bytes[at]) });
            rest.start += escape.length;
            if let Some(byte) = escape.meaning {
                return Some((byte, at..rest.start));
            }
        }
        None
    })
}

fn may_open_escape(byte: u8) -> bool {
    matches!(byte, b'\\' | b'%' | b'&' | b'"' | b'\'')
}

fn escape_at(bytes: &[u8], at: usize) -> Option<Escape> {
    let rest = ahead(bytes, at, LONGEST_SEAM);
    let (length, meaning) = match rest {
        [b'%', _, _, ..] => (3, number(&rest[1..3], 16)?),
        [b'\\', b'x', _, _, ..] => (4, number(&rest[2..4], 16)?),
        [b'\\', b'u', _, _, _, _, ..] => (6, number(&rest[2..6], 16)?),
        [b'\\', b'n', ..] => (2, b'\n'),
        [b'\\', b'r', ..] => (2, b'\r'),
        [b'\\', b't', ..] => (2, b'\t'),
        [b'\\', sign @ (b'"' | b'\'' | b'/' | b'\\' | b'_' | b':' | b'='), ..] => (2, *sign),
        [b'\\', b'\r' | b'\n', ..] => {
            let length = 1 + leading(&rest[1..], |byte| byte.is_ascii_whitespace());
            return Some(Escape { length, meaning: None });
        }
        [b'&', b'#', digits @ ..] => {
            let digits = &digits[..memchr(b';', ahead(digits, 0, 8))?];
            let hex = digits.strip_prefix(b"x");
            (digits.len() + 3, hex.map_or_else(|| number(digits, 10), |hex| number(hex, 16))?)
        }
        [b'&', ..] => {
            let (entity, meaning) = ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity))?;
            (entity.len(), *meaning)
        }
        [b'"' | b'\'', ..] if is_token_byte(*bytes[..at].last()?) => {
            return seam(rest).map(|length| Escape { length, meaning: None });
        }
        _ => return None,
    };
    Some(Escape { length, meaning: Some(meaning) })
}

fn number(digits: &[u8], radix: u32) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

/// The length from one literal's closing quote through the next one's opening quote.
fn seam(text: &[u8]) -> Option<usize> {
    let is_glue = |byte: u8| byte.is_ascii_whitespace() || b"+.&|\\".contains(&byte);
    let glue = leading(&text[1..], is_glue);
    match text[1 + glue..] {
        [b'"' | b'\'', next, ..] if is_token_byte(next) => Some(glue + 2),
        _ => None,
    }
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-./+:@".contains(&byte)
}
