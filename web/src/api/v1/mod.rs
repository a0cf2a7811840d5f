//! The JSON of `/api/v1`, which the CLI's `--json` also prints.
//!
//! Scripts depend on these names, so they are types of their own and not the gateway's. Add
//! fields freely; never rename or remove one. `docs/openapi.json` is generated from them, with
//! their comments.

mod access;
mod agent;
mod change;
mod check_log;
mod model;
mod notices;
mod outlook;
mod people;
mod promotion;
mod prune;
mod reading;
mod requests;
mod runs;
mod setup;
mod test_change;
mod test_evidence;
mod thread;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use access::{
    Access, Denial, Exposure, GivenIssue, GrantCall, Issue, IssueComment, MoreAccess, Observation,
};
pub use agent::{
    AgentMessage, AgentReply, AgentStatus, AgentSummary, AgentsChange, AgentsCheck, Answer,
    AnswerTask, Patience, Receipt, Stuck, Wake, Worded, parse_timeout,
};
pub use change::{
    Blocker, Change, ChangeDetail, Changes, Check, Decision, Diff, Event, Events, Finding, Reason,
    ReviewedChange, Revision, SharedCommits,
};
pub use check_log::{CheckLog, LogSection};
pub use model::{Conversation, Message, ModelReview, Pointer, Transcript, Usage};
pub use notices::{Deliveries, Delivery, TestNotice};
pub use outlook::{Conflicts, ListedChange, Outlook, Rival, Size, Trials};
pub use people::{
    CreatedToken, Invitation, Me, NewInvitation, NewPerson, NewToken, People, Person, PersonChange,
    PersonalToken, PersonalTokens,
};
pub use promotion::{CiResult, ForgeComment, Promotion, Proposal, PullRequest, Way};
pub use prune::{Prune, Pruned, PrunedTask};
pub use reading::{Reveal, Revealed, SetViewed, Viewed};
pub use requests::{
    Approve, Choices, Close, Forward, NewRepo, NewTask, NewWebhook, Override, Promote,
    PromotionChange, Recheck, Removal, RenewTask, RepoChange, RequestChanges, TokenSource, Waive,
    Which, WhichEvents,
};
pub use runs::{EndRun, TaskDetail};
pub use setup::{
    AddStep, CreatedTask, Identity, PromotionSettings, Repo, Repos, SignInLink, Task, Tasks,
    Webhook,
};
pub use test_change::TestChange;
pub use test_evidence::{NamedTest, TestCounts, TestEvidence, TestGroup, TestRun};
pub use thread::{
    Markdown, NewReply, NewThread, Preview, SendFinding, Thread, ThreadComment, Threads,
};

pub use crate::scope::ScopeQuery;

/// The media type of a reply that comes as one JSON value a line.
pub const JSON_LINES: &str = "application/x-ndjson";

/// The body of every reply that is not a success.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub error: Problem,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub kind: String,
    pub message: String,
    pub hint: Option<String>,
}
