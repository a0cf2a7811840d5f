//! Runs a workspace's jobs, for commands that otherwise need no async runtime.

use std::path::Path;
use std::time::Duration;

use holdbay_config::SandboxSettings;
use holdbay_reviewer::text::safe_lines;
use holdbay_sandbox::{Ending, Host, Job, Outcome, Sandbox, Streams};
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio_util::sync::CancellationToken;

use super::{Held, Unsaved};
use crate::commands::workspace_step;
use crate::error::{CliError, Result};
use crate::output;

const STEP_TIME: Duration = Duration::from_mins(30);
const STEP_OUTPUT: usize = 16 << 10;

pub(crate) struct Runner {
    pub(crate) sandbox: Sandbox,
    runtime: Runtime,
}

impl Runner {
    pub(crate) fn new(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        let sandbox = Sandbox::choose(settings, host)?;
        // The worker serves the door, and hears signals between jobs.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { sandbox, runtime })
    }

    pub(crate) fn runtime(&self) -> &Handle {
        self.runtime.handle()
    }

    /// A job that comes before or after the agent's, with no input and a time limit of its own.
    pub(crate) fn chore(command: &[impl AsRef<str>]) -> Job {
        let streams = Streams::Captured { limit: STEP_OUTPUT };
        Job { time_limit: Some(STEP_TIME), ..Job::new(command.iter().map(AsRef::as_ref), streams) }
    }

    /// The job for one of [`workspace_step::WorkspaceStep`].
    pub(crate) fn step(arguments: &[&str]) -> Job {
        Self::chore(&[&["holdbay", workspace_step::COMMAND], arguments].concat())
    }

    pub(crate) fn adopt_project(&mut self, files: &Path, stop: &CancellationToken) -> Result<()> {
        let adoption = stop.run_until_cancelled(self.sandbox.adopt_project(files));
        let stopped = || CliError::cannot_run("it was stopped before its start", "Run it again.");
        Ok(self.runtime.block_on(adoption).ok_or_else(stopped)??)
    }

    pub(crate) fn run(&self, held: &Held, job: Job) -> Result<Outcome> {
        Ok(self.runtime.block_on(self.sandbox.run(&held.workspace, job))?)
    }

    /// The outer error is the sandbox's, and the inner one is why the step failed.
    ///
    /// An agent's settings can have a say in all that a step prints, so that is the agent's text.
    pub(crate) fn run_step<T: DeserializeOwned>(
        &self,
        held: &Held,
        step: Job,
    ) -> Result<Result<T, String>> {
        let Outcome { ending, stdout, stderr, .. } = self.run(held, step)?;
        let said = safe_lines(stderr.to_text().trim_end());
        if !said.is_empty() {
            output::notice(&format!("  {}", output::indented(&said, 2)));
        }
        Ok(match (ending, serde_json::from_slice::<Result<T, String>>(&stdout.to_bytes())) {
            (Ending::Exited(0), Ok(reply)) => reply.map_err(|why| safe_lines(&why)),
            (Ending::Exited(0), Err(_)) => Err("its reply cannot be read".to_owned()),
            (ending, _) => Err(format!("it {ending}")),
        })
    }

    /// Runs a step that says what is unsaved. If that fails, anything may be.
    pub(crate) fn find_unsaved(&self, held: &Held, step: Job) -> Vec<Unsaved> {
        let reply = self.run_step(held, step).unwrap_or_else(|it| Err(it.message().to_owned()));
        reply.unwrap_or_else(|why| {
            output::warn(&format!("cannot look for unsaved work; {}", output::indented(&why, 2)));
            vec![Unsaved::Unknown]
        })
    }

    pub(crate) fn remove(&self, held: Held) -> Result<()> {
        Ok(self.runtime.block_on(self.sandbox.remove(held.workspace))?)
    }
}
