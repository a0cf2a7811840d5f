//! Recognises credentials in text and in raw bytes, and masks them.
//!
//! The secret rule and the masks share [`find`], so whatever is reported is also hidden.

mod formats;
mod private_key;
#[cfg(test)]
mod tests;
mod token;
mod url_password;

use std::borrow::Cow;
use std::ops::Range;

/// How many bytes around an edit, beyond their lines, decide whether it makes a secret.
pub(crate) const REACH: usize = 640;

/// Where the secrets in a text are: sorted, disjoint and on character boundaries.
pub fn locate(text: &str) -> Vec<Range<usize>> {
    let ranges = find(text.as_bytes()).into_iter().map(|secret| secret.range);
    ranges.map(|r| text.floor_char_boundary(r.start)..text.ceil_char_boundary(r.end)).collect()
}

/// The text with each secret abbreviated.
pub fn mask(text: &str) -> Cow<'_, str> {
    let ranges = locate(text);
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        masked.push_str(&text[copied..range.start]);
        copied = range.end;
        masked.push_str(&abbreviate(&text[range]));
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

/// A token's public prefix and its last four characters, as in `ghp_…sNRP`.
///
/// Nothing shows of a short secret, or of one without such a prefix: a password or a piece of a
/// key has no characters to spare.
pub fn abbreviate(secret: &str) -> String {
    const SHOWN: usize = 4;
    const LEAST_HIDDEN: usize = 12;
    match token::public_prefix(secret) {
        Some(prefix)
            if secret.is_ascii() && secret.len() >= prefix.len() + LEAST_HIDDEN + SHOWN =>
        {
            format!("{prefix}…{}", &secret[secret.len() - SHOWN..])
        }
        _ => "…".to_owned(),
    }
}

/// One credential. It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone)]
pub(crate) struct Secret {
    /// What it is, such as "GitHub token".
    pub(crate) kind: &'static str,
    pub(crate) certainty: Certainty,
    pub(crate) range: Range<usize>,
    /// The same for one credential however it is encoded, quoted or wrapped.
    pub(crate) value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Certainty {
    /// It may just as well be made up, or meant to be public.
    Guess,
    Known,
}

/// The secrets in any bytes, sorted and disjoint.
pub(crate) fn find(bytes: &[u8]) -> Vec<Secret> {
    let mut found = find_plain(bytes);
    if memchr::memchr(0, bytes).is_some() {
        found.extend(find_wide(bytes));
    }
    // Where two overlap the first names them, so a token that serves as a password stays a token.
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, kept| {
        let overlaps = later.range.start < kept.range.end;
        if overlaps {
            let range = kept.range.start..kept.range.end.max(later.range.end);
            if later.certainty > kept.certainty {
                std::mem::swap(kept, later);
            }
            kept.range = range;
        }
        overlaps
    });
    found
}

fn find_plain(bytes: &[u8]) -> Vec<Secret> {
    let mut found = token::find(bytes);
    found.extend(private_key::find(bytes));
    found.extend(url_password::find(bytes));
    found
}

/// Reads UTF-16 wherever it stands, in either byte order, by dropping each lone NUL.
fn find_wide(bytes: &[u8]) -> Vec<Secret> {
    let kept = || {
        (0..bytes.len()).filter(|&at| bytes[at] != 0 || bytes.get(at + 1).is_some_and(|&b| b == 0))
    };
    let narrow: Vec<u8> = kept().map(|at| bytes[at]).collect();
    let mut found = find_plain(&narrow);
    if !found.is_empty() {
        let origins: Vec<usize> = kept().collect();
        for Secret { range, .. } in &mut found {
            *range = origins[range.start]..origins[range.end - 1] + 1;
        }
    }
    found
}

/// Whether a value stands in for a secret, as documentation and templates have them.
fn is_placeholder(value: &str) -> bool {
    // Each is long enough not to turn up by chance in a random token.
    const WORDS: &[&str] = &[
        "changeme",
        "example",
        "placeholder",
        "redacted",
        "replace",
        "xxxxxx",
        "your-",
        "your_",
        "yourkey",
        "yourtoken",
        "00000000000",
        "******",
    ];
    let lower = value.to_ascii_lowercase();
    let tail = &value.as_bytes()[value.len().saturating_sub(12)..];
    WORDS.iter().any(|word| lower.contains(word)) || tail.iter().all(|byte| *byte == tail[0])
}

/// Whether letters mix with digits, or the cases with each other, as in anything generated.
fn looks_generated(value: &[u8]) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    classes.into_iter().filter(|&class| value.iter().any(class)).count() >= 2
}
