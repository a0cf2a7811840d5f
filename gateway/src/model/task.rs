//! One piece of work given to one agent.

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
    /// Its agent needs a person, and has no change under review to say so on.
    pub stuck: Option<Stuck>,
    /// What a person said the last time that it did.
    pub answer: Option<Answer>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub(crate) revoked_at: Option<Timestamp>,
    /// When its last open change was merged or closed.
    pub(crate) ended_at: Option<Timestamp>,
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
