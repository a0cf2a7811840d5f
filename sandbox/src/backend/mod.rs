//! The programs that do the isolating, behind one trait.

mod bubblewrap;

use std::fmt;
use std::path::Path;
use std::process::Command;

use async_trait::async_trait;
use holdbay_config::{BackendKind, SandboxSettings};
use rustix::process::Pid;
use tokio::process::Child;

use crate::protocol::View;
use crate::{Error, Host, Limits, Result, Workspace};

/// Where things are mounted by a back end that gives each job a file system of its own.
mod inside {
    pub(super) const ROOT: &str = "/holdbay";
    pub(super) const PROJECT: &str = "/holdbay/project";
    pub(super) const HOME: &str = "/holdbay/home";
    pub(super) const TOOLS: &str = "/holdbay/bin";
    pub(super) const PROGRAM: &str = "/holdbay/bin/holdbay";
    pub(super) const SOCKETS: &str = "/holdbay/run";
    /// The same in every job, so that an address that a job has saved stays right.
    pub(super) const PORT: u16 = 7700;
}

/// One job's start.
pub(crate) struct Launch<'a> {
    /// Holds the sockets, and goes with the job. Its name is unique, and only we may enter it.
    pub(crate) folder: &'a Path,
    pub(crate) workspace: &'a Workspace,
    pub(crate) limits: Limits,
    pub(crate) has_terminal: bool,
}

#[async_trait]
pub(crate) trait Backend: fmt::Debug + Send + Sync {
    /// The command that runs the entry inside, with none of the host's variables, and passes its
    /// streams on. It must not end before the sandbox has.
    async fn launcher(&self, launch: &Launch<'_>) -> Result<(Command, View)>;

    /// Ends a job that cannot be asked to. The launcher is killed afterwards.
    async fn kill(&self, launch: &Launch<'_>, launcher: &mut Child);

    /// The error for a launcher that ended before the entry ran. `said` is empty if it was shown.
    fn explain_failed_start(&self, said: &str) -> Error;

    /// The ancestor of the job's processes, unless the back end holds it to its limits by itself.
    async fn process_to_watch(&self, _: &Launch<'_>, launcher: Option<Pid>) -> Option<Pid> {
        launcher
    }

    fn wants_project(&self) -> bool {
        false
    }

    async fn adopt_project(&mut self, _files: &Path) -> Result<()> {
        Ok(())
    }

    /// Deletes those of a workspace's files that we cannot.
    async fn discard(&self, _: &Workspace) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn open(
    kind: BackendKind,
    settings: &SandboxSettings,
    host: &Host,
) -> Result<Box<dyn Backend>> {
    if !cfg!(target_os = "linux") {
        return Err(Error::new("sandboxes need Linux")
            .with_hint("Run this in a Linux virtual machine that can reach the gateway."));
    }
    match kind {
        BackendKind::Bubblewrap => Ok(Box::new(bubblewrap::Bubblewrap::find(settings, host)?)),
        BackendKind::Container | BackendKind::User => Err(Error::new("not built yet")),
    }
}

/// The paths that the user named, vetted.
fn named_paths(settings: &SandboxSettings, host: &Host) -> Result<Vec<std::path::PathBuf>> {
    let paths = host.shareable(&settings.read_only)?;
    match paths.iter().find(|path| path.starts_with(inside::ROOT) || *path == Path::new("/tmp")) {
        Some(taken) => Err(Error::new(format!("the sandbox has its own {}", taken.display()))
            .with_hint("Name another folder.")),
        None => Ok(paths),
    }
}
