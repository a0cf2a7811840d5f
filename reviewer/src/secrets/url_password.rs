//! Finds the password in `scheme://user:password@host`, and in Go's `user:password@tcp(host)`,
//! and the token in `https://token@host/repository.git`.

use std::ops::Range;

use super::appearance::{is_random, reads_as_words, sorts_mixed};
use super::assignment::{Role, judge};
use super::stand_in::{is_harmless, is_stock_password};
use super::{Certainty, Secret, ahead, behind, leading, trailing};

const LONGEST_AUTHORITY: usize = 512;

pub(super) fn find(bytes: &[u8]) -> Vec<Secret> {
    let is_inside = |byte: u8| byte.is_ascii_graphic() && !b"/\"'`\\,".contains(&byte);
    let mut found = Vec::new();
    for at in memchr::memchr_iter(b'@', bytes) {
        let (before, after) = (behind(bytes, at, LONGEST_AUTHORITY), ahead(bytes, at + 1, 256));
        let host =
            &after[..leading(after, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))];
        // The last `@` ends the password, and a host may be a template.
        if matches!(after[host.len()..], [b'@', ..])
            || after.first().is_none_or(|&byte| !is_inside(byte))
        {
            continue;
        }
        let start = at - trailing(before, is_inside);
        if bytes[..start].ends_with(b"://") {
            found.extend(password(bytes, start..at, host).or_else(|| git_token(bytes, start..at)));
        } else if let Some(start) = start_before_slashes(bytes, at) {
            // Such a URL is malformed, and could be a path with an `@` in it.
            let guess =
                password(bytes, start..at, host).filter(|it| it.certainty == Certainty::Known);
            found.extend(guess.map(|it| Secret { certainty: Certainty::Guess, ..it }));
        } else if let Some(address) = after.strip_prefix(b"tcp(") {
            let host = &address[..leading(address, |byte| !b":)".contains(&byte))];
            found.extend(password(bytes, start..at, host));
        }
    }
    found
}

/// Where the credentials begin, if a password in base64 was pasted in with its slashes.
fn start_before_slashes(bytes: &[u8], at: usize) -> Option<usize> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let start = at - trailing(behind(bytes, at, LONGEST_AUTHORITY), is_base64);
    let first_part = bytes[start..at].split(|&byte| byte == b'/').next()?;
    let before = bytes[..start].strip_suffix(b":")?;
    let is_user = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let user = before.len() - trailing(behind(before, before.len(), LONGEST_AUTHORITY), is_user);
    let is_port = first_part.iter().all(u8::is_ascii_digit);
    (bytes[..user].ends_with(b"://") && !is_port).then_some(user)
}

/// Forges take a token in place of a user. Elsewhere, as at Sentry, such a key may be public.
fn git_token(bytes: &[u8], user: Range<usize>) -> Option<Secret> {
    let rest = ahead(bytes, user.end, 256);
    let rest =
        &rest[..leading(rest, |byte| byte.is_ascii_alphanumeric() || b"@./_-:".contains(&byte))];
    let is_token = rest.ends_with(b".git") && !bytes[user.clone()].contains(&b':');
    judge(Role::Token, bytes, is_token.then_some(user)?)
}

fn password(bytes: &[u8], credentials: Range<usize>, host: &[u8]) -> Option<Secret> {
    let (user, password) = str::from_utf8(&bytes[credentials.clone()]).ok()?.split_once(':')?;
    // In `https://acme.io:8080?to=ada@acme.io`, the colon leads a port.
    let is_port = password.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['?', '#'])
        && user.contains('.');
    let is_name = reads_as_words(password.as_bytes())
        && password.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    if password.len() < 6
        || password == user
        || is_port
        || is_name
        || is_harmless(password)
        || is_stock_password(password)
        || is_stock_password(&unescaped(password))
    {
        return None;
    }
    let is_drawn = is_random(password.as_bytes()) && sorts_mixed(password.as_bytes()) >= 2;
    let certainty = match (is_drawn, is_remote(host)) {
        (true, true) if password.len() >= 12 => Certainty::Known,
        (true, _) => Certainty::Guess,
        (false, true) => Certainty::Faint,
        (false, false) if sorts_mixed(password.as_bytes()) >= 3 => Certainty::Faint,
        (false, false) => return None,
    };
    let range = credentials.end - password.len()..credentials.end;
    Some(Secret::new("password in a URL", certainty, bytes, range))
}

/// The password without its percent escapes, whose digits would make a word look random.
fn unescaped(password: &str) -> String {
    let mut parts = password.split('%');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match byte {
            Some(byte) => format!("{text}{}{}", char::from(byte), &part[2..]),
            None => text + part,
        }
    })
}

/// Whether the host could be a real service, and not this machine or a name kept for examples.
fn is_remote(host: &[u8]) -> bool {
    let is_reserved =
        |label: &[u8]| matches!(label, b"example" | b"invalid" | b"localhost" | b"test");
    host.contains(&b'.')
        && !host.starts_with(b"127.")
        && host != b"0.0.0.0"
        && !host.split(|&byte| byte == b'.').any(is_reserved)
}
