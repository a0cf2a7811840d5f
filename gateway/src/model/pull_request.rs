//! A change's pull request, and what happens to it on the forge.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// A pull request's title and description. A squashed commit has them as its message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wording {
    pub title: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum PullRequestState {
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CiResult {
    pub name: String,
    pub status: CiStatus,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CiStatus {
    Running,
    Passed,
    Failed,
    /// Also cancelled, neutral, or waiting to be started by hand.
    Skipped,
}

/// A comment on the forge. Anyone may have written it.
#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Comment {
    /// Unique within the pull request, across the forge's kinds of comment.
    pub(crate) key: String,
    pub author: String,
    pub body: String,
    pub path: Option<String>,
    pub line: Option<i64>,
    pub url: Option<String>,
}
