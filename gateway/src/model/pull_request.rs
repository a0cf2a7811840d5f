//! A change's pull request, and what happens to it on the forge.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{ChangeId, CommentId, Timestamp};
use crate::store::Json;

/// What we last heard of a change's pull request. Its texts are masked and printable.
#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct PullRequestRecord {
    pub(crate) change_id: ChangeId,
    pub number: i64,
    pub url: String,
    pub state: PullRequestState,
    #[sqlx(try_from = "crate::store::Flag")]
    pub is_draft: bool,
    #[sqlx(try_from = "Json")]
    pub ci: Vec<CiResult>,
    /// As we last sent it. Someone may have edited it on the forge since.
    pub(crate) wording: Wording,
    /// The approval's commit status has yet to be set.
    #[sqlx(try_from = "crate::store::Flag")]
    pub(crate) owes_status: bool,
    /// The forge's sign of activity when the comments were last read.
    pub(crate) activity: String,
    /// When that reading began.
    pub(crate) read_at: Timestamp,
    pub(crate) news_at: Timestamp,
    /// Why the last attempt to read it failed, if it did.
    pub error: Option<String>,
}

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

/// A comment as a person can read it here. An edit makes it a new one, so that what a person
/// passes on is what they read.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct CommentRecord {
    pub id: CommentId,
    #[sqlx(flatten)]
    pub comment: Comment,
    /// Who passed it on to the agent, if anyone has.
    pub forwarded_by: Option<String>,
}

impl Comment {
    /// `path:line`, or as much of that as the comment has.
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(self.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
    }
}
