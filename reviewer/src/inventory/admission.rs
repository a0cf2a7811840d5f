//! The phrases with which code admits that it is unfinished.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Admission {
    /// Everyday words that only mean something in a body that does nothing.
    Hedge,
    /// The code stands in for something better, which may or may not be owed.
    Makeshift,
    Todo,
    /// The implementation itself is still to come.
    Promise,
    /// The code only acts as if it worked.
    Pretence,
    /// A comment stands where code was left out.
    Elision,
}

#[rustfmt::skip]
const PHRASES: &[(Admission, &[&str])] = &[
    (Admission::Hedge, &[
        "coming soon", "for now", "not implemented", "placeholder", "simulate", "simulated",
        "stub", "stubbed", "temporarily disabled", "to be implemented", "unimplemented",
        "would need", "would require",
    ]),
    (Admission::Makeshift, &[
        "(placeholder)", "(stub)", "dummy implementation", "fake implementation",
        "for now, just return", "for now just return", "for now, mock", "for now, return",
        "for now return", "for now, simulate", "hard-coded for now", "hardcoded for now",
        "is a placeholder for now", "just simulate", "mock data for now", "mock implementation",
        "placeholder -", "placeholder for actual", "placeholder for future", "placeholder for now",
        "placeholder for real", "placeholder for the actual", "placeholder logic",
        "placeholder until", "return a mock", "return dummy", "return mock", "return placeholder",
        "simulate an api call", "simulate api call", "simulate processing", "simulate some work",
        "simulate success", "simulate successful", "simulate work", "stub for now", "stub -",
        "stub:", "stubbed out", "this is a placeholder", "this is a stub", "we'll simulate",
        "simplified for now", "stubbed for now", "this would normally", "this would typically",
        "will be implemented", "would be implemented", "would go here",
        "needs to be implemented", "yet to be implemented",
    ]),
    (Admission::Todo, &["todo", "fixme"]),
    (Admission::Promise, &[
        "code goes here", "implement later", "implement me", "implementation goes here",
        "logic goes here", "not implemented yet", "not yet implemented",
        "placeholder implementation", "stub implementation", "todo implement",
        "todo: actually", "todo: add actual", "todo: add real", "todo: implement",
        "your code here",
    ]),
    (Admission::Pretence, &[
        "actual implementation would", "complete implementation would",
        "full implementation would", "in a complete implementation", "in a full implementation",
        "in a production implementation", "in a real app", "in a real application",
        "in a real implementation", "in a real scenario", "in a real system",
        "in actual implementation", "in full implementation", "in practice this would",
        "in practice, this would", "in production this would", "in production would",
        "in production, this would", "in production, would", "in production, you would",
        "in production, you'd", "in real implementation", "in reality, this would",
        "in reality, we would", "in the real implementation", "proper implementation would",
        "real implementation would", "replace this with actual", "replace this with real",
        "replace with a real", "replace with actual", "replace with an actual", "replace with real",
        "simplified implementation",
    ]),
    (Admission::Elision, &[
        "... existing", "... keep existing", "... other", "... previous", "... remaining",
        "... rest of", "... same as before", "... (rest of", "... (same as", "... (unchanged",
        "... unchanged", "...existing code", "...rest of", "… existing", "… rest of",
        "code remains the same", "code remains unchanged", "existing code ...",
        "existing code here", "file remains the same", "file remains unchanged",
        "function remains the same", "function remains unchanged", "implementation omitted",
        "methods remain the same", "methods remain unchanged", "omitted for brevity",
        "rest of the code unchanged", "rest of the file unchanged",
        "rest of the function unchanged", "rest remains the same", "rest unchanged",
    ]),
];

