//! The model reviewer: it investigates a change, and can only add findings.
//!
//! The diff is split into parts. A blind pass puts each part to the model, and a second pass holds
//! the agent's claims against the change. Nothing here trusts the model or the branch: what leaves
//! goes through [`view`], what comes back through [`meter`] and [`citation`], and a review that
//! misses anything fails.

mod answer;
mod cache;
mod citation;
mod client;
mod diff;
mod earlier;
pub mod eval;
mod fence;
mod interview;
mod kinds;
mod ledger;
mod meter;
mod parts;
mod prompt;
mod size;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use git2::Repository;
use holdbay_config::{CheckName, ModelSettings, ReviewSettings};
use serde::{Deserialize, Serialize};

use cache::Slot;
pub(crate) use cache::digest;
pub use client::{
    Cache, Model, ModelError, NoCache, Reply, Request, Stop, Tool, ToolCall, ToolResult, Turn,
    Usage,
};
use diff::Diff;
pub use earlier::Earlier;
use interview::Interviewer;
pub(crate) use kinds::{KINDS, Kind};
use ledger::Ledger;
use meter::Meter;
use parts::Part;
use prompt::{Prompter, Question};
use size::Room;
pub(crate) use size::clip;
use tools::Toolbox;
pub use transcript::{Conversation, Message, Speaker, Transcript};
use view::View;

use crate::change::Change;
use crate::{Check, Finding, Report, Side, text};

/// Keeps an absurd `timeout` from overflowing the clock.
const LONGEST_REVIEW: Duration = Duration::from_hours(24);

/// What is known about a change beside its commits. None of it needs to be masked.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    /// What the agent was asked to do, in a person's words. It may be empty.
    pub task: &'a str,
    /// What the agent says that it did.
    pub summary: Option<&'a str>,
    /// What the other checks found.
    pub report: &'a Report,
    /// What the model found in earlier reviews of the change. The model is not told.
    pub earlier: &'a [Earlier],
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
    repo: &Repository,
    change: &Change,
    brief: Brief<'_>,
    settings: Settings<'_>,
    model: &dyn Model,
    cache: &dyn Cache,
) -> Outcome {
    let deadline = Instant::now() + settings.model.timeout.min(LONGEST_REVIEW);
    let mut ledger = Ledger::new(settings);
    let run = AssertUnwindSafe(|| {
        let view = View::new(repo, change, &settings.model.hidden_paths);
        let room = Room::of(settings.model);
        let toolbox = Toolbox { view: &view, result_bytes: room.tool_result, deadline };
        let meter = Meter::new(model, settings.model, deadline);
        let interviewer = Interviewer::new(meter, settings.model, &toolbox);
        let mut passes = Passes { settings, cache, toolbox: &toolbox, interviewer };
        passes.run(brief, room, &mut ledger);
    });
    // A panic's message may quote the input, so it is left out of the report.
    if catch_unwind(run).is_err() {
        ledger.fail("it ran into a bug in Holdbay".to_owned());
    }
    ledger.into_outcome()
}

struct Passes<'a> {
    settings: Settings<'a>,
    cache: &'a dyn Cache,
    toolbox: &'a Toolbox<'a>,
    interviewer: Interviewer<'a>,
}

impl Passes<'_> {
    fn run(&mut self, brief: Brief<'_>, room: Room, ledger: &mut Ledger<'_>) {
        let view = self.toolbox.view;
        let diff = Diff::write(view, &self.settings.review.leave_alone, room.diff);
        let parts = Part::split(&diff.pieces, room.diff);
        let prompter = Prompter::new(view, brief, room);
        ledger.plan(&diff, parts.len(), prompter.cuts_task());
        ledger.carry(earlier::standing(brief.earlier, view, self.settings.review));
        if parts.is_empty() && !view.change.files.is_empty() {
            return ledger.fail("no changed file could be shown to the model".to_owned());
        }
        for &part in &parts {
            self.settle(&prompter.on_code(part), ledger);
        }
        for question in prompter.on_claims(&diff, &parts, ledger.summaries()) {
            self.settle(&question, ledger);
        }
    }

    /// After a failure nothing more is spent, but what is cached still counts.
    fn settle(&mut self, question: &Question, ledger: &mut Ledger<'_>) {
        let (view, title) = (self.toolbox.view, question.title.clone());
        let slot = Slot::of(question, self.settings.model, self.cache);
        if let Some((finished, earlier)) = slot.recall(self.toolbox) {
            ledger.enter(question, &finished, view);
            ledger.file(Conversation {
                title,
                is_cached: true,
                usage: Usage::default(),
                ..earlier
            });
            return;
        }
        if ledger.has_failed() {
            return ledger.leave_out(question);
        }
        let mut record = Conversation { title, ..Conversation::default() };
        match self.interviewer.put(question, &mut record) {
            Ok(finished) => {
                slot.keep(&finished, &record, view);
                ledger.enter(question, &finished, view);
            }
            Err(failure) => {
                let cause = text::safe_line(&failure.to_string());
                record.failure = Some(cause.clone());
                ledger.fail(cause);
                ledger.leave_out(question);
            }
        }
        ledger.file(record);
    }
}
