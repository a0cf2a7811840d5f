//! Finishes a push that stopped between its row and its refs, at a crash or on a full disk.

use crate::model::{Footing, RevisionId};
use crate::store::Lock;
use crate::{Gateway, Result, blocking};

impl Gateway {
    /// The branch must show what is under review, or an agent's push could pass for up to date.
    pub(crate) async fn finish_push(&self, id: RevisionId) -> Result<()> {
        let (change, _) = self.revision_with_change(id).await?;
        let _task = self.0.store.lock(Lock::Task(change.task_id)).await;
        let (change, revision) = self.revision_with_change(id).await?;
        let current =
            self.0.store.read().await?.open_change_on(change.task_id, &change.branch).await?;
        let is_last_push = revision.footing == Footing::Unknown
            && current.is_some_and(|it| (it.id, it.revision) == (change.id, revision.number));
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        blocking(move || {
            storage.sweep()?;
            let repository = storage.open()?;
            storage.pin(&repository, &revision)?;
            if is_last_push {
                storage.write_ref(&repository, &change.branch.full_ref(), revision.commit_id)?;
            }
            Ok(())
        })
        .await
    }
}
