//! One task's bare repository. It borrows the mirror's objects, and no other task can name its own.

use std::fs;
use std::path::{Path, PathBuf};

use git2::Repository;

use crate::data_dir::{ignore_missing, sync_path};
use crate::git::{remove_stale_locks, remove_unfinished_pushes};
use crate::mirror::tip_of;
use crate::model::{BranchName, CommitId, Revision, TaskId};
use crate::store::Lock;
use crate::{Agent, Gateway, Result, blocking};

pub(crate) const PINS: &str = "refs/quarantine";
/// Read-only branches that follow the forge, whatever the agent pushes.
pub(super) const UPSTREAM: &str = "upstream";

const CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[gc]\n\tauto = 0\n";
/// Relative, so that the data folder can be moved.
const ALTERNATES: &str = "../../../mirror.git/objects\n";

#[derive(Clone, Debug)]
pub(crate) struct TaskStorage(PathBuf);

impl TaskStorage {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// `open_bare`, since a plain `open` obeys grafts.
    pub(crate) fn open(&self) -> Result<Repository> {
        Ok(Repository::open_bare(&self.0)?)
    }

    /// Objects that are written through it stay in memory, and go with it.
    pub(crate) fn open_for_scratch(&self) -> Result<Repository> {
        /// Above that of the folders of objects.
        const PRIORITY: i32 = 1000;
        let repository = self.open()?;
        repository.odb()?.add_new_mempack_backend(PRIORITY)?;
        Ok(repository)
    }

    /// Written by hand, so that no template or default of the user's has a say.
    pub(crate) fn create(&self, base: &BranchName, tip: CommitId) -> Result<()> {
        // A task whose row was never committed can have left this folder.
        ignore_missing(fs::remove_dir_all(&self.0))?;
        for folder in ["objects/info", "objects/pack", "refs/heads"] {
            fs::create_dir_all(self.0.join(folder))?;
        }
        let head = format!("ref: {}\n", base.full_ref());
        for (file, text) in
            [("HEAD", &*head), ("config", CONFIG), ("objects/info/alternates", ALTERNATES)]
        {
            fs::write(self.0.join(file), text)?;
            sync_path(&self.0.join(file))?;
        }
        for folder in ["objects/info", "objects", "refs"] {
            sync_path(&self.0.join(folder))?;
        }
        self.follow_base(base, tip)?;
        Ok(self.0.ancestors().take(2).try_for_each(sync_path)?)
    }

    /// Moves `upstream/<base>` to the forge's tip, and `<base>` too unless that would drop a commit.
    ///
    /// Resetting a base that the agent pushed to would make its next `pull --rebase` lose work.
    pub(super) fn follow_base(&self, base: &BranchName, tip: CommitId) -> Result<()> {
        let repository = self.open()?;
        let upstream = upstream_ref(base);
        let followed = tip_of(&repository, &upstream)?;
        if followed == Some(tip) {
            return Ok(());
        }
        let nothing_is_lost = match tip_of(&repository, &base.full_ref())? {
            Some(own) => Some(own) == followed || repository.graph_descendant_of(tip.0, own.0)?,
            None => true,
        };
        if nothing_is_lost {
            self.write_ref(&repository, &base.full_ref(), tip)?;
        }
        self.write_ref(&repository, &upstream, tip)
    }

    /// Safe to repeat: the row is written first, and whoever finds it without its pin adds that.
    pub(crate) fn pin(&self, repository: &Repository, revision: &Revision) -> Result<()> {
        let name = revision.pin();
        if tip_of(repository, &name).is_ok_and(|pinned| pinned == Some(revision.commit_id)) {
            return Ok(());
        }
        self.write_ref(repository, &name, revision.commit_id)
    }

    pub(crate) fn write_ref(
        &self,
        repository: &Repository,
        name: &str,
        tip: CommitId,
    ) -> Result<()> {
        let path = self.0.join(name);
        let existing = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&self.0);
        repository.reference(name, tip.0, true, "")?;
        // The file, and each folder that has a new entry.
        Ok(path
            .ancestors()
            .take_while(|path| path.starts_with(existing))
            .try_for_each(sync_path)?)
    }

    /// Clears what an interrupted push left. The caller holds the task's lock.
    pub(super) fn sweep(&self) -> Result<()> {
        remove_stale_locks(&self.0)?;
        remove_unfinished_pushes(&self.0)
    }
}

/// The ref that holds the last tip of the base that the task was shown.
pub fn upstream_ref(base: &BranchName) -> String {
    // Git cannot keep a branch `upstream` beside a branch `upstream/upstream`.
    let namespace = if base.as_str() == UPSTREAM { "refs" } else { "refs/heads" };
    format!("{namespace}/{UPSTREAM}/{base}")
}

impl Revision {
    /// The ref that keeps this revision, whatever the agent does to its branch.
    pub fn pin(&self) -> String {
        format!("{PINS}/{}/{}", self.change_id, self.number)
    }
}

impl Gateway {
    pub(crate) fn task_storage(&self, repo_folder: &str, task: TaskId) -> TaskStorage {
        TaskStorage(self.0.data.task(repo_folder, task))
    }

    pub(super) fn storage_of(&self, agent: &Agent) -> TaskStorage {
        self.task_storage(&agent.task().repo_folder, agent.task().id)
    }

    pub(crate) async fn sweep_all_tasks(self) {
        for task in self.tasks().await.unwrap_or_default() {
            // Whoever holds the lock is a push, which sweeps for itself.
            let Some(_task) = self.0.store.try_lock(Lock::Task(task.id)).await else { continue };
            let storage = self.task_storage(&task.repo_folder, task.id);
            if let Err(error) = blocking(move || storage.sweep()).await {
                tracing::warn!(task = %task.id, %error, "cannot sweep a task's storage");
            }
        }
    }
}
