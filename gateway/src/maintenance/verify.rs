//! Checks that the data is sound and fits together, while its server goes on.
//!
//! Rows are read before the files that they name, which are written first.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt, stream};
use git2::Repository;

use super::{Contents, Fault, FaultKind, Fence, Maintenance, objects};
use crate::credentials::Credentials;
use crate::git::GitProgram;
use crate::mirror::tip_of;
use crate::model::{BranchName, CommitId, Repo, TaskId};
use crate::store::{Database, Store, StoredRevision};
use crate::{DataDir, ErrorKind, Result, blocking, format, installation};

#[derive(Debug, Default)]
pub struct Verification {
    /// What was checked. With a fault in the database, nothing else is.
    pub contents: Contents,
    pub faults: Vec<Fault>,
}

/// One installation, as it is being checked.
pub(super) struct Verifier<'a> {
    pub(super) data: &'a DataDir,
    pub(super) store: &'a Store,
    pub(super) git: &'a GitProgram,
}

impl Maintenance {
    /// It mends nothing.
    pub async fn verify(&self) -> Result<Verification> {
        let git = GitProgram::find(self.environment.clone()).await?;
        let store = match installation::connect_to_existing(&self.data, &self.database).await {
            // A file that SQLite cannot even open.
            Err(error)
                if error.kind() == ErrorKind::Internal
                    && matches!(self.database, Database::Sqlite(_)) =>
            {
                let faults = vec![Fault::in_database(error.to_string())];
                return Ok(Verification { faults, ..Verification::default() });
            }
            connected => connected?,
        };
        let verify = async {
            format::ensure_current(&store).await?;
            let _fence = Fence::for_reading(&self.data).await?;
            Verifier { data: &self.data, store: &store, git: &git }.run().await
        };
        let outcome = verify.await;
        store.close().await;
        outcome
    }
}

impl Verifier<'_> {
    pub(super) async fn run(&self) -> Result<Verification> {
        let mut found = Verification::default();
        found.faults.extend(self.store.faults().await?.iter().map(Fault::in_database));
        if !found.faults.is_empty() {
            return Ok(found);
        }
        found.contents.changes = self.store.read().await?.count_stored_changes().await?;
        if !Credentials::has_key(&self.data.credentials()) {
            found.faults.push(Fault::missing_key());
        }
        let repos = self.store.read().await?.repos().await?;
        for repo in &repos {
            if let Some(name) = &repo.credential
                && let Some(cause) = Credentials::trouble_with(&self.data.credentials(), name)
            {
                let problem = format!("cannot read its token: {cause}");
                found.faults.push(Fault::in_credential(&repo.name, &problem));
            }
        }
        for repo in &repos {
            let tasks = self.store.read().await?.stored_tasks(repo.id).await?;
            found.contents.add_repo(tasks.len());
            let faults = self.repo(repo, tasks).await?;
            // A repo that was removed meanwhile is rightly gone.
            if self.store.read().await?.stored_repos().await?.iter().any(|it| it.id == repo.id) {
                found.faults.extend(faults);
            }
        }
        Ok(found)
    }

    async fn repo(&self, repo: &Repo, tasks: Vec<(TaskId, BranchName)>) -> Result<Vec<Fault>> {
        let faults = self.repository(repo, None, self.data.mirror(&repo.folder), None).await?;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let of_tasks = stream::iter(tasks).map(|(task, base)| self.task(repo, task, base));
        Ok([faults, of_tasks.buffered(cores).try_concat().await?].concat())
    }

    async fn task(&self, repo: &Repo, task: TaskId, base: BranchName) -> Result<Vec<Fault>> {
        let revisions = self.store.read().await?.stored_revisions(task).await?;
        let (mirror, path) = (self.data.mirror(&repo.folder), self.data.task(&repo.folder, task));
        let storage = path.clone();
        let (forges_tip, unpinned) = blocking(move || {
            // What cannot be opened has a fault of its own.
            let mirror = Repository::open_bare(mirror).ok();
            let tip = mirror.and_then(|mirror| tip_of(&mirror, &base.full_ref()).ok()?);
            Ok((tip, revision_faults(&storage, &revisions)))
        })
        .await?;
        let mut faults = self.repository(repo, Some(task), path, forges_tip).await?;
        faults.extend(unpinned.into_iter().map(|fault| fault.at(&repo.name, Some(task))));
        Ok(faults)
    }

    async fn repository(
        &self,
        repo: &Repo,
        task: Option<TaskId>,
        path: PathBuf,
        sound: Option<CommitId>,
    ) -> Result<Vec<Fault>> {
        if !path.try_exists()? {
            return Ok(vec![Fault::missing_repository(&repo.name, task, &path)]);
        }
        let problems = objects::problems(self.git, &path, sound).await?;
        let in_git = problems.iter().map(|problem| Fault::in_repository(&repo.name, task, problem));
        let hint = match task {
            Some(_) => "Put it back from a backup, or delete it and have the agent push it again.",
            None => "Delete it. It is fetched from the forge again when it is needed.",
        };
        let damaged = blocking(move || Ok(objects::damaged_lfs_objects(&path))).await?;
        let in_lfs = damaged.iter().map(|file| {
            let problem = format!("{} does not match its SHA-256", file.display());
            FaultKind::Lfs.fault(problem, hint).at(&repo.name, task)
        });
        Ok(in_git.chain(in_lfs).collect())
    }
}

fn revision_faults(path: &Path, revisions: &[StoredRevision]) -> Vec<Fault> {
    let repository = Repository::open_bare(path).ok();
    let fault = |StoredRevision { revision, awaits_review, .. }: &StoredRevision| {
        let (commit, pin) = (revision.commit_id, revision.pin());
        let name = format!("revision {} of change {}", revision.number, revision.change_id);
        let Some(repository) = repository.as_ref().filter(|it| it.find_commit(commit.0).is_ok())
        else {
            return Some(FaultKind::Revision.fault(
                format!("{name} lacks its commit {commit}"),
                "Put the task's folder back from a backup, or close the change.",
            ));
        };
        match tip_of(repository, &pin) {
            Ok(Some(pinned)) if pinned == commit => None,
            Ok(None) if *awaits_review => None,
            _ => Some(FaultKind::Revision.fault(
                format!("{name} is not pinned to its commit"),
                format!("In the task's folder, run `git update-ref {pin} {commit}`."),
            )),
        }
    };
    revisions.iter().filter_map(fault).collect()
}
