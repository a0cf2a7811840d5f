//! Entries of the audit log: who did what, when, and to which commit.

use holdbay_reviewer::text::safe_lines;
use strum::{Display, EnumString, VariantArray};

use super::{ChangeId, ChangeSummary, CommitId, RepoName, Task, TaskId, Timestamp};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Event {
    pub id: i64,
    pub at: Timestamp,
    pub actor_kind: ActorKind,
    /// A person's name, a task's name, or "holdbay".
    pub actor: String,
    pub action: Action,
    pub repo: Option<RepoName>,
    pub task_id: Option<TaskId>,
    pub change_id: Option<ChangeId>,
    pub commit_id: Option<CommitId>,
    /// Completes a sentence that starts with the actor. Masked and printable, but may hold newlines.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ActorKind {
    Person,
    Agent,
    Gateway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    SignedIn,
    SignedOut,
    SignInRefused,
    PersonInvited,
    InvitationRevoked,
    PersonAdmitted,
    AccountBound,
    PersonChanged,
    AccessReset,
    PersonRemoved,
    TokenCreated,
    TokenRevoked,
    RepoAdded,
    RepoChanged,
    RepoRemoved,
    TaskCreated,
    AccessGiven,
    TaskRenewed,
    TaskRevoked,
    TaskResumed,
    TaskPruned,
    Pushed,
    PushRefused,
    Summarized,
    Stuck,
    Answered,
    Reviewed,
    RecheckRequested,
    Waived,
    Overridden,
    SecretRevealed,
    Commented,
    ThreadResolved,
    ThreadReopened,
    FindingSent,
    ChangesRequested,
    Approved,
    PromotionRequested,
    Promoted,
    PromotionFailed,
    PullRequestOpened,
    PullRequestClosed,
    CiFinished,
    CommentsForwarded,
    WebhookRegistered,
    Closed,
    Reopened,
    Merged,
    ChangePruned,
    NoticeFailed,
    NoticeSent,
    Restored,
    DatabaseMoved,
}

impl Action {
    pub const ALL: &[Self] = Self::VARIANTS;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Actor<'a> {
    pub(crate) kind: ActorKind,
    pub(crate) name: &'a str,
}

impl<'a> Actor<'a> {
    pub(crate) const GATEWAY: Self = Self { kind: ActorKind::Gateway, name: "holdbay" };

    pub(crate) fn person(name: &'a str) -> Self {
        Self { kind: ActorKind::Person, name }
    }

    pub(crate) fn did(self, action: Action, detail: impl AsRef<str>) -> NewEvent<'a> {
        let detail = safe_lines(detail.as_ref());
        NewEvent { actor: self, action, detail, repo: None, task: None, change: None, commit: None }
    }
}

/// An event on its way into the log.
pub(crate) struct NewEvent<'a> {
    pub(crate) actor: Actor<'a>,
    pub(crate) action: Action,
    pub(crate) detail: String,
    pub(crate) repo: Option<&'a RepoName>,
    pub(crate) task: Option<TaskId>,
    pub(crate) change: Option<ChangeId>,
    pub(crate) commit: Option<CommitId>,
}

impl<'a> NewEvent<'a> {
    pub(crate) fn in_repo(self, repo: &'a RepoName) -> Self {
        Self { repo: Some(repo), ..self }
    }

    pub(crate) fn in_task(self, task: &'a Task) -> Self {
        Self { task: Some(task.id), ..self.in_repo(&task.repo) }
    }

    /// Ties the event to a change and to its newest commit.
    pub(crate) fn in_change(self, change: &'a ChangeSummary) -> Self {
        let event = self.in_repo(&change.repo).at_commit(change.commit_id);
        Self { task: Some(change.task_id), change: Some(change.id), ..event }
    }

    pub(crate) fn at_commit(self, commit: CommitId) -> Self {
        Self { commit: Some(commit), ..self }
    }
}
