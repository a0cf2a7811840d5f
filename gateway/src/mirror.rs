//! Each repo's mirror, which holds only what the forge has, and keeping it fresh.

use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::{BranchType, ErrorCode, Repository, RepositoryInitOptions};
use holdbay_config::nearest_name;
use tokio::task::JoinSet;

use crate::follow::Reading;
use crate::forge::Need;
use crate::git::{remove_stale_locks, remove_unfinished_packs};
use crate::model::{BranchName, CommitId, Repo, RepoId, RepoName, Timestamp};
use crate::store::Lock;
use crate::{Error, ErrorKind, Gateway, Person, Result, blocking};

pub(crate) const FIRST_FETCH_TIME_LIMIT: Duration = Duration::from_hours(4);
const FETCH_TIME_LIMIT: Duration = Duration::from_mins(15);
/// Beyond this, looking an object up gets slow enough to merge the packs.
const MOST_PACKS: usize = 50;

#[derive(Clone, Debug)]
pub(crate) struct Mirror(PathBuf);

impl Mirror {
    pub(crate) fn create(path: &Path) -> Result<()> {
        let mut options = RepositoryInitOptions::new();
        let repository = Repository::init_opts(path, options.bare(true).external_template(false))?;
        // Also on disk, for the day that someone runs git in here by hand.
        let mut config = repository.config()?;
        config.set_i32("gc.auto", 0)?;
        Ok(config.set_str("gc.pruneExpire", "never")?)
    }

    pub(crate) fn open(&self) -> Result<Repository> {
        Ok(Repository::open_bare(&self.0)?)
    }

    pub(crate) fn tip(&self, branch: &BranchName) -> Result<Option<CommitId>> {
        tip_of(&self.open()?, &branch.full_ref())
    }

    /// Whether the commit is on the branch, at its tip or under what others have added.
    pub(crate) fn holds(&self, branch: &BranchName, commit: CommitId) -> Result<bool> {
        let repository = self.open()?;
        let Some(tip) = tip_of(&repository, &branch.full_ref())? else { return Ok(false) };
        Ok(tip == commit
            || repository.odb()?.exists(commit.0)
                && repository.graph_descendant_of(tip.0, commit.0)?)
    }

    /// Whether `updated` has exactly the tree of `original` merged with a newer part of the target.
    pub(crate) fn is_update_of(
        &self,
        updated: CommitId,
        original: CommitId,
        target: &BranchName,
    ) -> Result<bool> {
        let repository = self.open()?;
        let Some(tip) = tip_of(&repository, &target.full_ref())? else { return Ok(false) };
        let taken_in = repository.merge_base(updated.0, tip.0)?;
        if taken_in == repository.merge_base(original.0, tip.0)? {
            return Ok(false);
        }
        let commit = |id| repository.find_commit(id);
        let merged = repository.merge_commits(&commit(original.0)?, &commit(taken_in)?, None)?;
        let tree = commit(updated.0)?.tree()?;
        Ok(!merged.has_conflicts()
            && repository.diff_tree_to_index(Some(&tree), Some(&merged), None)?.deltas().len() == 0)
    }

    /// Whether the forge has neither this branch nor one under it, which would rule it out.
    pub(crate) fn has_room_for(&self, branch: &BranchName) -> Result<bool> {
        let repository = self.open()?;
        let name = branch.full_ref();
        let has_nested = repository.references_glob(&format!("{name}/*"))?.next().is_some();
        Ok(!has_nested && tip_of(&repository, &name)?.is_none())
    }

    /// The tip of a branch that a person named.
    pub(crate) async fn require_tip(self, branch: &BranchName) -> Result<CommitId> {
        let branch = branch.clone();
        blocking(move || match self.tip(&branch)? {
            Some(tip) => Ok(tip),
            None => Err(self.no_such(&branch)?),
        })
        .await
    }

    fn no_such(&self, branch: &BranchName) -> Result<Error> {
        let repository = self.open()?;
        let names: Vec<String> = repository
            .branches(Some(BranchType::Local))?
            .filter_map(|found| Some(found.ok()?.0.name().ok()??.to_owned()))
            .collect();
        let meant = branch.as_str().trim_start_matches("origin/");
        let hint = match nearest_name(meant, names.iter().map(String::as_str)) {
            Some(nearest) => {
                format!("Did you mean {}?", holdbay_reviewer::text::safe_line(nearest))
            }
            None => "Push it to the forge first.".to_owned(),
        };
        Ok(Error::not_found(format!("the forge has no branch {branch}")).with_hint(hint))
    }

    /// Clears what a git that failed or was killed has left. The caller holds the mirror's lock.
    async fn sweep(&self) -> Result<()> {
        let path = self.0.clone();
        blocking(move || remove_stale_locks(&path).and(remove_unfinished_packs(&path))).await
    }

    fn pack_count(&self) -> Result<usize> {
        let files = std::fs::read_dir(self.0.join("objects/pack"))?.flatten();
        Ok(files.filter(|file| file.path().extension().is_some_and(|end| end == "pack")).count())
    }
}

