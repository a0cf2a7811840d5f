//! The JSON of `/api/v1`, which the CLI's `--json` also prints.
//!
//! Scripts depend on these names, so they are types of their own and not the gateway's. Add
//! fields freely; never rename or remove one.

mod change;
mod requests;
mod setup;

use serde::{Deserialize, Serialize};

pub use change::{
    AgentStatus, Blocker, Change, ChangeDetail, Changes, Check, Decision, Diff, Event, Events,
    Finding, Promotion, Reason, ReviewedChange, Revision, SharedCommits,
};
pub use requests::{
    Approve, NewRepo, NewTask, Override, Promote, Removal, RenewTask, RepoChange, RequestChanges,
    Waive, Which,
};
pub use setup::{AddStep, CreatedTask, Repo, Repos, SignInLink, Task, Tasks};

/// The media type of a reply that comes as one JSON value a line.
pub const JSON_LINES: &str = "application/x-ndjson";

/// The body of every reply that is not a success.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: Problem,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Problem {
    pub kind: String,
    pub message: String,
    pub hint: Option<String>,
}
