//! Takes secrets out of a whole text before any of it is cut, searched or sent.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use git2::Repository;
use regex::Regex;

use crate::change::{Change, Content};
use crate::{secrets, text};

/// Unlike the mask that people see, it keeps no character of the secret.
pub(crate) const MASK: &str = "«secret»";
const SHORTEST_PIECE: usize = 12;
/// No name in code is this long without a digit, and no line of a private key is shorter.
const LONGEST_WORD: usize = 32;

/// The rules pass over weak passwords, which are mostly examples. Here a needless mask costs less
/// than a missed one. Quotes and brackets end the match, so that no code can hide in it.
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"://[A-Za-z0-9._%+-]*:([A-Za-z0-9._%+~!#^*@-]+)@").expect("a test compiles it")
});

pub struct Masker {
    /// A password is recognised by the name before it, and a key by its header. These pieces are
    /// masked where they stand without those, as in a message or after an edit.
    known_pieces: AhoCorasick,
}

impl Masker {
    /// Knows the secrets in the changed files, before and after the change.
    pub fn for_change(repo: &Repository, change: &Change) -> Self {
        let entries = change.files.iter().flat_map(|file| file.old.iter().chain(&file.new));
        let read = |entry| match Content::read(&repo.odb().ok()?, Some(entry)).ok()? {
            Content::Text { text, .. } => Some(text),
            _ => None,
        };
        Self::knowing_secrets_in(entries.filter_map(read))
    }

    pub(crate) fn knowing_secrets_in(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut pieces = BTreeSet::new();
        for text in texts {
            let text = text.as_ref();
            for range in secrets::locate(text) {
                let secret = &text[range];
                // The rules' findings hold it in this form.
                pieces.extend(Some(secrets::abbreviate(secret)).filter(|short| short != "…"));
                let words = secret.split(|c: char| c.is_whitespace() || "\"'`".contains(c));
                pieces.extend(words.filter(|word| is_distinctive(word)).map(str::to_owned));
            }
        }
        let known_pieces =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(pieces);
        Self {
            known_pieces: known_pieces.expect("memory runs out before the automaton's states do"),
        }
    }

    /// The text masked and printable. Every line keeps its number.
    pub fn mask(&self, text: &str) -> String {
        let mut ranges = secrets::locate(text);
        ranges.extend(self.known_pieces.find_iter(text).map(|found| found.range()));
        let passwords = URL_PASSWORD.captures_iter(text).filter_map(|found| found.get(1));
        ranges.extend(passwords.map(|password| password.range()));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, kept| {
            let overlaps = later.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(later.end);
            }
            overlaps
        });

        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for range in ranges {
            masked.push_str(&text[copied..range.start]);
            copied = range.end;
            let lines = text[range].split('\n').map(|line| if line.is_empty() { "" } else { MASK });
            masked.push_str(&lines.collect::<Vec<_>>().join("\n"));
        }
        masked.push_str(&text[copied..]);
        text::printable_lines(&masked)
    }

    /// The text masked and printable on one line.
    pub fn mask_line(&self, text: &str) -> String {
        text::printable(&self.mask(text)).into_owned()
    }
}

/// Masking a common word everywhere would let `password = "assertEqual"` blind the reviewer.
fn is_distinctive(word: &str) -> bool {
    word.len() >= LONGEST_WORD
        || word.len() >= SHORTEST_PIECE && word.contains(|c: char| c.is_ascii_digit())
}
