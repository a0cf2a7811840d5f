//! What an agent says of its work, and a person's answer. All texts are masked and printable.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::Timestamp;
use crate::store::Flag;

/// Why an agent needs a person before it can go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stuck {
    pub cause: StuckCause,
    /// May hold newlines.
    pub reason: String,
    pub since: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StuckCause {
    /// The agent said so, and the reason is in its own words.
    Said,
    /// Too many revisions in a row were blocked, and the reason is ours.
    Blocked,
}

/// A person's answer to an agent that was stuck with no change under review.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub person: String,
    pub message: String,
    pub at: Timestamp,
    /// The agent has yet to push, or, with work already pushed, to hear it from `wait`.
    pub(crate) is_news: bool,
}

/// The agent's own account of a change. Nothing vouches for it.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct AgentSummary {
    /// Markdown.
    pub text: String,
    /// The number of the revision that was the newest when it was written.
    pub revision: i64,
    /// Counts those of that revision, from 1.
    pub(crate) version: i64,
    pub written_at: Timestamp,
}

/// What an agent has done about a change since a person last spoke to it.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub(crate) struct Effort {
    /// Its word that it is stuck on the newest revision.
    pub(crate) plea: Option<Stuck>,
    /// How many revisions it has pushed since the last that was not blocked, the newest included.
    pub(crate) tries: i64,
    /// How many of those may be blocked, as the settings had it at the last push.
    pub(crate) most_tries: Option<i64>,
    /// It has replied to every comment, with no push since.
    #[sqlx(try_from = "Flag")]
    pub(crate) has_replied: bool,
}