pub(crate) fn tip_of(repository: &Repository, full_ref: &str) -> Result<Option<CommitId>> {
    match repository.refname_to_id(full_ref) {
        Ok(id) => Ok(Some(CommitId(id))),
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

impl Gateway {
    /// Reads the forge now, and brings the repo's changes in line with it.
    pub async fn sync_repo(&self, _person: &Person, name: &RepoName) -> Result<Repo> {
        let id = self.repo(name).await?.id;
        let gateway = self.clone();
        self.detached(async move {
            let synced = gateway.sync(id).await;
            let followed = gateway.follow_repo(id, Reading::Whole).await;
            let finished = gateway.finish_forge_work(id, synced.is_ok()).await;
            synced.and(followed).and(finished)
        })
        .await?;
        self.repo(name).await
    }

    pub(crate) fn mirror(&self, folder: &str) -> Mirror {
        Mirror(self.0.data.mirror(folder))
    }

    /// Brings the mirror up to date, and the repo's changes in line with it.
    pub(crate) async fn sync(&self, id: RepoId) -> Result<()> {
        let fetched = self.refresh_mirror(id).await;
        // Settings can have changed even while the forge is away.
        self.reconcile(id).await?;
        fetched
    }

    /// Takes up what people asked for while the forge was away.
    async fn finish_forge_work(&self, id: RepoId, is_fetched: bool) -> Result<()> {
        if is_fetched {
            self.match_owed_pull_requests(id).await?;
        }
        self.retry_promotions(id, is_fetched).await
    }

    /// On success, the mirror holds what the forge held at some time after this call began.
    pub(crate) async fn refresh_mirror(&self, id: RepoId) -> Result<()> {
        let asked = Timestamp::now();
        let _mirror = self.0.store.lock(Lock::Mirror(id)).await;
        let repo = self.0.store.read().await?.repo(id).await?;
        let began = Timestamp::now();
        // A fetch that began while we queued answers for us too.
        if asked < repo.sync_tried_at && repo.sync_tried_at <= began {
            return repo
                .sync_error
                .map_or(Ok(()), |words| Err(Error::from_explained(ErrorKind::Forge, &words)));
        }
        let earlier_trouble = repo.sync_error.clone();
        let outcome = self.fetch(repo).await;
        let trouble = outcome.as_ref().err().map(Error::explained);
        let mut tx = self.0.store.write().await?;
        tx.record_sync(id, began, trouble.as_deref()).await?;
        if trouble != earlier_trouble {
            tx.touch_inbox().await?;
        }
        // A fetch that failed can still have moved some branches.
        self.outdate_surveys(&mut tx, id).await?;
        tx.commit().await?;
        outcome
    }

    async fn fetch(&self, mut repo: Repo) -> Result<()> {
        let mirror = self.mirror(&repo.folder);
        mirror.sweep().await?;
        let remote = self.remote(&repo, Need::Fetch).await?;
        if let Err(error) = remote.refresh(&mirror.0, FETCH_TIME_LIMIT).await {
            let error = if self.is_disk_full() { Error::disk_full() } else { error };
            // Half a pack may be what fills the disk.
            return mirror.sweep().await.and(Err(error));
        }
        // A branch that is merely gone may come back, and no other must take its place.
        if mirror.tip(&repo.default_branch)?.is_none()
            && let Some(renamed) = remote.head_branch(&mirror.0).await?
        {
            repo.default_branch = renamed;
            let mut tx = self.0.store.write().await?;
            tx.update_repo(&repo).await?;
            tx.commit().await?;
        }
        if mirror.pack_count()? > MOST_PACKS {
            // `-k` keeps what the forge has dropped, since a task may still stand on it.
            let repack = self.0.git.isolated(&mirror.0).args(["repack", "-adkq"]);
            let output = repack.run(FETCH_TIME_LIMIT).await?;
            if !output.succeeded {
                tracing::warn!(repo = %repo.name, words = output.stderr, "cannot repack the mirror");
                mirror.sweep().await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn keep_mirrors_fresh(self) {
        // Each repo goes at its own pace, so that a forge that hangs holds up no other.
        let mut under_way = JoinSet::new();
        let mut busy = std::collections::HashSet::new();
        loop {
            while let Some(finished) = under_way.try_join_next() {
                finished.map(|id| busy.remove(&id)).ok();
            }
            let repos = self.repos().await.unwrap_or_else(|error| {
                tracing::error!(%error, "cannot list the repos to refresh");
                Vec::new()
            });
            for repo in repos.into_iter().filter(|repo| busy.insert(repo.id)) {
                under_way.spawn(self.clone().sync_and_report(repo));
            }
            tokio::time::sleep(self.0.config.server.refresh_every).await;
        }
    }

    async fn sync_and_report(self, repo: Repo) -> RepoId {
        // Once for each new trouble, and not every minute that a laptop is offline.
        let synced = self.sync(repo.id).await;
        if let Err(error) = &synced
            && repo.sync_error.is_none()
        {
            tracing::warn!(repo = %repo.name, error = error.to_string(), "cannot refresh the mirror");
        }
        if let Err(error) = self.follow_repo(repo.id, Reading::WhatChanged).await
            && error.is_ours()
        {
            tracing::error!(repo = %repo.name, %error, "cannot follow the pull requests");
        }
        if let Err(error) = self.finish_forge_work(repo.id, synced.is_ok()).await {
            tracing::error!(repo = %repo.name, %error, "cannot take up what waits for the forge");
        }
        repo.id
    }
}
