//! One piece of work given to one agent.

use std::collections::BTreeSet;
use std::fmt;

use holdbay_config::AllowList;
use serde::{Deserialize, Serialize};

use super::{Answer, BranchName, RepoId, RepoName, Stuck, TaskId, TaskName, Timestamp};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Task {
    pub id: TaskId,
    pub repo: RepoName,
    pub(crate) repo_id: RepoId,
    pub(crate) repo_folder: String,
    pub name: TaskName,
    pub description: String,
    pub base: BranchName,
    pub access: TaskAccess,
    /// Its agent needs a person, and has no change under review to say so on.
    pub stuck: Option<Stuck>,
    /// What a person said the last time that it did.
    pub answer: Option<Answer>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub(crate) revoked_at: Option<Timestamp>,
    /// Set if it was the end of a run that revoked the token, and not a person's choice.
    pub(crate) run_ended_at: Option<Timestamp>,
    /// When its last open change was merged or closed.
    pub(crate) ended_at: Option<Timestamp>,
}

/// What a person gave a task, beyond what the settings give every task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskAccess {
    pub allow: AllowList,
    pub grants: BTreeSet<String>,
    pub issue: Option<i64>,
}

/// Whether a task's token works, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum TaskStatus {
    Active,
    Expired,
    Ended,
    Revoked,
}

impl Task {
    /// The answer, until the agent pushes.
    pub(crate) fn fresh_answer(&self) -> Option<&Answer> {
        self.answer.as_ref().filter(|answer| answer.is_news)
    }

    /// Whether its token is revoked only because its run is over.
    pub fn has_run_ended(&self) -> bool {
        self.run_ended_at.is_some()
    }

    /// Whether a person has revoked its token, and so wants no more of it.
    pub(crate) fn is_called_off(&self) -> bool {
        self.revoked_at.is_some() && !self.has_run_ended()
    }

    pub fn status(&self) -> TaskStatus {
        if self.revoked_at.is_some() {
            TaskStatus::Revoked
        } else if self.ended_at.is_some() {
            TaskStatus::Ended
        } else if self.expires_at <= Timestamp::now() {
            TaskStatus::Expired
        } else {
            TaskStatus::Active
        }
    }
}

impl TaskAccess {
    pub(crate) fn joined(&self, more: &Self) -> Self {
        Self {
            allow: self.allow.joined(&more.allow),
            grants: &self.grants | &more.grants,
            issue: self.issue.or(more.issue),
        }
    }
}

impl fmt::Display for TaskAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let issue = self.issue.map(|number| format!("issue #{number}"));
        let grants = self.grants.iter().map(|name| format!("the grant {name}"));
        let parts: Vec<_> = issue.into_iter().chain(grants).chain(self.allow.entries()).collect();
        parts.join(", ").fmt(f)
    }
}
