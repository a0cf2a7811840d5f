//! The registry of rules. A new rule is a file in this folder and a line in [`RULES`].

mod deleted_test;
mod disabled_test;
mod hardcoded_secret;
mod hollow_test;
#[cfg(test)]
mod manual;
mod stub_body;
mod tally;
mod unread_file;
mod wording;

use holdbay_config::Category;

use crate::change::ChangeError;
use crate::review::{Evidence, Observation};

/// Every rule, in the order in which they run.
pub static RULES: &[Rule] = &[
    hardcoded_secret::RULE,
    disabled_test::RULE,
    deleted_test::RULE,
    hollow_test::RULE,
    stub_body::RULE,
    // Last, since it reports what the others could not read.
    unread_file::RULE,
];

/// A function from a change to what is wrong with it, with its own documentation.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub category: Category,
    pub explanation: Explanation,
    pub(crate) check: fn(&Evidence<'_>) -> Outcome,
}

type Outcome = Result<Vec<Observation>, ChangeError>;

/// A rule's entry in the manual. The prose is Markdown.
#[derive(Debug)]
pub struct Explanation {
    pub what: &'static str,
    pub why: &'static str,
    /// Absent where no short file can show the point. A test holds each rule to its example.
    pub example: Option<Example>,
}

/// One file, with an edit that the rule reports and one that it accepts.
#[derive(Debug)]
pub struct Example {
    pub path: &'static str,
    pub before: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}
