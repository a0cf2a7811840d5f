//! Finds the password in `scheme://user:password@host`.

use memchr::memmem;

use super::{Certainty, Secret, is_placeholder, looks_generated};

/// What examples and tests use for a password, once digits and punctuation are taken out.
const STAND_INS: &[&str] = &[
    "abc",
    "admin",
    "bar",
    "baz",
    "dev",
    "foo",
    "guest",
    "hunter",
    "mysql",
    "postgres",
    "pw",
    "pwd",
    "qux",
    "redis",
    "root",
    "user",
    "xxx",
    "xoauthbasic",
];
const STAND_IN_PARTS: &[&str] = &["dummy", "fake", "key", "pass", "secret", "ssw", "test", "token"];
const LONGEST_AUTHORITY: usize = 1024;

pub(super) fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    memmem::find_iter(bytes, b"://").filter_map(|at| password_at(bytes, at + 3))
}

fn password_at(bytes: &[u8], start: usize) -> Option<Secret> {
    let is_inside = |byte: &&u8| byte.is_ascii_graphic() && !b"/?\"'`\\,".contains(byte);
    let length = bytes[start..].iter().take(LONGEST_AUTHORITY).take_while(is_inside).count();
    let (credentials, host) =
        str::from_utf8(&bytes[start..start + length]).ok()?.rsplit_once('@')?;
    let (user, password) = credentials.split_once(':')?;
    if host.is_empty() || password == user || is_stand_in(password) {
        return None;
    }
    let is_strong = password.len() >= 12 && looks_generated(password.as_bytes());
    let start = start + user.len() + 1;
    Some(Secret {
        kind: "password in a URL",
        certainty: if is_strong && is_remote(host) { Certainty::Known } else { Certainty::Guess },
        range: start..start + password.len(),
        value: password.to_owned(),
    })
}

fn is_stand_in(password: &str) -> bool {
    let is_template = password.starts_with(['$', '%', '[', ':'])
        || password.contains(['{', '<', '('])
        || password.contains("...")
        || password.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let letters = password.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
    password.len() < 6
        || is_template
        || is_placeholder(password)
        || "1234567890".starts_with(password)
        || STAND_INS.contains(&letters.as_str())
        || (letters.len() < 20 && STAND_IN_PARTS.iter().any(|part| letters.contains(part)))
}

/// Whether the host could be a real service, and not this machine or a name kept for examples.
fn is_remote(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or(host);
    let is_reserved = |label| matches!(label, "example" | "invalid" | "localhost" | "test");
    name.contains('.') && !name.starts_with("127.") && !name.split('.').any(is_reserved)
}
