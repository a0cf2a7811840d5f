//! What Holdbay asks of a forge beyond git.

use async_trait::async_trait;

use super::Address;
use crate::model::{BranchName, CiResult, Comment, CommitId, Issue, PullRequestState, Wording};
use crate::{Result, Token};

/// One repository on a forge, with the credential for one operation.
///
/// Every method can safely be called twice. A token that the forge does not accept is
/// `Unauthenticated`, any other no is `Refused`, and what may work later is `Forge`.
#[async_trait]
pub(crate) trait Forge: Send + Sync {
    /// Finds out whose the credential is, and refuses one that cannot promote.
    ///
    /// Unless it `pushes_here`, branches go to a fork, and it need only read this repository.
    async fn inspect(&self, pushes_here: bool) -> Result<Access>;

    /// Opens the branch's pull request, or updates the one that is open. `None` on plain git.
    async fn propose(&self, proposal: &Proposal<'_>) -> Result<Option<PullRequest>>;

    /// Sets the commit status `holdbay/approval` to success.
    async fn report_approval(
        &self,
        number: i64,
        commit: CommitId,
        description: &str,
    ) -> Result<StatusOutcome>;

    async fn pull_request(&self, number: i64) -> Result<PullRequest>;

    /// Closes a pull request without a merge, or reopens it.
    async fn set_open(&self, number: i64, is_open: bool) -> Result<PullRequest>;

    /// The newest result of each job on the pull request's head, without our own status.
    async fn ci_results(&self, pull_request: &PullRequest) -> Result<Vec<CiResult>>;

    /// What people and bots wrote on it, oldest first, without the forge's own remarks.
    async fn comments(&self, number: i64) -> Result<Vec<Comment>>;

    /// With its comments, as they are: neither masked nor bounded.
    async fn issue(&self, number: i64) -> Result<Issue>;

    /// Makes the repository send its events to `url`, or renews the hook that already does.
    async fn register_webhook(&self, url: &str, secret: &Token) -> Result<()>;
}

/// What one operation must be allowed to do. A minted token is allowed no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Fetch,
    Push {
        /// GitHub wants a permission of its own for these.
        workflows: bool,
    },
    Inspect,
    /// Opening, updating or closing a pull request, and setting a status.
    Propose,
    /// Reading a pull request with its CI results and comments.
    Follow,
    ReadIssue,
    RegisterWebhook,
}

/// What a credential turned out to be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    /// The account's name on the forge, where the forge tells.
    pub(crate) account: Option<String>,
    /// Each way in which it may do more than Holdbay needs, as a sentence with the remedy.
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Proposal<'a> {
    /// The repository that has the branch, if that is not the target's.
    pub(crate) fork: Option<&'a Address>,
    pub(crate) branch: &'a BranchName,
    pub(crate) target: &'a BranchName,
    pub(crate) wording: &'a Wording,
    /// Whether an open pull request gets the wording too. Someone may have edited it there.
    pub(crate) rewords: bool,
    /// For a new pull request only. An open one stays a draft, or stays ready.
    pub(crate) is_draft: bool,
    /// The one that an earlier promotion opened. It may have been closed since.
    pub(crate) known: Option<i64>,
}

/// A pull request as the forge has it now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PullRequest {
    pub(crate) number: i64,
    pub(crate) url: String,
    pub(crate) state: PullRequestState,
    pub(crate) is_draft: bool,
    /// Some forges take a moment after a push to know it.
    pub(crate) head: Option<CommitId>,
    /// Differs whenever the forge knows of a new comment, which saves reading them all each time.
    pub(crate) activity: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StatusOutcome {
    Set,
    /// Set now, it could pass for the project's CI. Ask again later.
    TooEarly,
    /// The branch is in a fork, and only those who may write to the target can set a status.
    NotAllowed,
}
