//! Names that are safe in a path, a URL, a ref and a shell command, checked once on the way in.

use std::fmt;
use std::str::FromStr;

use holdbay_reviewer::secrets;
use holdbay_reviewer::text::{is_hidden, safe_line};

use super::{Actor, ChangeId};
use crate::Error;

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident, $what:literal, $rule:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// Skips the check: a stored name stays readable if the rules tighten.
            pub(crate) fn from_store(text: String) -> Self {
                Self(text)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match $rule(text) {
                    Ok(()) => Ok(Self(text.to_owned())),
                    Err(advice) => {
                        let problem = format!("\"{}\" cannot be {}", safe_line(text), $what);
                        Err(Error::invalid(problem).with_hint(advice))
                    }
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

names! {
    RepoName, "a repo's name", check_word;
    TaskName, "a task's name", check_word;
    PersonName, "a person's name", check_person;
    TokenName, "a token's name", check_word;
    /// A branch, without `refs/heads/`.
    BranchName, "a branch's name", check_branch;
    /// How promoted branches are named, with `{task}` and `{change}` as placeholders.
    BranchPattern, "a branch pattern", check_pattern;
}

impl BranchName {
    pub(crate) fn full_ref(&self) -> String {
        format!("refs/heads/{self}")
    }

    /// Whether git could not keep both: it stores `a/b` as a file in the folder `a`.
    pub(crate) fn nests_with(&self, other: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
        };
        is_within(&self.0, other) || is_within(other, &self.0)
    }
}

impl BranchPattern {
    /// The names that a change may take on the forge, best first.
    pub(crate) fn candidates(
        &self,
        task: &TaskName,
        change: ChangeId,
    ) -> impl Iterator<Item = BranchName> + use<> {
        let first = fill(&self.0, task.as_str(), change);
        let second = format!("{first}-{change}");
        let further = (2..1000).map({
            let second = second.clone();
            move |count| format!("{second}-{count}")
        });
        [first, second].into_iter().chain(further).filter_map(|name| name.parse().ok())
    }
}

impl Default for BranchPattern {
    fn default() -> Self {
        Self("agent/{task}".to_owned())
    }
}

fn fill(pattern: &str, task: &str, change: ChangeId) -> String {
    pattern.replace("{task}", task).replace("{change}", &change.to_string())
}

fn check_word(text: &str) -> Result<(), &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if !is_plain || text.len() > 100 || !text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        Err("Use up to 100 letters, digits, '.', '_' and '-', starting with a letter or digit.")
    } else if text.strip_suffix(".git").is_some() {
        Err("Leave out the \".git\".")
    } else {
        check_branch(text)
    }
}

fn check_person(text: &str) -> Result<(), &'static str> {
    if text.eq_ignore_ascii_case(Actor::GATEWAY.name) {
        return Err("The audit log uses it for Holdbay itself; choose another.");
    }
    check_word(text)
}

fn check_branch(text: &str) -> Result<(), &'static str> {
    // Unicode counts some blanks as letters.
    let is_plain = |c: char| (c.is_alphanumeric() && !is_hidden(c)) || "._-/+@#".contains(c);
    if text.len() > 200 || !text.chars().all(is_plain) {
        Err("Use up to 200 letters, digits and the signs . _ - / + @ #")
    } else if text.starts_with(['-', '+', '#']) || text.starts_with("refs/") {
        Err("Start it with a letter or a digit, and not with \"refs/\".")
    } else if ["HEAD", "@"].contains(&text)
        || !git2::Reference::is_valid_name(&format!("refs/heads/{text}"))
    {
        Err("Git does not allow it; see `git help check-ref-format`.")
    } else if !secrets::locate(text).is_empty() {
        Err("It holds what looks like a secret; choose another.")
    } else {
        Ok(())
    }
}

fn check_pattern(text: &str) -> Result<(), &'static str> {
    const ADVICE: &str = "Write a branch name with {task} or {change} in it, like agent/{task}.";
    let example = fill(text, "task", ChangeId(1));
    if example == text { Err(ADVICE) } else { check_branch(&example).map_err(|_| ADVICE) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_branch_names_pass() {
        for name in ["main", "feat/size-suffix", "fix/#41", "v1.2+hotfix", "größe", "me@work"] {
            assert!(name.parse::<BranchName>().is_ok(), "{name}");
        }
    }

    #[test]
    fn names_that_could_act_as_something_else_are_refused() {
        let names = [
            "",
            "-x",
            "+x",
            "a$(x)",
            "a;b",
            "<b>",
            "a b",
            "a..b",
            "a.lock",
            "a/",
            "/a",
            "a//b",
            "HEAD",
            "@",
            "refs/tags/v1",
            "a\u{202e}b",
            "a\nb",
            ".a",
        ];
        for name in names {
            assert!(name.parse::<BranchName>().is_err(), "{name:?}");
        }
        for name in ["a/b", "..", "x.git", "_x", "a b"] {
            assert!(name.parse::<RepoName>().is_err(), "{name:?}");
        }
    }

    #[test]
    fn a_pattern_needs_a_known_placeholder() {
        assert!("bots/{task}-{change}".parse::<BranchPattern>().is_ok());
        assert!("main".parse::<BranchPattern>().is_err());
        assert!("{task}/{user}".parse::<BranchPattern>().is_err());
    }

    #[test]
    fn a_taken_branch_falls_back_to_the_change_number() {
        let names = BranchPattern::default().candidates(&"fix".parse().unwrap(), ChangeId(12));
        let names: Vec<String> = names.take(3).map(|name| name.to_string()).collect();
        assert_eq!(names, ["agent/fix", "agent/fix-12", "agent/fix-12-2"]);
    }
}
