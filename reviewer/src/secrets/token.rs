//! Finds tokens in the known formats.
//!
//! One pass looks for every format's keywords, and only the formats that it saw are compiled.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use super::formats::FORMATS;
use super::{Certainty, Secret, is_placeholder};

struct Matcher {
    keywords: AhoCorasick,
    /// For each keyword, its format's index.
    owners: Vec<usize>,
    patterns: Vec<OnceLock<Regex>>,
}

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
    let (owners, keywords): (Vec<_>, Vec<&str>) = (FORMATS.iter().enumerate())
        .flat_map(|(index, format)| format.keywords.iter().map(move |&keyword| (index, keyword)))
        .unzip();
    Matcher {
        keywords: AhoCorasick::new(keywords).expect("the keywords are few and short"),
        owners,
        patterns: FORMATS.iter().map(|_| OnceLock::new()).collect(),
    }
});

pub(super) fn find(bytes: &[u8]) -> Vec<Secret> {
    let hits = MATCHER.keywords.find_overlapping_iter(bytes);
    let seen: BTreeSet<usize> = hits.map(|hit| MATCHER.owners[hit.pattern()]).collect();

    let mut found = Vec::new();
    for index in seen {
        let format = &FORMATS[index];
        let pattern = MATCHER.patterns[index].get_or_init(|| compile(format.pattern));
        for captures in pattern.captures_iter(bytes) {
            let token = captures.get(1).unwrap_or_else(|| captures.get_match());
            let value = String::from_utf8_lossy(token.as_bytes()).into_owned();
            let is_bounded = if captures.len() > 1 {
                ends_word(bytes, token.end())
            } else {
                stands_alone(bytes, token.range())
            };
            if is_bounded && !is_placeholder(&value) {
                let kind = format.name;
                let certainty =
                    if is_typed_out(&value) { Certainty::Guess } else { format.certainty };
                found.push(Secret { kind, certainty, range: token.range(), value });
            }
        }
    }
    found
}

/// The start of a token that every token of its kind shares.
pub(super) fn public_prefix(token: &str) -> Option<&'static str> {
    let mut keywords = FORMATS.iter().flat_map(|format| format.keywords).copied();
    keywords.find(|keyword| token.starts_with(keyword))
}

pub(super) fn compile(pattern: &str) -> Regex {
    // Unicode classes would take eighty times as long to compile.
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles every pattern")
}

/// Whether a match is a whole word, and not a chance run inside a hash or a base64 text.
fn stands_alone(bytes: &[u8], range: Range<usize>) -> bool {
    let starts_word = match bytes[..range.start] {
        // An escape such as `\n` or `%3D`, and a colour code, end in a letter or a digit.
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b';', b'0'..=b'9', b'm'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    };
    starts_word && ends_word(bytes, range.end)
}

/// Whether a token runs through the alphabet, as one that a person made up for a test does.
fn is_typed_out(token: &str) -> bool {
    let runs = token.as_bytes().chunk_by(|a, b| a.checked_add(1) == Some(*b));
    runs.map(<[u8]>::len).any(|length| length >= 9)
}

fn ends_word(bytes: &[u8], end: usize) -> bool {
    !bytes.get(end).is_some_and(u8::is_ascii_alphanumeric)
}
