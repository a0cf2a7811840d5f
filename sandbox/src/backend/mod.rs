//! The programs that do the isolating, behind one trait.

mod bubblewrap;
pub(crate) mod container;
mod tool;
mod user;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use async_trait::async_trait;
use holdbay_config::{BackendKind, SandboxSettings};
use rustix::process::Pid;
use tokio::process::Child;

use crate::error::Doing;
use crate::protocol::View;
use crate::{Error, Host, Limits, Result, SetupStep, Workspace};

/// Where things are mounted by a back end that gives each job a file system of its own.
mod inside {
    pub(super) const ROOT: &str = "/holdbay";
    pub(super) const PROJECT: &str = "/holdbay/project";
    pub(super) const HOME: &str = "/holdbay/home";
    pub(super) const TOOLS: &str = "/holdbay/bin";
    pub(super) const PROGRAM: &str = "/holdbay/bin/holdbay";
    pub(super) const SOCKETS: &str = "/holdbay/run";
    pub(super) const SCRATCH: [&str; 2] = ["/tmp", "/dev/shm"];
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

impl Launch<'_> {
    /// The workspace's scratch folder, ready for those of the `shown` paths that are mounted in it.
    fn scratch_beneath(&self, shown: &[PathBuf]) -> Result<PathBuf> {
        for path in shown {
            if let Some(within) = inside::SCRATCH.iter().find_map(|it| path.strip_prefix(it).ok()) {
                let made = self.workspace.make_mount_point(within, path.is_dir());
                made.doing(format_args!("show {}", path.display()))?;
            }
        }
        Ok(self.workspace.scratch())
    }
}

#[async_trait]
pub(crate) trait Backend: fmt::Debug + Send + Sync {
    /// The command that runs the entry inside, with none of the host's variables, and passes its
    /// streams on. It must not end before the sandbox has.
    async fn launcher(&self, launch: &Launch<'_>) -> Result<(Command, View)>;

    /// Ends a job that cannot be asked to. The launcher is killed afterwards.
    async fn kill(&self, launch: &Launch<'_>, launcher: &mut Child);

    /// What to run if we are dropped or killed before the job has ended.
    fn clearing_up(&self, _: &Launch<'_>) -> Option<Command> {
        None
    }

    /// The error for a launcher that ended before the entry ran. `said` is empty if it was shown.
    fn explain_failed_start(&self, said: &str) -> Error;

    /// The ancestor of the job's processes, unless the back end holds it to its limits by itself.
    /// `caller` is the process that has asked for the order.
    fn process_to_watch(&self, launcher: Option<Pid>, _caller: Option<Pid>) -> Result<Option<Pid>> {
        Ok(launcher)
    }

    /// What this back end does not stop and a person might think that it does.
    fn caveat(&self) -> Option<&'static str> {
        None
    }

    fn wants_project(&self) -> bool {
        false
    }

    async fn adopt_project(&mut self, _files: &Path) -> Result<Vec<SetupStep>> {
        Ok(Vec::new())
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
    refuse_idle_settings(settings)?;
    match kind {
        BackendKind::Bubblewrap => Ok(Box::new(bubblewrap::Bubblewrap::find(settings, host)?)),
        BackendKind::Container => Ok(Box::new(container::Container::find(settings, host)?)),
        BackendKind::User => Ok(Box::new(user::SeparateUser::find(settings, host)?)),
    }
}

/// Whoever names a runtime and forgets the back end must not get the default one in silence.
fn refuse_idle_settings(settings: &SandboxSettings) -> Result<()> {
    let idle = [
        ("engine", settings.engine.is_some(), BackendKind::Container),
        ("runtime", settings.runtime.is_some(), BackendKind::Container),
        ("image", settings.image.is_some(), BackendKind::Container),
        ("user", settings.user.is_some(), BackendKind::User),
    ];
    match idle.into_iter().find(|(_, is_set, _)| *is_set && settings.backend.is_none()) {
        Some((name, _, kind)) => Err(Error::new(format!("`{name}` is set, but `backend` is not"))
            .with_hint(format!("Add `backend = \"{kind}\"` to [sandbox]."))),
        None => Ok(()),
    }
}

/// The paths that the user named, vetted.
fn named_paths(settings: &SandboxSettings, host: &Host) -> Result<Vec<PathBuf>> {
    let paths = host.shareable(&settings.read_only)?;
    // The temporary folder holds every job's sockets.
    let temporary = std::env::temp_dir().canonicalize().unwrap_or_default();
    let is_taken = |path: &Path| {
        [inside::ROOT, "/proc"].iter().any(|folder| path.starts_with(folder))
            || inside::SCRATCH.iter().chain(&["/dev"]).any(|folder| path == Path::new(folder))
            || temporary.starts_with(path)
    };
    let names = |path: &PathBuf| [Ok(path.clone()), path.canonicalize()].into_iter().flatten();
    let taken = paths.iter().flat_map(names).find(|path| is_taken(path));
    match taken {
        Some(taken) => {
            Err(Error::new(format!("cannot show {}: the sandbox has its own", taken.display()))
                .with_hint("Name another folder."))
        }
        None => Ok(paths),
    }
}
