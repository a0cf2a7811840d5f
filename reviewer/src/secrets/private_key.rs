//! Finds private keys: armoured (PEM, OpenSSH, PGP), also inside string literals and JSON, without
//! their armour, as DER files, and in the formats of PuTTY, JWK and .NET.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memmem;

use super::appearance::{reads_as_words, sorts_mixed};
use super::encoding::decode_base64;
use super::stand_in::is_placeholder;
use super::{Certainty, REACH, Secret, ahead, behind, leading};

const KIND: &str = "private key";
const DASHES: &[u8] = b"----";
/// Lines that may stand between the header and the key, and room for them.
const FIELDS: &[&str] = &["Comment:", "Proc-Type:", "Subject:", "Version:"];
const LONGEST_PREAMBLE: usize = 400;
/// Room for code that adds the first line to the header, as in `pem.append(`.
const MOST_STRAY_WORDS: usize = 3;
/// Room for quotes, concatenation and indentation between two lines of the key.
const LONGEST_GAP: usize = 100;
/// Every line of a key but its last is at least this long, and hardly any word is.
const SHORTEST_LINE: usize = 32;

#[derive(Clone, Copy)]
enum Wrapping {
    Armour,
    Putty,
    /// The private exponent, if one of these words nearby says that it belongs to a key.
    Field(&'static [&'static str]),
    /// Base64 alone. The marker is how the key begins.
    Bare,
}

const MARKERS: &[(&str, Wrapping)] = &[
    ("PRIVATE KEY", Wrapping::Armour),
    ("Static key V1", Wrapping::Armour),
    ("Private-Lines:", Wrapping::Putty),
    ("\"d\"", Wrapping::Field(&["kty", "crv", "AQAB", "\"dp\""])),
    ("<D>", Wrapping::Field(&["Q>", "Modulus>"])),
    ("MII", Wrapping::Bare),
    ("MIG", Wrapping::Bare),
    ("MHcCAQEE", Wrapping::Bare),
    ("MHQCAQEE", Wrapping::Bare),
    ("MC4CAQAw", Wrapping::Bare),
    ("b3BlbnNzaC1rZXktdjE", Wrapping::Bare),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(MARKERS.iter().map(|marker| marker.0)).expect("the markers are few and short")
});

pub(super) fn find(bytes: &[u8]) -> Vec<Secret> {
    if der_key_length(bytes) == Some(bytes.len()) {
        return vec![key(0..bytes.len(), hex::encode(bytes))];
    }
    let mut found = Vec::new();
    let mut searched = 0;
    for hit in FINDER.find_iter(bytes) {
        if hit.start() < searched {
            continue;
        }
        let key = match MARKERS[hit.pattern().as_usize()].1 {
            Wrapping::Armour => header_end(bytes, hit.range()).and_then(|end| body(bytes, end)),
            Wrapping::Putty => body(bytes, hit.end()),
            Wrapping::Field(words) => field(bytes, hit.end(), words),
            Wrapping::Bare if opens_key(bytes, hit.start()) => body(bytes, hit.start()),
            Wrapping::Bare => None,
        };
        if let Some(key) = key {
            searched = key.range.end;
            found.extend((!is_abridged(bytes, &key) && !is_placeholder(&key.value)).then_some(key));
        }
    }
    found
}

fn key(range: Range<usize>, value: String) -> Secret {
    Secret { kind: KIND.into(), certainty: Certainty::Known, range, value, scope: None }
}

/// Where the line `-----BEGIN … PRIVATE KEY-----` around this label ends.
fn header_end(bytes: &[u8], label: Range<usize>) -> Option<usize> {
    let before = behind(bytes, label.start, 40);
    let opening = &before[memmem::rfind(before, DASHES)? + DASHES.len()..];
    let dashes = label.end + memmem::find(ahead(bytes, label.end, 12), DASHES)?;
    let end = dashes + leading(ahead(bytes, dashes, 5), |byte| byte == b'-');
    opening.trim_ascii_start().starts_with(b"BEGIN").then_some(end)
}

