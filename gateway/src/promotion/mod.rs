//! Asking for an approved commit to be published, and waiting for the outcome.

mod branch;
mod publish;

use std::time::Duration;

use crate::changes::{blocked, ensure_newest};
use crate::jobs::fresh_lease;
use crate::model::{
    Action, Change, ChangeId, CommitId, Destination, Promotion, PromotionId, PromotionStatus,
};
use crate::store::Work;
use crate::{Error, ErrorKind, Gateway, Person, Result, State};

const POLL: Duration = Duration::from_millis(200);

impl Gateway {
    /// Promotes the newest revision, which must be `commit`, and waits for the outcome.
    pub async fn promote(
        &self,
        person: &Person,
        id: ChangeId,
        commit: CommitId,
        destination: Destination,
    ) -> Result<Promotion> {
        let (gateway, person) = (self.clone(), person.clone());
        let request =
            async move { gateway.request_promotion(&person, id, commit, destination).await };
        let promotion = self.outcome_of(self.detached(request).await?).await?;
        let kind = match promotion.status {
            PromotionStatus::Done => return Ok(promotion),
            PromotionStatus::Refused => ErrorKind::Refused,
            PromotionStatus::Failed | PromotionStatus::Pending => ErrorKind::Forge,
        };
        let unfinished = "the server is stopping; the promotion goes on at its next start";
        Err(Error::from_explained(kind, promotion.error.as_deref().unwrap_or(unfinished)))
    }

    async fn request_promotion(
        &self,
        person: &Person,
        id: ChangeId,
        commit: CommitId,
        destination: Destination,
    ) -> Result<PromotionId> {
        let before = self.0.store.read().await?.change_summary(id).await?;
        if before.state == State::Promoted {
            // Only the forge knows whether this is a repeat.
            self.sync(before.repo_id).await?;
        }
        let mut tx = self.0.store.write().await?;
        let change = tx.change(id).await?;
        ensure_newest(&mut tx, &change.summary, commit).await?;
        if let Some(earlier) = self.promotion_that_stands(&change)? {
            return Ok(earlier);
        }
        ensure_gate_is_open(&change)?;
        let repo = tx.repo(change.summary.repo_id).await?;
        let promotion =
            tx.insert_promotion(&change.facts.revision, destination, repo.acts_as()).await?;
        let job = tx.queue_job(Work::Promote(promotion.id), fresh_lease()).await?;
        let detail = format!("asked to promote revision {}", change.summary.revision);
        tx.log(person.actor().did(Action::PromotionRequested, detail).in_change(&change.summary))
            .await?;
        tx.settle(id).await?;
        tx.commit().await?;
        self.start(job).await.ok();
        Ok(promotion.id)
    }

    /// An earlier request that makes this one a repeat.
    fn promotion_that_stands(&self, change: &Change) -> Result<Option<PromotionId>> {
        let Some(earlier) = &change.facts.promotion else { return Ok(None) };
        let stands = match (earlier.status, change.summary.state, &earlier.branch) {
            (PromotionStatus::Pending, ..) | (PromotionStatus::Done, State::Merged, _) => true,
            (PromotionStatus::Done, State::Promoted, Some(branch)) => {
                self.mirror(&change.summary.repo_folder).holds(branch, earlier.commit_id)?
            }
            _ => false,
        };
        Ok(stands.then_some(earlier.id))
    }

    async fn outcome_of(&self, id: PromotionId) -> Result<Promotion> {
        loop {
            let promotion = self.0.store.read().await?.promotion(id).await?;
            if promotion.status != PromotionStatus::Pending || self.0.stopping.is_cancelled() {
                return Ok(promotion);
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

fn ensure_gate_is_open(change: &Change) -> Result<()> {
    let blockers = crate::policy::blockers(&change.facts);
    if blockers.is_empty() {
        return Ok(());
    }
    Err(blocked("promoted", change.summary.id, &blockers.iter().collect::<Vec<_>>()))
}
