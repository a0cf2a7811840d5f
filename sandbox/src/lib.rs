//! Runs a command in isolation. It knows nothing of reviews or forges.
//!
//! The isolation is another program's: each [back end](backend) only builds the command line that
//! starts Holdbay's own binary inside, as the [entry](entry). The entry fetches its order over one
//! Unix socket, and bridges a loopback port to a second, behind which stands the [`Door`].

mod backend;
mod conduit;
mod door;
mod entry;
mod error;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod host;
mod janitor;
mod job;
mod launcher;
mod limits;
mod log;
mod processes;
mod protocol;
mod supervisor;
mod terminal;
mod workspace;

use std::collections::BTreeMap;
use std::path::Path;

use holdbay_config::{BackendKind, SandboxSettings};

pub use door::{DOOR_HEADER, Denial, DenialLog, DenialReason, Door, Witness, remove_hop_headers};
pub use entry::{ENTRY_COMMAND, enter};
pub use error::{Error, Result};
pub use host::Host;
pub use job::{DOOR_URL, Ending, HOME_FOLDER, Job, Outcome, SetupStep, Streams};
pub use limits::Limits;
pub use log::Log;
pub use workspace::Workspace;

use backend::Backend;

/// A back end that is installed, with its settings. It runs any number of jobs at once.
#[derive(Debug)]
pub struct Sandbox {
    kind: BackendKind,
    backend: Box<dyn Backend>,
    env: BTreeMap<String, String>,
    limits: Limits,
    setup_steps: Vec<SetupStep>,
}

impl Sandbox {
    /// Fails with what to install if the chosen back end is missing. It never tries another.
    pub fn choose(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        let kind = settings.backend.unwrap_or_default();
        Ok(Self {
            kind,
            backend: backend::open(kind, settings, host)?,
            env: settings.env.clone(),
            limits: Limits::from(settings),
            setup_steps: Vec::new(),
        })
    }

    pub fn kind(&self) -> BackendKind {
        self.kind
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// What a person must be told at each run, where the isolation is weaker than usual.
    pub fn caveat(&self) -> Option<&'static str> {
        self.backend.caveat()
    }

    /// Whether [`Self::adopt_project`] has any use for the project's files.
    pub fn wants_project(&self) -> bool {
        self.backend.wants_project()
    }

    /// Takes on the environment that a project describes, which can take minutes the first time.
    ///
    /// `files` holds the base branch, and must be out of any agent's reach. It may go afterwards.
    pub async fn adopt_project(&mut self, files: &Path) -> Result<()> {
        self.setup_steps = self.backend.adopt_project(files).await?;
        Ok(())
    }

    /// What the adopted project wants run, in order and each as a job, before any other command.
    pub fn setup_steps(&self) -> &[SetupStep] {
        &self.setup_steps
    }

    /// An error means that the sandbox did not start. Dropping the future ends the job.
    pub async fn run(&self, workspace: &Workspace, job: Job) -> Result<Outcome> {
        supervisor::run(self, workspace, job).await
    }

    /// Deletes a workspace, with whatever the back end keeps of it elsewhere.
    pub async fn remove(&self, workspace: Workspace) -> Result<()> {
        self.backend.discard(&workspace).await?;
        tokio::task::spawn_blocking(move || workspace.remove()).await.map_err(Error::new)?
    }
}
