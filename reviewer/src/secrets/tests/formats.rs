//! Holds every entry of the tables to its own pattern, keywords and name.

use std::collections::HashSet;

use super::*;
use crate::secrets::assignment::PROVIDERS;
use crate::secrets::formats::FORMATS;

/// A text that the pattern matches: the first of each choice, and the fewest of each repetition.
fn sample(pattern: &str) -> String {
    let piece = compile(r"(\[(?:\[:\w+:\]|[^\]])+\]|\\.|\(\?:[^)]*\)|.)(\?|\{(\d+)[,\d]*\})?");
    let pieces = piece.captures_iter(pattern.as_bytes()).map(|captures| {
        let text = |group| captures.get(group).map(|it| str::from_utf8(it.as_bytes()).unwrap());
        let count = text(3).map_or(usize::from(text(2).is_none()), |n| n.parse().unwrap());
        (text(1).unwrap(), count)
    });
    let mut text = String::new();
    for (atom, count) in pieces.take_while(|(atom, _)| *atom != "|") {
        if let Some(choices) = atom.strip_prefix("(?:") {
            (0..count).for_each(|_| text += &sample(choices));
        } else if atom.starts_with(['[', '\\']) {
            let class = compile(atom);
            let members: String =
                (b'!'..=b'~').filter(|&b| class.is_match(&[b])).map(char::from).collect();
            text += &random(&members, text.len() + count)[text.len()..];
        } else if !"()".contains(atom) {
            text += &atom.repeat(count);
        }
    }
    text
}

#[test]
fn every_format_finds_a_token_of_its_shape() {
    let missed = FORMATS.iter().map(|format| (format.name, sample(format.pattern))).filter(
        |(name, token)| {
            !find(format!("value: \"{token}\"").as_bytes())
                .iter()
                .any(|secret| secret.kind == *name)
        },
    );
    assert_eq!(missed.collect::<Vec<_>>(), []);
}

#[test]
fn every_provider_is_known_by_name_and_shape() {
    for (kind, word, pattern) in PROVIDERS {
        check(&format!("{}_TOKEN={}", word.to_uppercase(), sample(pattern)), &[kind]);
    }
}

#[test]
fn there_are_as_many_providers_as_the_manual_says() {
    let names = FORMATS.iter().map(|format| format.name).chain(PROVIDERS.iter().map(|p| p.0));
    let providers: HashSet<_> = names.filter_map(|name| name.split(' ').next()).collect();
    // A few first words, such as "JSON" and "Amazon", add no provider.
    assert!(providers.len() > 150, "{}", providers.len());
}

#[test]
fn a_web_token_is_a_guess_unless_it_is_a_tutorials() {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
    let token = |subject: &str| {
        let parts =
            [r#"{"alg":"HS256"}"#, &format!(r#"{{"sub":"{subject}"}}"#), &random(ALPHANUMERIC, 32)];
        format!("token = '{}'", parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join("."))
    };
    check(&token("ada@acme.io"), &["JSON Web Token"]);
    check(&token("1234567890"), &[]);
}
