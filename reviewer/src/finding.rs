//! What a review hands back. All text in it is masked and safe to print.

use std::cmp::{Ordering, Reverse};

use holdbay_config::{Category, CheckName, Severity};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::TestChange;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The most severe first, then by path and line.
    pub findings: Vec<Finding>,
    pub checks: Vec<Check>,
    /// The most worrying first.
    pub tests: Vec<TestChange>,
}

/// One thing that a check reports.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: String,
    pub category: Category,
    pub severity: Severity,
    pub confidence: Confidence,
    /// The file's display path, or `None` for a commit's message and headers.
    pub path: Option<String>,
    /// Counted from 1, in the version of the file that `side` names.
    pub line: Option<u32>,
    pub side: Side,
    /// The full id of the commit that brought it, where that matters.
    pub commit: Option<String>,
    pub message: String,
    pub advice: String,
    /// Sixteen hex digits, unique in a report, that survive a shift of lines and a rebase.
    pub fingerprint: String,
}

impl Finding {
    /// The message for plain text, where a model's or a tool's words must not pass for Holdbay's.
    pub fn attributed_message(&self) -> String {
        let author = match self.category {
            Category::Model | Category::Claim => "model",
            // Its rule starts with the name of its reviewer.
            Category::External => self.rule.split('/').next().unwrap_or_default(),
            _ => return self.message.clone(),
        };
        format!("({author}) {}", self.message)
    }

    /// The order of a report.
    pub(crate) fn by_weight(a: &Self, b: &Self) -> Ordering {
        (Reverse(a.severity), &a.path, a.line).cmp(&(Reverse(b.severity), &b.path, b.line))
    }
}

/// How sure a check is, apart from how bad the thing would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Deserialize, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// The version of a file that a finding points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Deserialize, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Side {
    /// The file as the head has it.
    New,
    /// The file as the merge-base has it.
    Old,
    /// Only a commit on the way, or a commit's message.
    History,
}

/// One reviewer's run over a change.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub name: CheckName,
    pub status: CheckStatus,
    /// What was read, what was left out, and why a failed check failed.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Deserialize, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CheckStatus {
    Running,
    /// It finished and found nothing above a note.
    Passed,
    /// It finished and warns or blocks.
    Flagged,
    /// It could not finish.
    Failed,
    NotConfigured,
}
