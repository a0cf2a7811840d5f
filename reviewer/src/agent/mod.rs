//! The model reviewer: it investigates a change, and can only add findings.

mod client;
mod transcript;

use git2::Repository;
use holdbay_config::{CheckName, ModelSettings, ReviewSettings};
use serde::{Deserialize, Serialize};

pub use client::{
    Cache, Model, ModelError, NoCache, Reply, Request, Stop, Tool, ToolCall, ToolResult, Turn,
    Usage,
};
pub use transcript::{Conversation, Message, Speaker, Transcript};

use crate::change::Change;
use crate::{Check, CheckStatus, Finding, Report, Side};

/// What is known about a change beside its commits. None of it needs to be masked.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    /// What the agent was asked to do, in a person's words. It may be empty.
    pub task: &'a str,
    /// What the agent says that it did.
    pub summary: Option<&'a str>,
    /// What the other checks found.
    pub report: &'a Report,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub model: &'a ModelSettings,
    /// For the severities, and the paths to leave alone.
    pub review: &'a ReviewSettings,
}

/// All text in it is masked and safe to print, and none of the model's is to be trusted.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub check: Check,
    /// The model's alone. A check that failed may still have some.
    pub findings: Vec<Finding>,
    /// What the change does, from the blind pass. It may be empty.
    pub summary: String,
    pub look_first: Vec<Pointer>,
    /// What this review spent. Cached parts cost nothing.
    pub usage: Usage,
    pub transcript: Transcript,
}

impl Outcome {
    /// Adds the findings to the rules' report, and puts the check in its place.
    pub fn add_to(&self, report: &mut Report) {
        report.checks.retain(|check| check.name != CheckName::Model);
        report.checks.push(self.check.clone());
        report.findings.extend_from_slice(&self.findings);
        report.findings.sort_by(Finding::by_weight);
    }
}

/// A line that deserves a person's first look.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Pointer {
    pub path: String,
    pub line: u32,
    pub side: Side,
    pub reason: String,
}

/// Reviews a change with a model. Whatever goes wrong ends in a failed check.
pub fn review(
    _repo: &Repository,
    _change: &Change,
    _brief: Brief<'_>,
    _settings: Settings<'_>,
    _model: &dyn Model,
    _cache: &dyn Cache,
) -> Outcome {
    let detail = "The model reviewer is not built yet.".to_owned();
    Outcome {
        check: Check { name: CheckName::Model, status: CheckStatus::Failed, detail },
        findings: Vec::new(),
        summary: String::new(),
        look_first: Vec::new(),
        usage: Usage::default(),
        transcript: Transcript::default(),
    }
}
