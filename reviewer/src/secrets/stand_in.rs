//! Recognises what stands where a secret would: placeholders, references, hashes, public values
//! and the examples in well-known manuals.

use super::appearance::{is_patterned, is_random, reads_as_words};
use super::encoding::decode_base64;
use super::leading;

/// Each is long enough not to turn up by chance in a random token.
#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "******", "00000000000", "change-me", "change_me", "changeit", "changeme", "deadbeef", "dummy",
    "example", "fakekey", "faketoken", "insert_", "notareal", "placeholder", "redacted", "replace",
    "sample", "xxxxxx", "your-", "your_", "yourapi", "yourkey", "yoursecret", "yourtoken",
];

/// How the credentials begin that manuals and standards print, and that emulators ship with.
#[rustfmt::skip]
const DOCUMENTED: &[&str] = &[
    // Stripe, GitHub, Telegram and Discord
    "sk_test_4eC39HqLyjWD", "sk_live_4eC39HqLyjWD", "sk_test_BQokikJOvBiI", "sk_test_26PHem9AhJZv",
    "ghp_16C7e42F292c", "gho_16C7e42F292c", "ghu_16C7e42F292c", "ghs_16C7e42F292c",
    "ghr_1B4a2e77838347", "110201543:AAHdqTcvCH", "123456:ABC-DEF1234", "MTk4NjIyNDgzNDcxOTI1",
    // Azure's storage and Cosmos DB emulators
    "Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N",
    // RFC 6749, 6750 and 7617
    "2YotnFZFEjr1zCsi", "tGzv3JOkF0XG5Qx2", "7Fjfp0ZBr1KtDRbn", "gX1fBat3bV", "mF_9.B5f-4.1JqM",
    "open sesame",
    // Flask, FastAPI and Django REST framework
    "192b9bdd22ab9ed4", "_5#y2L", "09d25e094faa6ca2", "9944b09199c62bcf",
    // The first account of Hardhat and Anvil
    "0xac0974bec39a17e3", "ac0974bec39a17e3",
];

/// How values begin that are made to be published, are hashed or encrypted, or name a secret.
#[rustfmt::skip]
const HARMLESS_STARTS: &[&str] = &[
    "pk_live_", "pk_test_", "pk.eyJ", "phc_", "pk-lf-", "sb_publishable_", "age1", "ssh-", "ecdsa-",
    "MIIBIjAN", "MIICIjAN", "MIGfMA0G", "MFkwEwYH", "MCowBQYD",
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "$pbkdf2", "$scrypt",
    "pbkdf2", "scrypt:", "SCRAM-", "{SHA", "{SSHA", "{bcrypt}", "md5:", "sha1", "sha256", "sha384",
    "sha512", "h1:",
    "ENC[", "ENC(", "{cipher}", "AQICAH", "encrypted:", "vault:", "$ANSIBLE",
    "arn:", "projects/",
];

/// What examples and tests build their passwords from, longer words before their own beginnings.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "secure", "strong", "super",
    "token", "key", "admin", "root", "user", "guest", "postgres", "mysql", "mongo", "redis",
    "rabbit", "minio", "hunter", "letmein", "qwerty", "welcome", "default", "local", "dev", "foo",
    "bar", "baz", "qux", "abcd", "abc", "xyz", "xxx", "xoauthbasic", "your", "some", "very", "new",
    "old", "top", "the", "my", "db",
];

/// Any of these gives a thought-up password away.
const TELLTALE_WORDS: &[&str] = &["demo", "fake", "invalid", "mock", "test", "wrong"];

/// Whether a value that has the shape of a token is none.
pub(super) fn is_placeholder(value: &str) -> bool {
    /// So much randomness is a token, whatever word is put beside it.
    const TOO_REAL: usize = 36;
    let lower = value.to_ascii_lowercase();
    let says_so = PLACEHOLDER_WORDS.iter().any(|word| {
        lower.find(word).is_some_and(|at| {
            let sides = [&value.as_bytes()[..at], &value.as_bytes()[at + word.len()..]];
            !sides.into_iter().any(|side| side.len() >= TOO_REAL && is_random(side))
        })
    });
    says_so
        || DOCUMENTED.iter().any(|start| value.starts_with(start))
        || is_public_web_token(value)
        || is_typed_out(value)
}

