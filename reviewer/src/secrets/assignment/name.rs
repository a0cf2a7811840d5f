//! Reads a name for what it says about its value.

use std::ops::Range;

use super::providers;

/// Every telling name holds one of these, in any case.
pub(super) const STEMS: &[&str] =
    &["pass", "pwd", "_pw", "_pat", "secret", "token", "key", "auth", "cred", "bearer"];

/// Words that may follow the telling one without changing its sense.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "b", "base", "data", "default", "dev", "encoded", "header", "hex", "live", "new", "old", "plain",
    "prod", "production", "raw", "staging", "str", "string", "v", "val", "value",
];

/// With any of these in its name, a value is public, derived, made up or of no use to a thief.
#[rustfmt::skip]
const DISCLAIMERS: &[&str] = &[
    "anon", "digest", "dummy", "encrypted", "example", "expected", "fake", "hashed", "invalid",
    "mock", "pub", "public", "publishable", "sample", "wrong",
];

/// Right before "key" or "token", these make it no credential.
#[rustfmt::skip]
const HARMLESS_KINDS: &[&str] = &[
    "authenticity", "cache", "cancellation", "continuation", "csrf", "cursor", "foreign", "gpg",
    "hash", "host", "idempotency", "next", "object", "page", "pagination", "partition", "primary",
    "project", "row", "site", "sort", "storage", "sync", "verification", "xsrf",
];

/// After the telling words, these make the value a fact about a credential.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "alphabet", "arn", "characters", "chars", "charset", "checksum", "field", "file", "fingerprint",
    "format", "guid", "hash", "id", "identifier", "ids", "iv", "key", "label", "md", "name", "nonce",
    "path", "pattern", "prefix", "re", "ref", "regex", "regexp", "salt", "sha", "sid", "type", "uri",
    "url", "uuid", "version",
];

/// What makes a "key" a credential, and not a key into a table.
#[rustfmt::skip]
const KEY_KINDS: &[&str] = &[
    "access", "account", "admin", "aes", "api", "app", "application", "auth", "client", "consumer",
    "crypto", "deploy", "encryption", "hmac", "jwt", "licence", "license", "master", "preshared",
    "priv", "private", "role", "secret", "security", "server", "service", "session", "shared",
    "signing", "subscription", "webhook", "write",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::secrets) enum Role {
    Password,
    /// Either of the others.
    Secret,
    /// Always drawn at random.
    Token,
}

impl Role {
    pub(super) fn of(name: &str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let mut words: Vec<&str> = words(name).map(|word| &lower[word]).collect();
        // In `page.auth.token`, only the last part describes the value.
        let own_part = lower.rsplit('.').next().unwrap_or(&lower);
        if words.iter().any(|word| DISCLAIMERS.contains(word) && own_part.contains(word)) {
            return None;
        }
        while words.pop_if(|word| QUALIFIERS.contains(word)).is_some() {}
        let is_constant = !name.bytes().any(|byte| byte.is_ascii_lowercase());
        match *words.as_slice() {
            [.., "pass" | "pwd" | "pw"] => Some(Self::Password),
            [
                ..,
                "auth" | "authorization" | "bearer" | "credential" | "credentials" | "creds"
                | "pat",
            ] => Some(Self::Token),
            [.., "secret", "key"] => Some(Self::Secret),
            [.., kind, "key" | "token"] if HARMLESS_KINDS.contains(&kind) => None,
            [.., kind, "key"]
                if is_constant || KEY_KINDS.contains(&kind) || providers::is_named(kind) =>
            {
                Some(Self::Token)
            }
            // As in `API_KEY_BILLING`, where the owner comes last.
            [.., "api" | "secret", "key", owner]
            | [.., "access" | "api" | "auth", "token", owner]
            | [.., "password", owner]
                if !name.contains('.') && !ATTRIBUTES.contains(&owner) =>
            {
                Self::of_compound(owner).or(Some(Self::Token))
            }
            [.., last] => Self::of_compound(last),
            [] => None,
        }
    }

    /// For a word that may be several run together, such as `PGPASSWORD` or `apikey`.
    fn of_compound(word: &str) -> Option<Self> {
        if ["password", "passwd", "passphrase", "storepass", "keypass", "requirepass", "sshpass"]
            .iter()
            .any(|end| word.ends_with(end))
        {
            Some(Self::Password)
        } else if word.ends_with("secret") {
            Some(Self::Secret)
        } else {
            let is_key = word.strip_suffix("key").is_some_and(|kind| KEY_KINDS.contains(&kind));
            (is_key || word.ends_with("token")).then_some(Self::Token)
        }
    }
}

/// Where the words of a name are, in snake, kebab or camel case. Digits only part them.
fn words(name: &str) -> impl Iterator<Item = Range<usize>> {
    let name = name.as_bytes();
    let continues = move |at: usize| match (name[at - 1], name[at], name.get(at + 1)) {
        (b'A'..=b'Z', b'A'..=b'Z', Some(b'a'..=b'z')) | (b'a'..=b'z', b'A'..=b'Z', _) => false,
        (_, letter, _) => letter.is_ascii_alphabetic(),
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..name.len()).find(|&at| name[at].is_ascii_alphabetic())?;
        end = (start + 1..name.len()).find(|&at| !continues(at)).unwrap_or(name.len());
        Some(start..end)
    })
}
