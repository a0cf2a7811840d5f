//! The things that the gateway keeps records of. Plain data, with no input or output.

mod agent;
mod change;
mod check_log;
mod event;
mod exposure;
mod git_identity;
mod ids;
mod issue;
mod model_review;
mod names;
mod outlook;
mod paging;
mod person;
mod promotion;
mod pull_request;
mod repo;
mod search;
mod task;
mod thread;
mod time;

pub(crate) use agent::Effort;
pub use agent::{AgentSummary, Answer, Stuck, StuckCause};
pub use change::{
    Change, ChangeSummary, CheckRecord, Decision, DecisionKind, Ending, Facts, FindingRecord,
    Footing, Reason, Revision, SharedCommits,
};
pub use check_log::{CheckLog, LogSection};
pub use event::{Action, ActorKind, Event};
pub(crate) use event::{Actor, NewEvent};
pub use exposure::{Coverage, Denied, Exposure, GrantCall, Injection};
pub(crate) use exposure::{Sighting, SightingKind};
pub use git_identity::GitIdentity;
pub use holdbay_config::Role;
pub use ids::{
    ChangeId, CommentId, CommitId, NoticeId, PostId, PromotionId, RepoId, RevisionId, TaskId,
    ThreadId,
};
pub(crate) use ids::{CheckId, PersonId};
pub use issue::{Issue, IssueComment};
pub use model_review::ModelReview;
pub use names::{BranchName, BranchPattern, PersonName, RepoName, TaskName, TokenName};
pub use outlook::{Conflicts, Extent, MergeStatus, Outlook, Rival, Size, Trials};
pub use paging::{PageNumber, Paged};
pub use person::{Email, PersonRecord, PersonStatus, PersonalToken};
pub use promotion::{Choices, Destination, Identity, Plan, Promotion, PromotionStatus, Route, Way};
pub use pull_request::{
    CiResult, CiStatus, Comment, CommentRecord, PullRequestRecord, PullRequestState, Wording,
};
pub use repo::{ForgeKind, PromotionSettings, Repo};
pub use search::Search;
pub use task::{Task, TaskAccess, TaskStatus};
pub use thread::{Anchor, Column, Lines, Place, Post, Thread};
pub use time::Timestamp;
