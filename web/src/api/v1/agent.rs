//! What an agent sends and is told, and what people see of that.

use std::time::Duration;

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::converted;
use super::{CheckLog, ForgeComment, ReviewedChange, Task, Thread};

/// A reply to an agent, which says the same in words as in its other fields.
pub trait Worded {
    fn text(&self) -> &str;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentStatus {
    pub task: Task,
    pub changes: Vec<AgentsChange>,
    /// The same for reading, with the next step.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentsChange {
    #[serde(flatten)]
    pub change: ReviewedChange,
    pub summary: Option<AgentSummary>,
    pub threads: Vec<Thread>,
    /// Only those that a person has passed on.
    pub forge_comments: Vec<ForgeComment>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Patience {
    /// Seconds, or a time like `10m`, up to an hour. It is 50 seconds if left out.
    pub timeout: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Wake {
    pub reason: String,
    /// `work`, `wait` or `stop`.
    pub next: String,
    pub change: Option<i64>,
    /// Unless the wait timed out, or the token no longer works.
    pub status: Option<AgentStatus>,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// Null if it is about the task as a whole.
    pub change: Option<i64>,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentMessage {
    /// Your words, for a person to read.
    pub message: String,
    /// The change's number. Needed only if your task has several.
    // Not every model's provider takes a schema with a list of types.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "i64")]
    pub change: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentReply {
    /// The thread's number, as the status shows it.
    pub thread: i64,
    /// Your reply, in Markdown.
    pub message: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentsCheck {
    /// The check's name, as the status shows it.
    pub check: String,
    /// The change's number. Needed only if your task has several.
    #[serde(default)]
    #[schemars(with = "i64", skip_serializing_if = "Option::is_none")]
    pub change: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnswerTask {
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentSummary {
    pub text: String,
    /// The one that it was written for.
    pub revision: i64,
    pub written_at: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Stuck {
    /// `said` if the reason is the agent's, or `blocked` if it ran out of tries.
    pub cause: String,
    pub reason: String,
    pub since: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub person: String,
    pub message: String,
    pub at: String,
}

/// Reads how long to wait: seconds, or a time like `10m`.
pub fn parse_timeout(text: &str) -> Option<Duration> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text)).ok()
}

macro_rules! worded {
    ($($reply:ty),*) => {$(
        impl Worded for $reply {
            fn text(&self) -> &str {
                &self.text
            }
        }
    )*};
}

worded!(AgentStatus, CheckLog, Wake, Receipt);

impl From<holdbay_gateway::AgentStatus> for AgentStatus {
    fn from(status: holdbay_gateway::AgentStatus) -> Self {
        Self { text: status.text(), task: status.task.into(), changes: converted(status.changes) }
    }
}

impl From<holdbay_gateway::AgentsChange> for AgentsChange {
    fn from(own: holdbay_gateway::AgentsChange) -> Self {
        Self {
            change: own.change.into(),
            summary: own.summary.map(Into::into),
            threads: own.threads.iter().map(Into::into).collect(),
            forge_comments: converted(own.forge_comments),
        }
    }
}

impl From<holdbay_gateway::Wake> for Wake {
    fn from(wake: holdbay_gateway::Wake) -> Self {
        Self {
            text: wake.text(),
            reason: wake.reason.to_string(),
            next: wake.reason.next().to_string(),
            change: wake.change.map(|id| id.0),
            status: wake.status.map(Into::into),
        }
    }
}

impl From<model::AgentSummary> for AgentSummary {
    fn from(model::AgentSummary { text, revision, written_at, .. }: model::AgentSummary) -> Self {
        Self { text, revision, written_at: written_at.to_string() }
    }
}

impl From<model::Stuck> for Stuck {
    fn from(model::Stuck { cause, reason, since }: model::Stuck) -> Self {
        Self { cause: cause.to_string(), reason, since: since.to_string() }
    }
}

impl From<model::Answer> for Answer {
    fn from(answer: model::Answer) -> Self {
        Self { person: answer.person, message: answer.message, at: answer.at.to_string() }
    }
}
