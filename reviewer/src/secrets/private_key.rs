//! Finds armoured private keys (PEM, OpenSSH, PGP), also inside string literals and JSON.

use std::ops::Range;

use memchr::memmem;

use super::{Certainty, Secret, looks_generated};

const DASHES: &[u8] = b"-----";
const HEADER_ENDS: [&[u8]; 2] = [b"PRIVATE KEY-----", b"PRIVATE KEY BLOCK-----"];
/// Room for lines such as `Proc-Type` and `Comment` between the header and the key.
const LONGEST_PREAMBLE: usize = 400;
/// Room for quotes, concatenation and indentation between two lines of the key.
const LONGEST_GAP: usize = 100;
/// Every line of a key but its last is longer than this, and hardly any word is.
const SHORTEST_LINE: usize = 40;

pub(super) fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    memmem::find_iter(bytes, b"PRIVATE KEY").filter_map(|at| {
        let header = HEADER_ENDS.iter().find(|header| bytes[at..].starts_with(header))?;
        let label = &bytes[at.saturating_sub(30)..at];
        let label = &label[memmem::rfind(label, DASHES)? + DASHES.len()..];
        label.starts_with(b"BEGIN").then(|| key_at(bytes, at + header.len()))?
    })
}

/// The key whose body begins at `start`. A header that no key follows is only talk about keys.
fn key_at(bytes: &[u8], start: usize) -> Option<Secret> {
    let end = memmem::find(&bytes[start..], DASHES).map_or(bytes.len(), |length| start + length);
    let is_line =
        |run: &Range<usize>| run.len() >= SHORTEST_LINE && looks_generated(&bytes[run.clone()]);

    let mut runs = base64_runs(bytes, start..end);
    let mut range =
        runs.by_ref().take_while(|run| run.start < start + LONGEST_PREAMBLE).find(is_line)?;
    let mut value = String::from_utf8_lossy(&bytes[range.clone()]).into_owned();
    let mut last_line_end = range.end;
    for run in runs {
        if run.start > last_line_end + LONGEST_GAP {
            break;
        }
        if is_line(&run) {
            value.push_str(&String::from_utf8_lossy(&bytes[run.clone()]));
            last_line_end = run.end;
        }
        range.end = run.end;
    }
    if bytes[end..].starts_with(b"-----END") {
        // However oddly it is wrapped, all of it up to the footer is the key.
        range.end = base64_runs(bytes, range.end..end).last().map_or(range.end, |run| run.end);
    }
    Some(Secret { kind: "private key", certainty: Certainty::Known, range, value })
}

/// The unbroken stretches of base64 in a range. The letter of an escape such as `\n` is a break.
fn base64_runs(bytes: &[u8], mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_base64 = |&at: &usize| {
        let is_escape = matches!(bytes[..=at], [.., b'\\', b'n' | b'r' | b't']);
        !is_escape && (bytes[at].is_ascii_alphanumeric() || b"+/=".contains(&bytes[at]))
    };
    std::iter::from_fn(move || {
        let start = rest.find(is_base64)?;
        Some(start..rest.find(|at| !is_base64(at)).unwrap_or(rest.end))
    })
    // A plus on its own joins two string literals.
    .filter(|run| bytes[run.clone()] != *b"+")
}