/// Whether a person made the value up at the keyboard.
fn is_typed_out(value: &str) -> bool {
    // An orderly account number may lead up to a real secret.
    let has_random_part = || {
        let mut parts = value.split(['-', '_', ':', '.']);
        parts.any(|part| part.len() >= 24 && is_random(part.as_bytes()))
    };
    // In a long value, such as a key, a stretch of order proves nothing.
    value.len() < 256 && is_patterned(value.as_bytes()) && !has_random_part()
}

/// Whether a value that only its place makes suspect is no secret.
pub(super) fn is_harmless(value: &str) -> bool {
    let is_address = value.len() == 42 && value.starts_with("0x");
    // Kubernetes' sealed secrets open with the length of a 4096-bit key.
    let is_sealed = value.len() > 680 && value.starts_with("Ag");
    is_address
        || is_sealed
        || value.contains("://")
        || value.contains("...")
        || HARMLESS_STARTS.iter().any(|start| value.starts_with(start))
        || is_template(value.as_bytes())
        || is_placeholder(value)
}

/// Whether a password is made of nothing but the words that everyone reaches for.
pub(super) fn is_stock_password(password: &str) -> bool {
    let stem = password.trim_end_matches(|c: char| !c.is_ascii_alphabetic()).to_ascii_lowercase();
    let plain = |c| match c {
        '0' => Some('o'),
        '1' => Some('i'),
        '3' => Some('e'),
        '4' | '@' => Some('a'),
        '5' | '$' => Some('s'),
        _ => c.is_ascii_alphabetic().then_some(c),
    };
    let spellings: [String; 2] = [
        stem.replace(|c: char| !c.is_ascii_alphabetic(), ""),
        stem.chars().filter_map(plain).collect(),
    ];
    spellings.into_iter().any(|letters| {
        let is_telltale = TELLTALE_WORDS.iter().any(|word| letters.contains(word));
        let rest = STOCK_WORDS.iter().fold(letters, |rest, word| rest.replace(word, ""));
        rest.len() < 2 || (is_telltale && !is_random(password.as_bytes()))
    })
}

/// Whether the value has a slot to fill: `${NAME}`, `{}`, `<name>`, `$NAME`, `%NAME%` or `%s`.
fn is_template(value: &[u8]) -> bool {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.: ".contains(&byte);
    let is_name = |name: &[u8]| {
        reads_as_words(name) || name.iter().all(|&b| b.is_ascii_uppercase() || b == b'_')
    };
    let has_slot = (0..value.len()).any(|at| {
        let closer = match value[at] {
            b'{' => b'}',
            b'<' => b'>',
            b'(' => b')',
            b'[' => b']',
            b'%' => b'%',
            _ => return false,
        };
        let rest = &value[at + 1..];
        let (name, rest) = rest.split_at(leading(rest, is_name_byte));
        rest.first() == Some(&closer) && (closer == b'}' || (name.len() > 3 && is_name(name)))
    });
    has_slot
        || match value {
            [b'$' | b'#' | b'{', b'{' | b'(', ..] | [b'<', .., b'>'] | [.., b'%', b's'] => true,
            [b'$' | b'@' | b':', name @ ..] => is_name(name),
            _ => false,
        }
}

/// Whether the value is a JSON Web Token from a tutorial, or one that browsers are meant to have.
fn is_public_web_token(value: &str) -> bool {
    const CLAIMS: &[&str] = &[
        r#""sub":"1234567890""#,
        r#""JohnDoe""#,
        r#""iss":"joe""#,
        r#""role":"anon""#,
        r#""iss":"supabase-demo""#,
    ];
    let payload = value.strip_prefix("eyJ").and_then(|token| token.split('.').nth(1));
    payload.is_some_and(|payload| {
        let claims = String::from_utf8_lossy(&decode_base64(payload.as_bytes())).replace(' ', "");
        CLAIMS.iter().any(|claim| claims.contains(claim))
    })
}
