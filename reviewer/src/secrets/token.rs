//! Finds tokens in the known formats.
//!
//! Only stretches that are long enough for a token are searched, for all keywords at once. A
//! pattern is compiled when its keyword first stands before something other than words.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::appearance::reads_as_words;
use super::encoding::runs;
use super::formats::FORMATS;
use super::stand_in::is_placeholder;
use super::{Secret, ahead, behind, compile, leading, trailing};

const SHORTEST_TOKEN: usize = 16;

struct Matcher {
    keywords: AhoCorasick,
    /// For each keyword, its format's index.
    owners: Vec<usize>,
}

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
    let (owners, keywords): (Vec<_>, Vec<&str>) = (FORMATS.iter().enumerate())
        .flat_map(|(index, format)| format.keywords.iter().map(move |&keyword| (index, keyword)))
        .unzip();
    let keywords = AhoCorasick::builder().prefilter(false).build(keywords);
    Matcher { keywords: keywords.expect("the keywords are few and short"), owners }
});

fn pattern(index: usize) -> &'static Regex {
    static PATTERNS: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; _];
    PATTERNS[index].get_or_init(|| compile(FORMATS[index].pattern))
}

pub(super) fn find(bytes: &[u8]) -> Vec<Secret> {
    let mut found = Vec::new();
    for stretch in runs(bytes, SHORTEST_TOKEN, is_unbroken) {
        let mut formats: Vec<usize> = Vec::new();
        let text = &bytes[stretch.clone()];
        for hit in MATCHER.keywords.find_overlapping_iter(text) {
            let index = MATCHER.owners[hit.pattern()];
            if !formats.contains(&index) && is_promising(text, hit.range()) {
                formats.push(index);
            }
        }
        formats.sort_unstable();
        found.extend(formats.into_iter().flat_map(|index| tokens(bytes, stretch.clone(), index)));
    }
    found
}

/// Whether a byte can be part of what a format's pattern matches.
fn is_unbroken(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || matches!(byte, b'_' | b'+'..=b'/' | b':' | b'=' | b'~' | b'!' | b'@' | b'$' | b'%')
}

/// Whether a token's body could follow the keyword or, in a few formats, lead up to it.
fn is_promising(text: &[u8], keyword: Range<usize>) -> bool {
    let (before, after) = (behind(text, keyword.start, 32), ahead(text, keyword.end, 64));
    let is_body = |side: &[u8], length| side.len() >= length && !reads_as_words(side);
    is_body(after, 12) || is_body(before, 32)
}

fn tokens(bytes: &[u8], stretch: Range<usize>, index: usize) -> impl Iterator<Item = Secret> {
    let (format, offset) = (&FORMATS[index], stretch.start);
    pattern(index).captures_iter(&bytes[stretch]).filter_map(move |captures| {
        let whole = captures.get_match();
        let token = captures.get(1).unwrap_or(whole);
        let range = offset + token.start()..offset + token.end();
        if !stands_alone(bytes, offset + whole.start()..range.end) {
            return None;
        }
        let secret = Secret::new(format.name, format.certainty, bytes, range);
        let prefix = format.keywords.iter().find(|&keyword| secret.value.starts_with(keyword));
        let body = &token.as_bytes()[prefix.map_or(0, |prefix| prefix.len())..];
        let ends_name = prefix.is_some_and(|it| continues_name(&bytes[..secret.range.start], it));
        (!ends_name && !reads_as_words(body) && !is_placeholder(&secret.value)).then_some(secret)
    })
}

/// Whether a short prefix is only a word in a longer name, as in `cache-key-` and a hash.
fn continues_name(before: &[u8], prefix: &str) -> bool {
    prefix.len() <= 4 && prefix.ends_with('-') && matches!(before, [.., b'a'..=b'z', b'-' | b'.'])
}

/// The start of a token that every token of its kind shares.
pub(super) fn public_prefix(token: &str) -> Option<&'static str> {
    FORMATS.iter().enumerate().find_map(|(index, format)| {
        let prefix = format.keywords.iter().find(|&keyword| token.starts_with(keyword))?;
        // A password can begin like a token by chance.
        pattern(index).is_match(token.as_bytes()).then_some(*prefix)
    })
}

/// Whether a match is a whole word, and not a chance run inside a hash or a base64 text.
fn stands_alone(bytes: &[u8], range: Range<usize>) -> bool {
    let (before, after) = (behind(bytes, range.start, 64), ahead(bytes, range.end, 64));
    // An escape such as `\n` or `%3D`, and a colour code, end in a letter or a digit.
    let follows_escape =
        matches!(before, [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b';', b'0'..=b'9', b'm']);
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let is_inside_base64 = bytes[range].iter().all(|&byte| is_base64(byte))
        && trailing(before, is_base64) + leading(after, is_base64) >= 40
        && !reads_as_words(&[before, after].concat());
    (follows_escape || is_edge(before.iter().rev())) && is_edge(after.iter()) && !is_inside_base64
}

/// Whether a word ends where these bytes begin. In binary data, chance may add a few letters.
fn is_edge<'a>(outwards: impl Iterator<Item = &'a u8>) -> bool {
    let mut outwards = outwards.peekable();
    outwards.peek().is_none_or(|byte| !byte.is_ascii_alphanumeric())
        || (outwards.take(4).find(|byte| !byte.is_ascii_alphanumeric()))
            .is_some_and(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace())
}
