//! The job that pushes an approved commit to the forge, with its effect once however often it runs.

use super::ensure_gate_is_open;
use crate::changes::ensure_newest;
use crate::model::{Action, Actor, BranchName, Identity, Promotion, PromotionId, PromotionStatus};
use crate::store::Lock;
use crate::{ErrorKind, Gateway, Result};

impl Gateway {
    pub(crate) async fn carry_out_promotion(&self, id: PromotionId) -> Result<()> {
        let change = self.0.store.read().await?.promotion(id).await?.change_id;
        let _promotion = self.0.store.lock(Lock::Promotion(change)).await;
        let promotion = self.0.store.read().await?.promotion(id).await?;
        if promotion.status != PromotionStatus::Pending {
            return Ok(());
        }
        match self.publish(promotion).await {
            Err(fault) if fault.kind() == ErrorKind::Internal => Err(fault),
            outcome => self.end_promotion(id, outcome).await,
        }
    }

    async fn publish(&self, mut promotion: Promotion) -> Result<()> {
        let change = self.0.store.read().await?.change_summary(promotion.change_id).await?;
        let (mirror, commit) = (self.mirror(&change.repo_folder), promotion.commit_id);
        self.refresh_mirror(change.repo_id).await?;
        // An attempt that was cut off may have got through.
        if let Some(branch) = &promotion.branch
            && mirror.holds(branch, commit)?
        {
            return Ok(());
        }
        // Over exactly the commits that the forge lacks now, which a rewound target adds to.
        self.review(promotion.revision_id).await?;

        let mut tx = self.0.store.write().await?;
        let now = tx.change(change.id).await?;
        ensure_newest(&mut tx, &now.summary, commit).await?;
        ensure_gate_is_open(&now)?;
        let repo = tx.repo(change.repo_id).await?;
        let (branch, expected) = self.claim_branch(&mut tx, &repo, &change, &promotion).await?;
        promotion.branch = Some(branch.clone());
        promotion.acted_as = repo.acts_as();
        tx.update_promotion(&promotion).await?;
        tx.commit().await?;

        let storage = self.task_storage(&change.repo_folder, change.task_id);
        self.remote(&repo)?.push(storage.path(), commit, &branch, expected).await?;
        // The push is done whatever becomes of this, and the next refresh would mend it.
        self.refresh_mirror(change.repo_id).await.ok();
        Ok(())
    }

    pub(crate) async fn end_promotion(&self, id: PromotionId, outcome: Result<()>) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let mut promotion = tx.promotion(id).await?;
        let number = tx.revision(promotion.revision_id).await?.number;
        let (action, detail) = match outcome {
            Ok(()) => {
                promotion.status = PromotionStatus::Done;
                let branch = promotion.branch.as_ref().map_or("the forge", BranchName::as_str);
                let who = match promotion.acted_as {
                    Identity::Bot => "as the bot",
                    Identity::Person => "with the person's own git credentials",
                };
                (Action::Promoted, format!("pushed revision {number} to {branch}, {who}"))
            }
            Err(error) => {
                let was_refused = error.kind() == ErrorKind::Refused;
                promotion.status =
                    if was_refused { PromotionStatus::Refused } else { PromotionStatus::Failed };
                promotion.error = Some(error.explained());
                (Action::PromotionFailed, format!("did not promote revision {number}: {error}"))
            }
        };
        tx.update_promotion(&promotion).await?;
        let change = tx.settle(promotion.change_id).await?.summary;
        tracing::info!(change = %change.id, commit = %promotion.commit_id, status = %promotion.status, "promotion ended");
        let event = Actor::GATEWAY.did(action, detail).in_change(&change);
        tx.log(event.at_commit(promotion.commit_id)).await?;
        tx.commit().await
    }
}
