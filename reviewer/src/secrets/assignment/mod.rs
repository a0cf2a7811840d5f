//! Finds credentials by the names that they are given, in code, settings, headers and commands.

mod name;
mod providers;
mod syntax;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

pub(super) use name::Role;
#[cfg(test)]
pub(super) use providers::PROVIDERS;

use super::appearance::{is_random, is_slug, sorts_mixed};
use super::encoding::decode_base64;
use super::stand_in::{is_harmless, is_stock_password};
use super::{Certainty, Secret, ahead, behind, leading, trailing};

const LONGEST_NAME: usize = 80;
const SHORTEST_PASSWORD: usize = 8;
const SHORTEST_TOKEN: usize = 16;

static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(name::STEMS);
    finder.expect("the stems are few and short")
});

pub(super) fn find(bytes: &[u8]) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut searched = 0;
    for stem in STEMS.find_iter(bytes) {
        if stem.start() < searched {
            continue;
        }
        let start = name_start(bytes, stem.start());
        searched = stem.end() + leading(&bytes[stem.end()..], is_name_byte);
        if searched - start <= LONGEST_NAME
            && let Some(secret) = assigned_to(bytes, start..searched)
        {
            searched = secret.range.end;
            found.push(secret);
        }
    }
    found
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn name_start(bytes: &[u8], stem: usize) -> usize {
    let before = behind(bytes, stem, LONGEST_NAME);
    // In prose, "API key" is one name.
    stem - if before.ends_with(b"API ") { "API ".len() } else { trailing(before, is_name_byte) }
}

fn assigned_to(bytes: &[u8], name: Range<usize>) -> Option<Secret> {
    if !may_lead_to_value(&bytes[..name.start], ahead(bytes, name.end, LONGEST_NAME)) {
        return None;
    }
    let spelling = str::from_utf8(&bytes[name.clone()]).ok()?;
    let role = Role::of(spelling)?;
    let value = syntax::value_after(bytes, name)?;
    let mut secret = judge(role, bytes, value)?;
    if is_pgp_key_id(spelling, &secret.value) {
        return None;
    }
    if let Some(kind) = providers::recognise(spelling, &secret.value) {
        (secret.kind, secret.certainty) = (kind.into(), Certainty::Known);
    }
    Some(secret)
}

/// Git and build tools call the public identifier of a key their "signing key".
fn is_pgp_key_id(name: &str, value: &str) -> bool {
    matches!(value.len(), 16 | 40)
        && value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
        && name.to_ascii_lowercase().contains("sign")
}

fn may_lead_to_value(before_name: &[u8], after_name: &[u8]) -> bool {
    match (before_name, after_name) {
        // It is only passed or returned.
        (_, [] | [b',' | b';' | b')' | b'}', ..] | [b':', b':', ..] | [b'(', b')', ..])
        // It ends a path in a list of checksums, or lies inside an identifier such as an ARN.
        | ([.., b'/'], [b'"', ..])
        | ([.., b'0'..=b'9', b':'], [b':', ..]) => false,
        (_, [b'\n', next_line @ ..]) => next_line.trim_ascii_start().starts_with(b"value:"),
        _ => true,
    }
}

/// The secret, if the value is fit for the role that its place gives it.
pub(super) fn judge(role: Role, bytes: &[u8], range: Range<usize>) -> Option<Secret> {
    let value = str::from_utf8(&bytes[range.clone()]).ok()?;
    if value.len() < SHORTEST_PASSWORD || is_harmless(value) {
        return None;
    }
    // Base64 makes any text look random, so it is the text that counts.
    let decoded = String::from_utf8(decode_base64(value.as_bytes())).unwrap_or_default();
    let decoded = decoded.trim_end();
    let is_encoded = !decoded.is_empty()
        && value.len().is_multiple_of(4)
        && decoded.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let (role, plain) = match decoded.split_once(':') {
        _ if !is_encoded => (role, value),
        Some((_user, password)) if !decoded.starts_with('{') => (Role::Password, password),
        _ => (role, decoded),
    };
    let certainty = weigh(role, plain).filter(|_| !is_encoded || !is_harmless(plain))?;
    let kind = match role {
        Role::Password => "possible password",
        Role::Secret | Role::Token => "possible key or token",
    };
    Some(Secret::new(kind, certainty, bytes, range))
}

fn weigh(role: Role, value: &str) -> Option<Certainty> {
    let text = value.as_bytes();
    let shortest = if role == Role::Token { SHORTEST_TOKEN } else { SHORTEST_PASSWORD };
    if text.len() < shortest || !text.iter().all(u8::is_ascii_graphic) || is_stock_password(value) {
        return None;
    }
    // A token may have words before its random part, as in `acme_production_…`.
    let last_part = value.rsplit(['_', '-']).next().unwrap_or(value).as_bytes();
    let is_drawn = |text: &[u8]| is_random(text) && (sorts_mixed(text) >= 2 || text.len() >= 20);
    if (is_drawn(text) && !is_slug(text)) || (last_part.len() >= 20 && is_drawn(last_part)) {
        return Some(if text.len() >= 12 { Certainty::Guess } else { Certainty::Faint });
    }
    let meets_policy = sorts_mixed(text) >= 3 && text.iter().any(u8::is_ascii_digit);
    (role != Role::Token && meets_policy && !value.contains(['/', '\\', '(', '[']))
        .then_some(Certainty::Faint)
}
