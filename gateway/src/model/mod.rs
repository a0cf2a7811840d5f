//! The things that the gateway keeps records of. Plain data, with no input or output.

mod change;
mod event;
mod ids;
mod names;
mod pull_request;
mod repo;
mod task;
mod time;

pub use change::{
    Change, ChangeSummary, CheckRecord, Decision, DecisionKind, Destination, Ending, Facts,
    FindingRecord, Footing, Identity, Promotion, PromotionStatus, Reason, Revision, SharedCommits,
};
pub use event::{Action, ActorKind, Event};
pub(crate) use event::{Actor, NewEvent};
pub use ids::{ChangeId, CommitId, PromotionId, RepoId, RevisionId, TaskId};
pub use names::{BranchName, BranchPattern, RepoName, TaskName};
pub use pull_request::{CiResult, CiStatus, Comment, PullRequestState, Wording};
pub use repo::{ForgeKind, Repo};
pub use task::{Task, TaskStatus};
pub use time::Timestamp;
