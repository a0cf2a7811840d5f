//! How a run went: for a person, for a script, and as an exit status.

use holdbay_gateway::resume_command;
use holdbay_sandbox::Ending;
use holdbay_web::api::v1::{Change, Task};
use serde::Serialize;

use crate::commands::show::why_stuck;
use crate::error::Status;
use crate::output::{CAUTION, FAINT, coloured, counted};
use crate::workspaces::{Unsaved, is_open};

/// These are the statuses that `timeout` and shells give.
const OUT_OF_TIME: u8 = 124;
const NOT_STARTED: u8 = 127;
const KILLED: u8 = 137;

#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) task: Task,
    /// `None` if the gateway did not answer.
    pub(super) changes: Option<Vec<LinkedChange>>,
    #[serde(serialize_with = "name_of")]
    pub(super) ending: Ending,
    /// The command's, or what stands for it.
    pub(super) exit_status: u8,
    /// What to do about a command that did not start.
    #[serde(skip)]
    pub(super) advice: Option<String>,
    pub(super) token_revoked: bool,
    /// The folder, if it is kept.
    pub(super) workspace: Option<String>,
    pub(super) unsaved: Vec<Unsaved>,
}

#[derive(Serialize)]
pub(super) struct LinkedChange {
    #[serde(flatten)]
    change: Change,
    url: String,
}

impl Summary {
    /// A command that succeeded is not a success while its commits or its token are astray.
    pub(super) fn status(&self) -> Status {
        let is_astray = |kind: &Unsaved| matches!(kind, Unsaved::Commits | Unsaved::Unknown);
        match self.exit_status {
            0 if !self.token_revoked => Status::CouldNotRun,
            0 if self.unsaved.iter().any(is_astray) => Status::Refused,
            status => Status::Inherited(status),
        }
    }

    pub(super) fn describe(&self) -> String {
        let Task { id, repo, name, stuck, .. } = &self.task;
        let mut lines = Vec::new();
        if !self.ending.is_success() {
            lines.push(format!("{CAUTION}The command {}.{CAUTION:#}", self.ending));
        }
        lines.extend(self.advice.clone());
        match self.changes.as_deref() {
            Some([]) => lines.push("Nothing was pushed.".to_owned()),
            changes => lines.extend(changes.into_iter().flatten().map(LinkedChange::describe)),
        }
        if let Some(stuck) = stuck {
            lines.push(format!("{CAUTION}Task {id} is stuck.{CAUTION:#} {}", why_stuck(stuck)));
            lines.push(format!("Answer with: holdbay task answer {id} -m TEXT"));
        }
        lines.extend(self.workspace.iter().map(|path| match self.unsaved.as_slice() {
            [] => format!("{FAINT}The workspace is kept: {path}{FAINT:#}"),
            kinds => {
                let unsaved = Unsaved::in_words(kinds);
                format!("{CAUTION}The workspace holds {unsaved}, and is kept:{CAUTION:#} {path}")
            }
        }));
        if self.token_revoked {
            let resume = format!(" Go on with: {}", resume_command(repo, name, *id));
            let is_open = |linked: &LinkedChange| is_open(&linked.change);
            let can_go_on = self.workspace.is_some() || self.changes.iter().flatten().any(is_open);
            lines.push(format!("The token is revoked.{}", if can_go_on { &resume } else { "" }));
        }
        lines.join("\n")
    }
}

impl LinkedChange {
    pub(super) fn new(change: Change, origin: &str) -> Self {
        Self { url: format!("{origin}/changes/{}", change.id), change }
    }

    fn describe(&self) -> String {
        let Change { id, revision, state, stuck, blocks, warnings, .. } = &self.change;
        let counts = [(*blocks, "block"), (*warnings, "warning")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let facts = [coloured(state)].into_iter().chain(counts.map(|(n, noun)| counted(n, noun)));
        let facts = facts.collect::<Vec<_>>().join(", ");
        let plea = stuck.as_ref().map(|stuck| format!("\nIt is stuck. {}", why_stuck(stuck)));
        format!(
            "Change {id}, revision {revision}: {facts}  {}{}",
            self.url,
            plea.unwrap_or_default()
        )
    }
}

/// `on_signal` is the status for the signal that stopped the run, if one did.
pub(super) fn exit_status(ending: &Ending, on_signal: Option<u8>) -> u8 {
    match ending {
        Ending::Exited(status) => *status,
        Ending::NotStarted(_) => NOT_STARTED,
        Ending::OutOfTime(_) => OUT_OF_TIME,
        Ending::OutOfMemory(_) | Ending::TooManyProcesses(_) => KILLED,
        Ending::Stopped => on_signal.unwrap_or(KILLED),
    }
}

fn name_of<S: serde::Serializer>(ending: &Ending, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match ending {
        Ending::Exited(_) => "exited",
        Ending::NotStarted(_) => "not-started",
        Ending::OutOfTime(_) => "time-limit",
        Ending::OutOfMemory(_) => "memory-limit",
        Ending::TooManyProcesses(_) => "process-limit",
        Ending::Stopped => "stopped",
    })
}
