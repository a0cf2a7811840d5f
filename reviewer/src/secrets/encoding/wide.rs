//! Reads ASCII that is stored as UTF-16 or UTF-32, in either byte order, wherever it stands.

use super::{Detector, SHORTEST_TEXT, Secret, traced};

pub(super) fn search(bytes: &[u8], detect: Detector<'_>) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut from = 1;
    while let Some(nul) = bytes.get(from..).and_then(|rest| memchr::memchr(0, rest)) {
        let first = from + nul - 1;
        let width = if bytes[first + 1..].starts_with(&[0; 3]) { 4 } else { 2 };
        let is_character =
            |unit: &&[u8]| is_text(unit[0]) && unit[1..].iter().all(|&byte| byte == 0);
        let count = bytes[first..].chunks_exact(width).take_while(is_character).count();
        let end = first + count * width;
        from = (end + 1).max(first + 2);
        if count < SHORTEST_TEXT {
            continue;
        }
        // Narrow text next to it lends a false character to either end. In big-endian order the
        // true last character has no NUL after it.
        let is_letter = |at: Option<usize>| bytes.get(at?).filter(|b| b.is_ascii_alphanumeric());
        let start = if is_letter(first.checked_sub(1)).is_some() { first + width } else { first };
        let read_to = |end: usize| {
            detect(&bytes[start..end].iter().step_by(width).copied().collect::<Vec<_>>())
        };
        let may_have_last = bytes.get(end).copied().is_some_and(is_text);
        let is_doubtful = may_have_last && is_letter(Some(end + 1)).is_some();
        let mut secrets = read_to(end + usize::from(may_have_last && !is_doubtful));
        if is_doubtful && secrets.is_empty() {
            secrets = read_to(end + 1);
        }
        found.extend(traced(secrets, |range| {
            start + range.start * width..start + (range.end - 1) * width + 1
        }));
    }
    found
}

fn is_text(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}
