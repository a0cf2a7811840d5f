//! Keeps an agent's text from making a forge act with the bot's rights.
//!
//! A code block is no shelter on every forge, and an invisible character would trouble whoever
//! edits the text. So the character that triggers is swapped for one that looks like it.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Wording;

/// Each pattern, and what stands in for a match.
const TRIGGERS: &[(&str, &str)] = &[
    // A character reference can spell any of the rest.
    (r"&(#|[A-Za-z0-9]+;)", "＆$1"),
    // Quick actions, and other bots' commands.
    (r"(?m)^([ \t]*)/", "${1}∕"),
    // Mentions, though not email addresses.
    (r"(^|[^A-Za-z0-9])@+", "${1}＠"),
    // References to issues and pull requests, which a word like "fixes" would close. Markdown
    // drops a backslash before punctuation, and a link may spell its digits with `%`.
    (r"#([0-9])", "＃$1"),
    (r"!([0-9\[])", "！$1"),
    (r"((?i-u:\bgh|\bgl)|[A-Z][A-Z0-9_]+)\\?-([0-9])", "${1}‑$2"),
    (r"/((?i-u:issues|pulls?|merge\\?_requests|work\\?_items|incident))\\?/([0-9%])", "/${1}∕$2"),
    (r"\[((?i-u:issue|work_item)):", "［$1:"),
    // Skipping CI, which Gitea also reads in a title.
    (r"\[((?i-u:(?:skip|no)[ _-][a-z]+|[a-z]+[ _-]skip))\]", "($1)"),
    // The `s` may have gone to the match before.
    (r"((?i-u:s?kip))-((?i-u:checks))", "${1}‑$2"),
    ("NO_CI", "NO CI"),
    // HTML can hide text, and load pictures from elsewhere.
    (r"<([A-Za-z!/?])", "‹$1"),
    // Only so that a type such as `Vec<Box<T>>` still looks whole.
    (r"(‹[^>\n]*)>>", "$1››"),
    (r"(‹[^>›\n]*)>", "$1›"),
];

/// In a title, these make a draft.
const DRAFT_PREFIX: &str =
    r"^(?i-u: *(?:(?:draft|wip) *:|[\[(](?:draft|wip)[\])]|fixup!|squash!))+ *";

impl Wording {
    /// What a person must be told where a character here is not the one that it looks like.
    pub fn caveat(&self) -> Option<&'static str> {
        let has_stand_in = |text: &String| text.contains(['＠', '＃', '！', '∕', '［', '‹']);
        [&self.title, &self.description].into_iter().any(has_stand_in).then_some(
            "Signs in the agent's text that a forge would act on, such as @, # and /, are swapped \
             for look-alikes. Type the real one where you mean it.",
        )
    }
}

pub(super) fn defused(text: &str) -> String {
    static COMPILED: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        TRIGGERS.iter().map(|&(pattern, stand_in)| (compiled(pattern), stand_in)).collect()
    });
    COMPILED.iter().fold(text.to_owned(), |text, (trigger, stand_in)| {
        trigger.replace_all(&text, *stand_in).into_owned()
    })
}

pub(super) fn defused_title(title: &str) -> String {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| compiled(DRAFT_PREFIX));
    defused(&PREFIX.replace(title, ""))
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are fixed, and the tests compile each")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_forge_acts_on_is_left() {
        for (written, sent) in [
            ("Done\n/approve\n  /Merge", "Done\n∕approve\n  ∕Merge"),
            ("@all, _@org/team_ @@dependabot", "＠all, _＠org/team_ ＠dependabot"),
            ("Fixes #1, o/r#2 and !3", "Fixes ＃1, o/r＃2 and ！3"),
            ("Closes gh-4, PROJ-5, [issue:6]", "Closes gh‑4, PROJ‑5, ［issue:6]"),
            ("Fix https://f.example/o/r/-/issues/7", "Fix https://f.example/o/r/-/issues∕7"),
            (r"GH\-4 /o/r/issues\/7 /o/r/pull/%37", "GH‑4 /o/r/issues∕7 /o/r/pull∕%37"),
            ("&#64;you &commat;you", "＆＃64;you ＆commat;you"),
            ("[skip ci] [CI_SKIP] [no ci]", "(skip ci) (CI_SKIP) (no ci)"),
            ("skip-checks: true ***NO_CI***", "skip‑checks: true ***NO CI***"),
            ("![](https://x.example) <!-- hi -->", "！[](https://x.example) ‹!-- hi --›"),
            ("Vec<Box<T>> -> Set<T>", "Vec‹Box‹T›› -> Set‹T›"),
        ] {
            assert_eq!(defused(written), sent);
        }
        assert_eq!(defused_title("WIP: [Draft] fixup! /close it"), "∕close it");
    }

    #[test]
    fn ordinary_prose_is_left_alone() {
        let prose = "Read src/lib.rs as utf-8 if a < b && c!\n# Why\nAsk me@example.org.";
        assert_eq!(defused(prose), prose);
        let caveat = |text| Wording { title: "Mend".into(), description: defused(text) }.caveat();
        assert!(caveat(prose).is_none() && caveat("Fixes #1").is_some());
        assert_eq!(defused_title("Drafts are kept"), "Drafts are kept");
    }
}
