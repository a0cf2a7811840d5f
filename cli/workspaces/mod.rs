//! The workspaces of `holdbay run` on this machine, each a folder with a record and a lock.

mod record;
mod runner;

use std::fs::{DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use holdbay_sandbox::Workspace;

pub(crate) use record::{Placement, Record, Stage, Unsaved, is_open, is_over};
pub(crate) use runner::Runner;

use crate::context::variable;
use crate::error::{CliError, Result};
use crate::output;

const ROOT_VARIABLE: &str = "HOLDBAY_WORKSPACES";
const LOCK: &str = "run.lock";
const BASE: &str = "base";

/// A workspace that a run has left, or is using.
pub(crate) struct Kept {
    pub(crate) path: PathBuf,
    pub(crate) record: Record,
}

/// A workspace that this process alone uses. The system lets go of it even after a crash.
pub(crate) struct Held {
    pub(crate) workspace: Workspace,
    /// There is none until it has a task.
    pub(crate) record: Option<Record>,
    _lock: File,
}

/// Apart from the data folder, which a machine with only a login lacks, and which is backed up.
pub(crate) fn root() -> Option<PathBuf> {
    let usual = || Some(dirs::state_dir()?.join("holdbay/workspaces"));
    std::path::absolute(variable(ROOT_VARIABLE).map(PathBuf::from).or_else(usual)?).ok()
}

/// Call it before choosing a sandbox, which can keep out only the paths that exist.
pub(crate) fn make_root() -> Result<PathBuf> {
    let root = root()
        .ok_or_else(|| CliError::cannot_run("you have no folder for workspaces", name_another()))?;
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&root);
    made.map_err(|cause| unusable(&root, &cause))?;
    Ok(root)
}

/// Oldest task first.
pub(crate) fn kept() -> Result<Vec<Kept>> {
    let Some(root) = root().filter(|root| root.is_dir()) else { return Ok(Vec::new()) };
    let mut kept = Vec::new();
    for entry in root.read_dir().map_err(|cause| unusable(&root, &cause))? {
        let path = entry?.path();
        match Record::read(&path) {
            Ok(record) => kept.extend(record.map(|record| Kept { path, record })),
            Err(cause) => output::warn(&format!("{} is left alone: {cause}", path.display())),
        }
    }
    kept.sort_by_key(|it| (it.record.created_at.clone(), it.record.task_id));
    Ok(kept)
}

impl Kept {
    /// It writes nothing, since a run may be deleting the folder.
    pub(crate) fn is_in_use(&self) -> bool {
        let lock = File::open(self.path.join(LOCK));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// `None` while a run is using it.
    pub(crate) fn try_hold(&self) -> Result<Option<Held>> {
        let Some(lock) = try_lock(&self.path)? else { return Ok(None) };
        // Whoever held it before may have changed it.
        let record = Record::read(&self.path)?;
        Ok(Some(Held { workspace: Workspace::open(&self.path)?, record, _lock: lock }))
    }

    pub(crate) fn hold(&self) -> Result<Held> {
        self.try_hold()?.ok_or_else(|| {
            CliError::refused(
                format!("a run is using the workspace of task {}", self.record.task_id),
                "Let it end, then try again.",
            )
        })
    }
}

impl Held {
    /// The name is only for people who look at the folder.
    pub(crate) fn create(name: &str) -> Result<Self> {
        let root = make_root()?;
        let create = || {
            let private = Permissions::from_mode(0o700);
            let folder =
                tempfile::Builder::new().prefix(name).permissions(private).tempdir_in(&root)?;
            let lock = try_lock(folder.path())?.ok_or(io::ErrorKind::ResourceBusy)?;
            Ok((folder.keep(), lock))
        };
        let (path, lock) = create().map_err(|cause| unusable(&root, &cause))?;
        Ok(Self { workspace: Workspace::open(&path)?, record: None, _lock: lock })
    }

    /// Until then no agent has been in it.
    pub(crate) fn has_clone(&self) -> bool {
        self.record.as_ref().is_some_and(Record::has_clone)
    }

    /// Where the base branch's files are, for a back end that wants them. No job sees it.
    pub(crate) fn base(&self) -> PathBuf {
        self.workspace.root().join(BASE)
    }

    pub(crate) fn set_record(&mut self, record: Record) -> Result<()> {
        let root = self.workspace.root();
        self.record.insert(record).write(root).map_err(|cause| unusable(root, &cause))
    }

    pub(crate) fn amend_record(&mut self, amend: impl FnOnce(&mut Record)) -> Result<()> {
        let Some(mut record) = self.record.take() else { return Ok(()) };
        amend(&mut record);
        self.set_record(record)
    }
}

fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let lock = File::create(folder.join(LOCK))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

fn unusable(folder: &Path, cause: &io::Error) -> CliError {
    CliError::cannot_run(format!("cannot use {}: {cause}", folder.display()), name_another())
}

fn name_another() -> String {
    format!("Name a folder of your own for workspaces in {ROOT_VARIABLE}.")
}
