//! Tells text that a machine drew at random from text that a person wrote.
//!
//! Entropy cannot: `getAccessTokenFromCache` has more of it than most hex keys. What does is how
//! neighbouring characters go together.

/// For each letter, those that commonly follow it in English words and in names from code.
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvy", // a
    "aeiloruy",
    "acehiklortu",
    "abdeiosu",
    "acdeflmnpqrstvwxy", // e
    "aefiloru",
    "aehinoru",
    "aeiot",
    "abcdefglmnoprstvz", // i
    "eos",
    "ei",
    "adeilostuy",
    "abeimopuy", // m
    "acdefginostuv",
    "bcdfgklmnoprstuvw",
    "aehiloprtu",
    "u", // q
    "acdegimnorstuvy",
    "acehiopstu",
    "aehiorstuy",
    "abcelmnprst", // u
    "aei",
    "aehio",
    "pt",
    "ops", // y
    "e",
];

/// How many pairs of neighbours speak for each origin. Punctuation and runs of digits say nothing.
#[derive(Default)]
struct Pairs {
    written: usize,
    drawn: usize,
}

impl Pairs {
    fn of(text: &[u8]) -> Self {
        let mut pairs = Self::default();
        for (at, &[first, second]) in text.array_windows().enumerate() {
            match (first, second) {
                (b'0'..=b'9', b'0'..=b'9') => {}
                // A hump in camel case.
                (b'a'..=b'z', b'A'..=b'Z') if opens_word(&text[at + 1..]) => {}
                (b'a'..=b'z', b'A'..=b'Z') => pairs.drawn += 1,
                _ if go_together(first, second) => pairs.written += 1,
                _ if first.is_ascii_alphanumeric() && second.is_ascii_alphanumeric() => {
                    pairs.drawn += 1;
                }
                _ => {}
            }
        }
        pairs
    }
}

fn go_together(first: u8, second: u8) -> bool {
    first.is_ascii_alphabetic()
        && FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')]
            .as_bytes()
            .contains(&second.to_ascii_lowercase())
}

fn opens_word(text: &[u8]) -> bool {
    matches!(*text, [first, second @ b'a'..=b'z', ..] if go_together(first, second))
}

/// Whether the text is words beyond doubt, however they are joined.
pub(super) fn reads_as_words(text: &[u8]) -> bool {
    let pairs = Pairs::of(text);
    pairs.written > 3 * pairs.drawn
}

/// Whether the text is random beyond much doubt.
pub(super) fn is_random(text: &[u8]) -> bool {
    let pairs = Pairs::of(text);
    let is_jumbled = 4 * pairs.drawn > 3 * pairs.written && 5 * pairs.drawn >= text.len();
    // Hex can be mostly digits, which say nothing.
    let is_hex = text.len() >= 32
        && pairs.drawn > 0
        && text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
    (is_jumbled || is_hex) && !is_patterned(text)
}

/// Whether the text joins short words and numbers, as `jjwt-api:0.11.2` does.
pub(super) fn is_slug(text: &[u8]) -> bool {
    let parts = || text.split(|byte| b"_-./:".contains(byte));
    let is_plain = |part: &[u8]| {
        part.len() <= 12
            && (part.iter().all(u8::is_ascii_lowercase) || part.iter().all(u8::is_ascii_digit))
    };
    parts().count() >= 3 && parts().all(is_plain)
}

/// Whether a person made the text up by holding a key, repeating a group or walking the alphabet.
pub(super) fn is_patterned(text: &[u8]) -> bool {
    const LONGEST_CHANCE_WALK: usize = 7;
    let mut counts = [0; 256];
    for &byte in text {
        counts[usize::from(byte)] += 1;
    }
    let is_monotonous = counts.iter().any(|&count| count > 5 && count * 3 > text.len());
    let repeats = |period| ends_with_repeat(text, period);
    // A stride of two catches `a1b2c3d4`.
    let walks = |stride: usize| {
        let mut steps = text.iter().zip(text.iter().skip(stride)).scan(0, |run, (a, b)| {
            let is_step = a.to_ascii_lowercase().wrapping_add(1) == b.to_ascii_lowercase();
            *run = if is_step { *run + 1 } else { 0 };
            Some(*run)
        });
        steps.any(|run| run >= LONGEST_CHANCE_WALK)
    };
    is_monotonous || (1..=16).any(repeats) || walks(1) || walks(2)
}

/// Whether the last bytes only repeat those that stand `period` before them.
fn ends_with_repeat(text: &[u8], period: usize) -> bool {
    let repeated = text.iter().rev().zip(text.iter().rev().skip(period));
    repeated.take_while(|(a, b)| a == b).count() >= period.max(11)
}

/// How many of small letters, capitals, digits and signs the text mixes. Signs that join the
/// words of a name or a path do not count.
pub(super) fn sorts_mixed(text: &[u8]) -> usize {
    let is_sign = |byte: &u8| byte.is_ascii_punctuation() && !b"_-./:".contains(byte);
    let sorts = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase, is_sign];
    sorts.into_iter().filter(|&sort| text.iter().any(sort)).count()
}
