//! Keeps the reviews of a repo's open changes in step with their targets and the settings.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::model::{BranchName, ChangeId, CommitId, RepoId, Timestamp};
use crate::{Gateway, Result, blocking};

/// How each open change stood when its review was last seen to fit. It spares each refresh from
/// opening every task's repository. Settings are no part of it, as they change only with a restart.
#[derive(Debug, Default)]
pub(crate) struct Reconciled(Mutex<HashMap<RepoId, HashMap<ChangeId, Standing>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Standing {
    updated_at: Timestamp,
    target_tip: Option<CommitId>,
}

impl Reconciled {
    fn by_repo(&self) -> MutexGuard<'_, HashMap<RepoId, HashMap<ChangeId, Standing>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gateway {
    /// Reviews each open change again whose review no longer fits its target or the settings.
    pub(crate) async fn reconcile(&self, repo: RepoId) -> Result<()> {
        let known = self.0.reconciled.by_repo().get(&repo).cloned().unwrap_or_default();
        let mut fitting = HashMap::new();
        for (change, standing) in self.standings(repo).await? {
            // One change with broken storage must not hold up the others.
            if known.get(&change) != Some(&standing)
                && let Err(error) = self.reconcile_change(change).await
            {
                tracing::error!(%change, %error, "cannot bring a review up to date");
                continue;
            }
            fitting.insert(change, standing);
        }
        self.0.reconciled.by_repo().insert(repo, fitting);
        Ok(())
    }

    async fn reconcile_change(&self, id: ChangeId) -> Result<()> {
        let change = self.0.store.read().await?.change_summary(id).await?;
        self.review_if_stale(&change).await
    }

    async fn standings(&self, repo: RepoId) -> Result<Vec<(ChangeId, Standing)>> {
        let (mirror, changes) = {
            let mut tx = self.0.store.read().await?;
            (self.mirror(&tx.repo(repo).await?.folder), tx.last_updates(repo).await?)
        };
        blocking(move || {
            let mut tips: HashMap<BranchName, Option<CommitId>> = HashMap::new();
            let standing = |(change, target, updated_at)| {
                // A mirror that cannot be read is reported with each change that is looked at.
                let tip = tips.entry(target).or_insert_with_key(|it| mirror.tip(it).ok().flatten());
                (change, Standing { updated_at, target_tip: *tip })
            };
            Ok(changes.into_iter().map(standing).collect())
        })
        .await
    }
}
