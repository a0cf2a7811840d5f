//! The `[reviewers.NAME]` tables. A repo adds or replaces one under `[repos.REPO.reviewers.NAME]`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::server::positive_duration;
use crate::{AllowList, CheckName, CommandLine, Severity};

pub(crate) type Reviewers = BTreeMap<CheckName, ReviewerSettings>;

/// A command that runs on a revision in the sandbox, and prints findings.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewerSettings {
    pub command: CommandLine,
    #[serde(default)]
    pub scope: ReviewerScope,
    #[serde(default = "warn")]
    pub highest_severity: Severity,
    /// Those with which the command has done its work.
    #[serde(default = "clean_or_with_findings", deserialize_with = "some_statuses")]
    pub exit_statuses: BTreeSet<u8>,
    #[serde(default = "ten_minutes", deserialize_with = "positive_duration")]
    pub time_limit: Duration,
    #[serde(default)]
    pub allow: AllowList,
    #[serde(default)]
    pub grants: BTreeSet<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

/// Which of a reviewer's findings count as the change's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewerScope {
    #[default]
    ChangedLines,
    ChangedFiles,
    Everything,
}

pub(crate) fn reviewers<'de, D: Deserializer<'de>>(tables: D) -> Result<Reviewers, D::Error> {
    let reviewers = Reviewers::deserialize(tables)?;
    match CheckName::BUILT_IN.iter().find(|own| reviewers.contains_key(own)) {
        Some(own) => Err(D::Error::custom(format!(
            "`{own}` is one of Holdbay's own checks; give the reviewer another name"
        ))),
        None => Ok(reviewers),
    }
}

fn warn() -> Severity {
    Severity::Warn
}

fn clean_or_with_findings() -> BTreeSet<u8> {
    [0, 1].into()
}

fn ten_minutes() -> Duration {
    Duration::from_mins(10)
}

fn some_statuses<'de, D: Deserializer<'de>>(list: D) -> Result<BTreeSet<u8>, D::Error> {
    Some(BTreeSet::deserialize(list)?).filter(|statuses| !statuses.is_empty()).ok_or_else(|| {
        D::Error::custom("name the exit statuses with which the command has run, like [0, 1]")
    })
}

#[cfg(test)]
mod tests {
    use crate::tests::{error, parse};

    #[test]
    fn a_repo_adds_reviewers_and_replaces_those_of_the_same_name() {
        let config = parse(
            "reviewers = { lint.command = 'a', audit.command = 'b' }
             repos.app.reviewers = { lint.command = ['c', 'd'], types.command = 'e' }",
        );
        let commands = |repo| {
            let reviewers = config.reviewers_for(repo).into_iter();
            reviewers.map(|(name, it)| format!("{name}: {}", it.command)).collect::<Vec<_>>()
        };
        assert_eq!(commands("app"), ["audit: b", "lint: c d", "types: e"]);
        assert_eq!(commands("other"), ["audit: b", "lint: a"]);
    }

    #[test]
    fn a_faulty_reviewer_says_what_to_change() {
        for (text, advice) in [
            ("[reviewers.model]\ncommand = 'a'", "one of Holdbay's own checks"),
            ("[reviewers.'My Lint']\ncommand = 'a'", "small letters, digits and hyphens"),
            ("[reviewers.a23456789012345678901234567890123]\ncommand = 'a'", "up to 32"),
            ("[reviewers.lint]", "missing field `command`"),
            ("[reviewers.lint]\ncommand = ' '", "write a command like"),
            ("[reviewers.lint]\ncommand = []", "write a command like"),
            ("[reviewers.lint]\ncommand = 'a'\nexit_statuses = []", "like [0, 1]"),
            ("[reviewers.lint]\ncommand = 'a'\nscope = 'changed-file'", "`changed-files`?"),
        ] {
            assert!(error(text).contains(advice), "{}", error(text));
        }
    }

    #[test]
    fn a_required_check_must_be_one_that_some_table_names() {
        let ruff = "[repos.app.reviewers.ruff]\ncommand = 'a'\n";
        parse(&format!("{ruff}[review]\nrequired_checks = ['ruff', 'test-run']"));
        let message = error(&format!("{ruff}[repos.app.review]\nrequired_checks = ['ruf']"));
        assert!(
            message.contains(":4: the required check `ruf` is not set up; did you mean `ruff`?"),
            "{message}"
        );
    }
}
