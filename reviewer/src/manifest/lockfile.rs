//! Finds the places that a lockfile downloads from.
//!
//! Lockfiles are long and all their formats put a URL after a key, so they are searched and not
//! parsed.

use std::collections::HashSet;

use memchr::memmem;

use super::{Facts, Kind, without_credentials};
use crate::structured::LineIndex;

/// Bounds the search for a URL's key and its end, so that a huge line stays cheap.
const REACH: usize = 400;

/// Adds each distinct place among the URLs that follow one of the `keys`.
pub(super) fn read(text: &str, keys: &[&str], kind: Kind, facts: &mut Facts) {
    // JSON may spell a URL with escapes.
    let unescaped = text.contains('\\').then(|| unescape(text));
    let text = unescaped.as_deref().unwrap_or(text);

    let (lines, mut seen) = (LineIndex::of(text), HashSet::new());
    for at in memmem::find_iter(text.as_bytes(), "://") {
        let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
        let after = &text[at..text.floor_char_boundary(at + REACH)];
        let lead = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '+');
        let end = after.find(['"', '\'', ' ', ',', '}', '\r', '\n']).unwrap_or(after.len());
        if keys.contains(&key_at_end(lead)) {
            let place = place_of(&text[at - (before.len() - lead.len())..at + end]);
            if seen.insert(place.clone()) {
                facts.registry(kind, &place, lines.line_at(at));
            }
        }
    }
}

/// The last word before a URL. Yarn and Bun put `name@` in between, which counts as the key `@`.
fn key_at_end(lead: &str) -> &str {
    if lead.ends_with('@') {
        return "@";
    }
    let lead = lead.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    &lead[lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..]
}

/// A repository or an index in full, and only the host of a single download.
fn place_of(url: &str) -> String {
    const DOWNLOADS: &[&str] = &[".tgz", ".whl", ".gz", ".zip", ".bz2", ".egg", ".xz"];
    let url = without_credentials(url.split(['?', '#']).next().unwrap_or(url));
    let is_download = url.contains("/-/") || DOWNLOADS.iter().any(|end| url.ends_with(end));
    let parts = if is_download { 3 } else { 5 };
    url.split('/').take(parts).collect::<Vec<_>>().join("/")
}

/// Resolves the escapes that stand for printable ASCII, which leaves the lines as they are.
fn unescape(text: &str) -> String {
    let mut pieces = text.split("\\u00");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match code.filter(u8::is_ascii_graphic) {
            Some(code) => plain.extend(std::iter::once(char::from(code)).chain(piece[2..].chars())),
            None => plain.push_str(piece),
        }
    }
    plain.replace("\\/", "/")
}
