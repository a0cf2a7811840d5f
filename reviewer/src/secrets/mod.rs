//! Recognises credentials in text and in raw bytes, and masks them.
//!
//! Each detector reads plain text, and [`encoding`] shows it whatever else can be decoded. The
//! secret rule and the masks share the detectors, so whatever is reported is also hidden.

mod appearance;
mod assignment;
mod encoding;
mod formats;
pub(crate) mod gitleaks;
mod position;
mod private_key;
mod stand_in;
#[cfg(test)]
mod tests;
mod token;
mod url_password;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use holdbay_config::ReviewSettings;
use regex::bytes::{Regex, RegexBuilder};

/// How many bytes around an edit, beyond their lines, decide whether it makes a secret.
pub(crate) const REACH: usize = 640;

/// Checks the operator's `gitleaks.toml` files. From then on, what they describe is masked too.
///
/// The error names the file, the rule and the cause.
pub(crate) fn check_settings(settings: &ReviewSettings) -> Result<(), String> {
    gitleaks::load(&settings.gitleaks_files).map(drop)
}

/// Where the secrets in a text are: sorted, disjoint and on character boundaries.
pub fn locate(text: &str) -> Vec<Range<usize>> {
    let mut found = find(text.as_bytes());
    found.extend(gitleaks::find_by_any_rule(text.as_bytes()));
    for Secret { range, .. } in &mut found {
        *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    }
    merge(found).into_iter().map(|secret| secret.range).collect()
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
    pub(crate) kind: Cow<'static, str>,
    pub(crate) certainty: Certainty,
    pub(crate) range: Range<usize>,
    /// The same for one credential however it is encoded, quoted or wrapped.
    pub(crate) value: String,
    /// The paths and commits in which it counts, if an operator's rule found it.
    pub(crate) scope: Option<Arc<gitleaks::Scope>>,
}

impl Secret {
    fn new(kind: &'static str, certainty: Certainty, bytes: &[u8], range: Range<usize>) -> Self {
        let value = String::from_utf8_lossy(&bytes[range.clone()]).into_owned();
        Self { kind: kind.into(), certainty, range, value, scope: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Certainty {
    /// A password that a person thought up, as tests and manuals are full of.
    Faint,
    /// It may just as well be made up, or meant to be public.
    Guess,
    Known,
}

pub(crate) struct Found {
    pub(crate) secrets: Vec<Secret>,
    /// Compressed data was left unread, because it unpacks to too much.
    pub(crate) is_cut_short: bool,
}

/// The secrets that Holdbay itself knows in any bytes, sorted and disjoint.
pub(crate) fn search(bytes: &[u8]) -> Found {
    let found = encoding::search(bytes, &find_plain);
    Found { secrets: merge(found.secrets), ..found }
}

/// For callers that need not account for what was left unread.
pub(crate) fn find(bytes: &[u8]) -> Vec<Secret> {
    search(bytes).secrets
}

fn find_plain(bytes: &[u8]) -> Vec<Secret> {
    let mut found = token::find(bytes);
    found.extend(private_key::find(bytes));
    found.extend(url_password::find(bytes));
    found.extend(assignment::find(bytes));
    found.extend(position::find(bytes));
    found
}

/// Sorts secrets and joins those that overlap. The surest names them, or else the first, so a
/// token that serves as a password stays a token.
fn merge(mut found: Vec<Secret>) -> Vec<Secret> {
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

fn compile(pattern: &str) -> Regex {
    // Unicode classes would take eighty times as long to compile.
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles every pattern")
}

/// How many bytes at the start are of one sort.
fn leading(bytes: &[u8], is_of_sort: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| is_of_sort(byte)).count()
}

/// How many bytes at the end are of one sort.
fn trailing(bytes: &[u8], is_of_sort: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().take_while(|&&byte| is_of_sort(byte)).count()
}

/// At most `length` bytes from `start` on. Looking no further keeps a search linear.
fn ahead(bytes: &[u8], start: usize, length: usize) -> &[u8] {
    &bytes[start..bytes.len().min(start + length)]
}

/// At most `length` bytes that end at `end`.
fn behind(bytes: &[u8], end: usize, length: usize) -> &[u8] {
    &bytes[end.saturating_sub(length)..end]
}
