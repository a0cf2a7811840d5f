//! Removes finished work once it has been kept for long enough.
//!
//! A task's changes share its git storage, so a task goes as a whole. It is chosen and deleted in
//! one transaction, so a reopen or a renewal, on any node, comes either in time or too late. Its
//! folder goes afterwards, and a row remembers that until it is done.

use std::fs;
use std::path::Path;
use std::time::Duration;

use holdbay_config::RetentionSettings;
use walkdir::WalkDir;

use crate::data_dir::ignore_missing;
use crate::maintenance::Fence;
use crate::model::{Action, Actor, ChangeId, ChangeSummary, Task, TaskId, Timestamp};
use crate::store::{ChangeFilter, Cutoffs, Tx};
use crate::{Admin, Error, ErrorKind, Gateway, Result, blocking};

/// Few enough that a push hardly waits for the transaction.
const BATCH: i64 = 25;
const LONGEST_PAUSE: Duration = Duration::from_hours(1);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

/// A task that was removed, or would be.
#[derive(Debug)]
pub struct PrunedTask {
    pub task: Task,
    pub changes: Vec<ChangeId>,
    /// Of its git and LFS storage.
    pub bytes: u64,
}

impl Gateway {
    /// What [`Self::prune`] would remove now.
    pub async fn prunable(&self, _: &Admin, periods: RetentionSettings) -> Result<Vec<PrunedTask>> {
        let cutoffs = cutoffs(self.periods_or_settings(periods)?);
        let mut tx = self.0.store.read().await?;
        let spent = spent(&mut tx, cutoffs, TaskId(0), i64::MAX).await?;
        drop(tx);
        self.measure(spent).await
    }

    /// Applies retention now. With no period given, it goes by the settings.
    pub async fn prune(
        &self,
        admin: &Admin,
        periods: RetentionSettings,
    ) -> Result<Vec<PrunedTask>> {
        self.remove_spent(admin.actor(), self.periods_or_settings(periods)?).await
    }

    pub(crate) async fn keep_pruning(self) {
        let periods = self.0.config.retention;
        let pause =
            periods.shortest().unwrap_or(LONGEST_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        loop {
            let pruned = match periods.shortest() {
                Some(_) => self.remove_spent(Actor::GATEWAY, periods).await,
                // What a person pruned just before a crash.
                None => self.remove_discarded_storage().await.map(|()| Vec::new()),
            };
            match pruned {
                Ok(pruned) if pruned.is_empty() => {}
                Ok(pruned) => tracing::info!(tasks = pruned.len(), "retention removed tasks"),
                Err(error) if error.kind() == ErrorKind::Refused => {
                    tracing::info!(%error, "retention waits for its next turn");
                }
                Err(error) => tracing::error!(%error, "cannot apply retention"),
            }
            tokio::time::sleep(pause).await;
        }
    }

    fn periods_or_settings(&self, given: RetentionSettings) -> Result<RetentionSettings> {
        let mut choices = [given, self.0.config.retention].into_iter();
        choices.find(|periods| periods.shortest().is_some()).ok_or_else(|| {
            Error::invalid("retention is off, so everything is kept").with_hint(
                "Set [retention] in the settings, or give a period: `holdbay prune --dry-run \
                 --closed-changes 90d --expired-tasks 30d`.",
            )
        })
    }

    async fn remove_spent(
        &self,
        actor: Actor<'_>,
        periods: RetentionSettings,
    ) -> Result<Vec<PrunedTask>> {
        let cutoffs = cutoffs(periods);
        let mut pruned: Vec<PrunedTask> = Vec::new();
        loop {
            let fence = Fence::for_removing(&self.0.data).await?;
            let mut tx = self.0.store.write().await?;
            let after = pruned.last().map_or(TaskId(0), |last| last.task.id);
            let batch = spent(&mut tx, cutoffs, after, BATCH).await?;
            if batch.is_empty() {
                break;
            }
            for (task, changes) in &batch {
                remove(&mut tx, actor, task, changes).await?;
            }
            tx.commit().await?;
            drop(fence);
            pruned.extend(self.measure(batch).await?);
            self.remove_discarded_storage().await?;
        }
        // Another node, or a request that was dropped, may have left some.
        self.remove_discarded_storage().await?;
        Ok(pruned)
    }

    async fn measure(&self, spent: Vec<(Task, Vec<ChangeSummary>)>) -> Result<Vec<PrunedTask>> {
        let data = self.0.data.clone();
        let measured = move |(task, changes): (Task, Vec<ChangeSummary>)| PrunedTask {
            bytes: bytes_in(&data.task(&task.repo_folder, task.id)),
            changes: changes.iter().map(|change| change.id).collect(),
            task,
        };
        blocking(move || Ok(spent.into_iter().map(measured).collect())).await
    }

    async fn remove_discarded_storage(&self) -> Result<()> {
        let mut discarded = self.0.store.read().await?.discarded_storage().await?;
        let data = self.0.data.clone();
        let removed = blocking(move || {
            // One folder that will not go must not keep the others.
            discarded.retain(|(task, repo_folder)| {
                ignore_missing(fs::remove_dir_all(data.task(repo_folder, *task)))
                    .inspect_err(|error| tracing::warn!(%task, %error, "cannot remove a folder"))
                    .is_ok()
            });
            Ok(discarded)
        })
        .await?;
        if removed.is_empty() {
            return Ok(());
        }
        let mut tx = self.0.store.write().await?;
        for (task, _) in removed {
            tx.forget_discarded_storage(task).await?;
        }
        tx.commit().await
    }
}

fn cutoffs(periods: RetentionSettings) -> Cutoffs {
    let ago = |period| Timestamp::now().minus(period);
    Cutoffs {
        with_changes: periods.closed_changes.map(ago),
        without_changes: periods.expired_tasks.map(ago),
    }
}

async fn spent(
    tx: &mut Tx,
    cutoffs: Cutoffs,
    after: TaskId,
    limit: i64,
) -> Result<Vec<(Task, Vec<ChangeSummary>)>> {
    let mut spent = Vec::new();
    for id in tx.spent_tasks(cutoffs, after, limit).await? {
        spent.push((tx.task(id).await?, tx.changes(ChangeFilter::Of(id)).await?));
    }
    Ok(spent)
}

async fn remove(
    tx: &mut Tx,
    actor: Actor<'_>,
    task: &Task,
    changes: &[ChangeSummary],
) -> Result<()> {
    for change in changes {
        let detail = format!("pruned the {} change, with all its revisions", change.state);
        tx.log(actor.did(Action::ChangePruned, detail).in_change(change)).await?;
    }
    let detail = format!("pruned the {} task {}", task.status(), task.name);
    tx.log(actor.did(Action::TaskPruned, detail).in_task(task)).await?;
    tx.delete_task(task.id).await
}

fn bytes_in(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}
