//! Finds characters that cannot be seen, apart from those that emoji and languages need.

use encoding_rs::WINDOWS_1252;
use holdbay_config::Severity;

use super::{Lines, Role, Sign};
use crate::rules::tally::Tally;
use crate::text;

/// This many invisible characters in a row carry a message and are no accident of pasting.
const LONG_RUN: usize = 6;
const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Reorders,
    Smuggles,
    Invisible,
}

/// Hidden characters in a row, with their neighbours, by which it is known again after an edit.
#[derive(PartialEq, Eq, Hash)]
struct Run {
    before: Option<char>,
    characters: Vec<char>,
    after: Option<char>,
}

/// One sign for each effect, at the first line that has it.
pub(super) fn check(added: &Lines<'_>, removed: &Lines<'_>, role: Role) -> Vec<Sign> {
    let runs_in = |lines: &Lines<'_>| -> Vec<(u32, Run)> {
        let numbered = |&(number, line): &(u32, &str)| {
            runs(line, role).into_iter().map(move |run| (number, run))
        };
        lines.iter().flat_map(numbered).collect()
    };
    let mut new = runs_in(added);
    if new.is_empty() {
        return Vec::new();
    }
    let mut old: Tally<Run> = runs_in(removed).into_iter().map(|(_, run)| run).collect();
    new.retain(|(_, run)| old.is_new(run));

    let sign = |effect: Effect| {
        let alike: Vec<_> = new.iter().filter(|(_, run)| run.effect() == effect).collect();
        let (line, first) = alike.first()?;
        let code = format!("U+{:04X}", u32::from(first.characters[0]));
        let (severity, what) = match effect {
            Effect::Reorders => (Severity::Warn, format!("{code} reorders the text around it")),
            Effect::Smuggles => {
                let count = text::count(first.characters.len(), "invisible character");
                (Severity::Warn, format!("hidden text of {count}, from {code}"))
            }
            Effect::Invisible => (role.severity(), format!("invisible character {code}")),
        };
        let message = match alike.len() - 1 {
            0 => what,
            more => format!("{what} (and {})", text::count(more, "more place")),
        };
        Some(Sign {
            severity,
            line: Some(*line),
            content: alike.iter().flat_map(|(_, run)| run.with_neighbours()).collect(),
            message,
            advice: "Remove it, or write it as an escape sequence.",
        })
    };
    [Effect::Reorders, Effect::Smuggles, Effect::Invisible].into_iter().filter_map(sign).collect()
}

/// One stray byte makes a file count as Windows-1252, which must not disguise the UTF-8 in it.
pub(super) fn check_misdecoded(added: &Lines<'_>, removed: &Lines<'_>, role: Role) -> Vec<Sign> {
    let redecoded = [added, removed].map(|lines| -> Vec<(u32, String)> {
        let redecode = |line| String::from_utf8_lossy(&WINDOWS_1252.encode(line).0).into_owned();
        lines.iter().map(|&(number, line)| (number, redecode(line))).collect()
    });
    let [added, removed] = redecoded.each_ref().map(|lines| -> Vec<(u32, &str)> {
        lines.iter().map(|(number, line)| (*number, line.as_str())).collect()
    });
    check(&added, &removed, role)
}

/// The runs in a line that no language or emoji explains.
fn runs(line: &str, role: Role) -> Vec<Run> {
    // Without an early exit, the compiler checks many bytes at a time.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\t');
    if line.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return Vec::new();
    }
    let is_hidden = |c: &char| text::is_hidden(*c) || matches!(c, '\u{fe0e}' | '\u{fe0f}');
    let has_right_to_left = line.contains(is_right_to_left);
    let (mut runs, mut rest, mut before) = (Vec::new(), line.chars().peekable(), None);
    while rest.peek().is_some() {
        let characters: Vec<char> = std::iter::from_fn(|| rest.next_if(is_hidden)).collect();
        let run = Run { before, characters, after: rest.next() };
        before = run.after;
        if !run.characters.is_empty() && !run.is_needed(has_right_to_left, role) {
            runs.push(run);
        }
    }
    runs
}

impl Run {
    fn effect(&self) -> Effect {
        let has = |test: fn(char) -> bool| self.characters.iter().copied().any(test);
        if has(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')) {
            Effect::Reorders
        } else if has(is_tag) || (self.characters.len() >= LONG_RUN && !has(char::is_control)) {
            Effect::Smuggles
        } else {
            Effect::Invisible
        }
    }

    fn is_needed(&self, has_right_to_left: bool, role: Role) -> bool {
        // Latin, Greek and Cyrillic, in which code is written, need no joiners.
        let joins = |c: Option<char>| c.is_some_and(|c| c >= '\u{590}');
        match self.characters[..] {
            // A page break, or the style of one symbol.
            ['\u{c}' | '\u{fe0e}' | '\u{fe0f}'] | ['\u{fe0f}', '\u{fe0f}'] => true,
            ['\u{fe0f}', '\u{200d}']
            | ['\u{200c}' | '\u{200d}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0d}'] => {
                joins(self.before)
            }
            // The variant of an ideograph.
            ['\u{e0100}'..='\u{e01ef}'] => self.before.is_some_and(|c| c >= '\u{2e80}'),
            // Thai and Khmer mark the ends of words with it.
            ['\u{200b}'] => joins(self.before) && joins(self.after),
            ['\u{61c}' | '\u{200e}' | '\u{200f}'] => has_right_to_left,
            ['\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}'] => {
                has_right_to_left && role == Role::Prose
            }
            // The flag of a region, such as Wales.
            [ref region @ .., CANCEL_TAG] => {
                self.before == Some(BLACK_FLAG)
                    && region.len() <= 6
                    && region.iter().copied().all(is_tag)
            }
            _ => false,
        }
    }

    fn with_neighbours(&self) -> impl Iterator<Item = char> {
        self.before.into_iter().chain(self.characters.iter().copied()).chain(self.after)
    }
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..=CANCEL_TAG)
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && c.is_alphabetic()
}