/// Words that admit to a makeshift only as the first of a comment, where they label the code.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "disabled for now", "dummy data", "dummy value", "fake data", "for now, always",
    "for now, assume", "for now, do nothing", "for now, we just return", "for now, we'll just return",
    "for now, we return", "for now, we'll return", "for now, we'll mock", "for now, use mock",
    "implementation would", "mock", "placeholder data", "placeholder response",
    "placeholder result", "placeholder value", "placeholder:", "stub for", "temporarily bypass",
    "temporarily commented", "temporarily disabled", "simplified - would", "this would connect",
    "this would implement", "this would integrate", "this would query", "would implement",
];

static SEARCHER: LazyLock<(AhoCorasick, Vec<Admission>)> = LazyLock::new(|| {
    let (admissions, phrases): (Vec<_>, Vec<&str>) = (PHRASES.iter())
        .flat_map(|&(admission, phrases)| phrases.iter().map(move |&phrase| (admission, phrase)))
        .unzip();
    let searcher = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        // The default automaton takes longer to build than a commit's comments take to search.
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(phrases);
    (searcher.expect("the phrases are few and short"), admissions)
});

impl Admission {
    /// The gravest admission in a comment or a message.
    pub(crate) fn find(text: &str) -> Option<Self> {
        let (searcher, admissions) = &*SEARCHER;
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let hits = searcher.find_overlapping_iter(text).filter_map(|hit| {
            let (before, after) = (&text[..hit.start()], &text[hit.end()..]);
            let admission = admissions[hit.pattern()];
            let counts = match admission {
                // In lower case it is a noun, in every program that keeps a list of them.
                Self::Todo => {
                    matches!(&text[hit.range()], "TODO" | "FIXME")
                        || (!before.contains(is_word) && after.starts_with([':', '(']))
                }
                // On its own, the word can only be about the code beside it.
                Self::Hedge if text[hit.range()].eq_ignore_ascii_case("placeholder") => {
                    let is_whole_comment = before.trim().len() <= 2
                        && before.starts_with(['/', '#'])
                        && after.trim().is_empty();
                    if is_whole_comment {
                        return Some(Self::Makeshift);
                    }
                    true
                }
                // A sentence that merely has such words in it stands for no code.
                Self::Elision => before.split_whitespace().nth(5).is_none() && after.len() < 50,
                _ => true,
            };
            (counts && !before.ends_with(is_word) && !after.starts_with(is_word))
                .then_some(admission)
        });
        let is_makeshift = opens_with_a_label(text) || imagines_the_real_thing(text);
        hits.max().max(is_makeshift.then_some(Self::Makeshift))
    }
}

fn opens_with_a_label(comment: &str) -> bool {
    opens_with_any(comment, LABELS)
}

/// Whether a comment says what the code would do if it were meant in earnest.
fn imagines_the_real_thing(comment: &str) -> bool {
    const SETTINGS: &[&str] =
        &["in a production", "in a real", "in an actual", "in production", "in real"];
    const WISHES: &[&str] = &["we would ", "we'd ", "you would ", "you'd ", "this would "];
    opens_with_any(comment, SETTINGS) && WISHES.iter().any(|wish| comment.contains(wish))
}

fn opens_with_any(comment: &str, openings: &[&str]) -> bool {
    let words = comment.trim_start_matches(['/', '#', '*', '!', ' ']);
    let opens_with = |label: &&str| {
        words.split_at_checked(label.len()).is_some_and(|(opening, rest)| {
            opening.eq_ignore_ascii_case(label) && !rest.starts_with(char::is_alphanumeric)
        })
    };
    words.len() < comment.len() && openings.iter().any(opens_with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gravest_phrase_wins() {
        assert_eq!(Admission::find("// TODO: tidy"), Some(Admission::Todo));
        assert_eq!(Admission::find("# todo: Implement it, for now"), Some(Admission::Promise));
        assert_eq!(Admission::find("// ... rest of the code"), Some(Admission::Elision));
    }

    #[test]
    fn parts_of_words_and_the_noun_todo_admit_nothing() {
        assert_eq!(Admission::find("// a stubborn mastodon saves the todo"), None);
    }
}
