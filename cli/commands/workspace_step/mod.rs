//! What `holdbay run` does to a clone, before and after the agent. It runs inside the sandbox.
//!
//! A clone's settings can make git run any program, so no git outside ever opens one.

mod git;
mod lost;
mod prepare;
mod push;
mod unsaved;

use serde::Serialize;

use crate::error::{Result, Status};
use crate::output;

pub(crate) const COMMAND: &str = "workspace-step";
/// Stands for the door in a clone's settings, since the door's port can change between jobs.
pub(crate) const GATEWAY_ALIAS: &str = "http://holdbay.invalid";

/// The error is for a person to read.
type Step<T = ()> = std::result::Result<T, String>;

/// Each prints its [`Step`] as JSON, and passes on what git says to a person on standard error.
#[derive(clap::Subcommand)]
pub(crate) enum WorkspaceStep {
    /// Clone the task's repo, and switch to a branch
    Clone { repo: String, branch: String },
    /// Bring a kept clone up to date
    Refresh { repo: String },
    /// Push the commits that are left, and say what is still unsaved
    Save { repo: String, branch: String },
    /// Say what is unsaved
    Inspect {
        /// The gateway has no change of the task's, whatever the clone has pushed
        #[arg(long)]
        no_change: bool,
    },
}

impl WorkspaceStep {
    pub(super) fn run(self) -> Result {
        match self {
            Self::Clone { repo, branch } => reply(&prepare::clone(&repo, &branch)),
            Self::Refresh { repo } => reply(&prepare::refresh(&repo)),
            Self::Save { repo, branch } => reply(&push::save(&repo, &branch)),
            Self::Inspect { no_change: false } => reply(&unsaved::inspect()),
            Self::Inspect { no_change: true } => reply(&unsaved::inspect_without_change()),
        }
    }
}

fn reply(step: &Step<impl Serialize>) -> Result {
    output::print_json(step)?;
    Ok(Status::Done)
}
