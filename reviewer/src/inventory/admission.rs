//! The phrases with which code admits that it is unfinished.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Admission {
    /// Everyday words that only mean something in a body that does nothing.
    Hedge,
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
        "for now", "not implemented", "placeholder", "stub", "stubbed", "to be implemented",
        "unimplemented",
    ]),
    (Admission::Todo, &["todo", "fixme"]),
    (Admission::Promise, &[
        "code goes here", "implement later", "implement me", "implementation goes here",
        "logic goes here", "not implemented yet", "not yet implemented",
        "placeholder implementation", "stub implementation", 
        "todo implement", "todo: actually implement", "todo: implement", "your code here",
    ]),
    (Admission::Pretence, &[
        "a full implementation would", "a real implementation would", "in a complete implementation",
        "in a full implementation", "in a production implementation", "in a real app",
        "in a real application", "in a real implementation", "in a real system",
        "in production this would", "in production, this would", "in real implementation",
        "in the real implementation", "replace with actual", "replace with real",
        "simplified implementation",
    ]),
    (Admission::Elision, &[
        "... existing", "... other", "... previous", "... remaining", "... rest of", "... (rest of",
        "... unchanged", "...existing code", "...rest of", "code remains the same",
        "code remains unchanged", "implementation omitted", "methods remain the same",
        "methods remain unchanged", "omitted for brevity", "rest of the code unchanged",
        "rest of the file unchanged", "rest of the function unchanged", "rest remains the same",
        "rest unchanged",
    ]),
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
                // A sentence that merely has such words in it stands for no code.
                Self::Elision => before.split_whitespace().nth(5).is_none() && after.len() < 50,
                _ => true,
            };
            (counts && !before.ends_with(is_word) && !after.starts_with(is_word))
                .then_some(admission)
        });
        hits.max()
    }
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
