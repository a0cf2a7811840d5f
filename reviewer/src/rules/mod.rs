//! The registry of rules. A new rule is a file in this folder and a line in [`RULES`].

mod changed_dependency;
mod crowd;
mod deleted_test;
mod disabled_test;
mod forge_command;
mod hardcoded_secret;
mod hidden_content;
mod hollow_test;
mod loosened_setting;
#[cfg(test)]
mod manual;
mod missing_lfs_content;
mod plain_text_skip;
mod plain_text_stub;
mod risky_code;
mod sensitive_file;
mod stub_body;
mod suppressed_check;
mod tally;
mod unread_file;
mod weakened_assertion;
mod weakened_ci;
mod wording;

use holdbay_config::Category;

use crate::change::ChangeError;
use crate::review::{Evidence, Observation};
pub(crate) use sensitive_file::is_sensitive;

/// Every rule, in the order in which they run.
pub static RULES: &[Rule] = &[
    hardcoded_secret::RULE,
    disabled_test::RULE,
    deleted_test::RULE,
    weakened_assertion::RULE,
    hollow_test::RULE,
    weakened_ci::RULE,
    stub_body::RULE,
    plain_text_skip::RULE,
    plain_text_stub::RULE,
    suppressed_check::RULE,
    risky_code::RULE,
    changed_dependency::RULE,
    sensitive_file::RULE,
    hidden_content::RULE,
    forge_command::RULE,
    missing_lfs_content::RULE,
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