/// The key that begins at or soon after `start`. A header that no key follows is only talk.
fn body(bytes: &[u8], start: usize) -> Option<Secret> {
    let is_line = |run: &Range<usize>| {
        let run = &bytes[run.clone()];
        // The salt in `DEK-Info` is 32 digits of hex in capitals.
        let is_salt = run.len() == 32 && !run.iter().any(u8::is_ascii_lowercase);
        run.len() >= SHORTEST_LINE && !is_salt && sorts_mixed(run) >= 2 && !reads_as_words(run)
    };
    let (mut range, mut value) = (None::<Range<usize>>, String::new());
    let preamble = ahead(bytes, start, LONGEST_PREAMBLE);
    let has_fields = FIELDS.iter().any(|field| memmem::find(preamble, field.as_bytes()).is_some());
    let (mut at, mut limit, mut words) = (start, start + LONGEST_PREAMBLE, 0);
    while let Some(run) = next_run(bytes, at, limit) {
        at = run.end;
        if is_line(&run) {
            value.push_str(&String::from_utf8_lossy(&bytes[run.clone()]));
            limit = run.end + LONGEST_GAP;
            range.get_or_insert(run.clone());
        }
        match &mut range {
            Some(range) => range.end = run.end,
            None if words < MOST_STRAY_WORDS || has_fields => words += 1,
            None => return None,
        }
    }
    Some(key(range?, value))
}

/// The next stretch of base64 that begins before `limit` and before any footer.
fn next_run(bytes: &[u8], from: usize, limit: usize) -> Option<Range<usize>> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let mut at = from;
    while at < limit {
        at += match bytes.get(at..)? {
            [] | [b'-', b'-', b'-', b'-', ..] => return None,
            [b'\\', b'n' | b'r' | b't', ..] => 2,
            // A plus on its own joins two string literals.
            [b'+', next, ..] if !is_base64(*next) => 1,
            rest @ [first, ..] if is_base64(*first) => {
                return Some(at..at + leading(rest, is_base64));
            }
            _ => 1,
        };
    }
    None
}

/// Whether a manual shows only the first line or two, and dots for the rest.
fn is_abridged(bytes: &[u8], key: &Secret) -> bool {
    let shown = ahead(bytes, key.range.start, key.range.len() + 16);
    let is_whole = der_key_length(&decode_base64(key.value.as_bytes()))
        .is_some_and(|length| length <= key.value.len());
    key.value.len() <= 160
        && !is_whole
        && ["...", "…"].iter().any(|dots| memmem::find(shown, dots.as_bytes()).is_some())
}

/// Whether base64 with no header begins as a private key does, and as no certificate does.
fn opens_key(bytes: &[u8], at: usize) -> bool {
    let decoded = decode_base64(ahead(bytes, at, 20));
    decoded.starts_with(b"openssh-key-v1") || der_key_length(&decoded).is_some()
}

/// The length that a key in PKCS #1, #8, #12 or SEC 1 declares: a sequence that opens with a
/// version number, where a certificate or a public key opens with another sequence.
fn der_key_length(der: &[u8]) -> Option<usize> {
    let (length, content) = match *der {
        [0x30, 0x82, high, low, ..] => (usize::from(u16::from_be_bytes([high, low])), 4),
        [0x30, 0x81, length, ..] => (usize::from(length), 3),
        [0x30, length @ 0x2e..=0x7f, ..] => (usize::from(length), 2),
        _ => return None,
    };
    let is_key = matches!(
        der[content..],
        [2, 1, 0, 0x02, 0x41 | 0x81 | 0x82, ..]
            | [2, 1, 0, 0x30, _, 0x06, ..]
            | [2, 1, 1, 0x04, ..]
            | [2, 1, 3, 0x30, 0x82, ..]
    );
    is_key.then_some(content + length)
}

fn field(bytes: &[u8], after_name: usize, words: &[&str]) -> Option<Secret> {
    const LONGEST_NUMBER: usize = 4096;
    let start = after_name + leading(ahead(bytes, after_name, 8), |byte| b": \"".contains(&byte));
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte);
    let number = start..start + leading(ahead(bytes, start, LONGEST_NUMBER), is_digit);
    let sides = [behind(bytes, number.start, REACH), ahead(bytes, number.end, REACH)];
    let is_near = |word: &&str| sides.iter().any(|it| memmem::find(it, word.as_bytes()).is_some());
    (number.len() >= 43 && !reads_as_words(&bytes[number.clone()]) && words.iter().any(is_near))
        .then(|| Secret::new(KIND, Certainty::Known, bytes, number))
}
