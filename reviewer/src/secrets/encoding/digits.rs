//! Decodes base64, in both alphabets, and hex.
//!
//! A run may begin with letters that are not part of the encoding, so every alignment is tried,
//! and only what comes out as text, or as compressed data, is passed on.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Detector, SHORTEST_TEXT, Secret, compressed, runs, traced};
use crate::secrets::{leading, trailing};

const SHORTEST_RUN: usize = 24;
/// A few long lines in a row may just as well be separate values.
const MOST_SEPARATE_LINES: usize = 8;

struct Radix {
    bits_per_digit: usize,
    /// After this many digits, a byte begins with a digit again.
    alignments: usize,
    decode: fn(&[u8]) -> Vec<u8>,
}

const BASE64: Radix = Radix { bits_per_digit: 6, alignments: 4, decode: decode_base64 };
const HEX: Radix = Radix { bits_per_digit: 4, alignments: 2, decode: decode_hex };

pub(super) fn search(bytes: &[u8], detect: Detector<'_>) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut searched = 0;
    for run in runs(bytes, SHORTEST_RUN, is_digit) {
        if run.start < searched {
            continue;
        }
        let lines: Vec<_> =
            std::iter::successors(Some(run), |line| next_line(bytes, line)).collect();
        found.extend(search_lines(bytes, &lines, detect));
        if (2..=MOST_SEPARATE_LINES).contains(&lines.len()) {
            found.extend(lines.chunks(1).flat_map(|line| search_lines(bytes, line, detect)));
        }
        searched = lines.last().map_or(searched, |line| line.end);
    }
    found
}

/// The line that carries on a wrapped text: it follows a long one, and holds nothing else.
fn next_line(bytes: &[u8], line: &Range<usize>) -> Option<Range<usize>> {
    let rest = &bytes[line.end..];
    if line.len() < SHORTEST_RUN || !matches!(rest, [b'\n', ..] | [b'\r', b'\n', ..]) {
        return None;
    }
    let start = line.end + leading(rest, |byte| byte.is_ascii_whitespace());
    let end = start + leading(&bytes[start..], is_digit);
    let after = bytes.get(end + leading(&bytes[end..], |byte| byte == b'='));
    (start < end && after.is_none_or(|byte| b"\r\n\"'`<".contains(byte))).then_some(start..end)
}

fn search_lines(bytes: &[u8], lines: &[Range<usize>], detect: Detector<'_>) -> Vec<Secret> {
    let (mut digits, mut line_starts) = (Vec::new(), Vec::new());
    for line in lines {
        line_starts.push(digits.len());
        digits.extend_from_slice(&bytes[line.clone()]);
    }
    let origin = |digit: usize| {
        let line = line_starts.partition_point(|&start| start <= digit) - 1;
        lines[line].start + digit - line_starts[line]
    };
    let radix = if digits.iter().all(u8::is_ascii_hexdigit) { HEX } else { BASE64 };

    let mut found = Vec::new();
    for skipped in 0..radix.alignments.min(digits.len()) {
        let decoded = (radix.decode)(&digits[skipped..]);
        let texts = if compressed::has_header(&decoded) {
            Vec::from_iter(Some(0..decoded.len()))
        } else {
            runs(&decoded, SHORTEST_TEXT, is_text).collect()
        };
        for text in texts {
            // The bytes on either side tell a detector that the text lies in binary data.
            let text = text.start.saturating_sub(1)..decoded.len().min(text.end + 1);
            let bit = |at: usize| (text.start + at) * 8;
            found.extend(traced(detect(&decoded[text.clone()]), |range| {
                let first = skipped + bit(range.start) / radix.bits_per_digit;
                let last = skipped + (bit(range.end) - 1) / radix.bits_per_digit;
                origin(first)..origin(last) + 1
            }));
        }
    }
    found
}

/// Decodes digits of either alphabet, with or without padding. Anything else gives no bytes.
pub(in crate::secrets) fn decode_base64(digits: &[u8]) -> Vec<u8> {
    let standard = |&digit: &u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    let unpadded = &digits[..digits.len() - trailing(digits, |byte| byte == b'=')];
    let mut digits: Vec<u8> = unpadded.iter().map(standard).collect();
    digits.resize(unpadded.len().next_multiple_of(4), b'A');
    let mut decoded = STANDARD.decode(digits).unwrap_or_default();
    decoded.truncate(unpadded.len() * 3 / 4);
    decoded
}

fn decode_hex(digits: &[u8]) -> Vec<u8> {
    hex::decode(&digits[..digits.len() / 2 * 2]).unwrap_or_default()
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

/// NUL counts, for the sake of UTF-16.
fn is_text(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0)
}
