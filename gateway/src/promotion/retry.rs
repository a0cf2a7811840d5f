//! Tries a promotion again that failed because the forge was away.
//!
//! Between two tries the change is merely approved, so a person can still take that back. Whatever
//! shuts the gate calls the promotion off for good, in the transaction that settles the change.

use std::time::Duration;

use crate::jobs::fresh_lease;
use crate::model::{Action, Actor, Promotion, PromotionId, PromotionStatus, RepoId, Timestamp};
use crate::notices::Occasion;
use crate::store::{Tx, Work};
use crate::{ErrorKind, Gateway, Result};

/// After longer than this, a person would no longer expect it to happen.
const PATIENCE: Duration = Duration::from_hours(24);
const LONGEST_PAUSE: Duration = Duration::from_mins(15);

impl Promotion {
    pub(super) fn plan_retry(&mut self) {
        self.retry_at = Some(next_try(&mut self.retry_until, Timestamp::now()));
    }

    pub(crate) fn end_retries(&mut self) {
        (self.retry_at, self.retry_until) = (None, None);
    }

    pub(crate) fn awaits_retry(&self) -> bool {
        self.status == PromotionStatus::Failed && self.retry_until.is_some()
    }
}

impl Gateway {
    /// The caller has just tried to refresh the mirror, and says whether that worked.
    pub(crate) async fn retry_promotions(&self, repo: RepoId, is_fetched: bool) -> Result<()> {
        let waiting = self.0.store.read().await?.promotions_awaiting_retry(repo).await?;
        for promotion in waiting {
            let has_come = |time: Option<Timestamp>| time <= Some(Timestamp::now());
            if has_come(promotion.retry_until) {
                self.stop_retrying(promotion.id).await?;
            } else if is_fetched && has_come(promotion.retry_at) {
                self.retry(&promotion).await?;
            }
        }
        Ok(())
    }

    async fn retry(&self, promotion: &Promotion) -> Result<()> {
        // A pull request that was closed meanwhile must end its change, and not be replaced.
        let followed = self.follow_change(promotion.change_id).await;
        if followed.is_err_and(|error| error.kind() != ErrorKind::Refused) {
            return Ok(());
        }
        let mut tx = self.0.store.write().await?;
        let Some(mut promotion) = still_wanted(&mut tx, promotion.id).await? else {
            return tx.commit().await;
        };
        (promotion.status, promotion.error) = (PromotionStatus::Pending, None);
        tx.update_promotion(&promotion).await?;
        let job = tx.queue_job(Work::Promote(promotion.id), fresh_lease()).await?;
        tx.settle(promotion.change_id).await?;
        tx.commit().await?;
        self.start(job);
        Ok(())
    }

    async fn stop_retrying(&self, id: PromotionId) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        if let Some(mut promotion) = still_wanted(&mut tx, id).await? {
            promotion.end_retries();
            tx.update_promotion(&promotion).await?;
            tx.queue_notice(promotion.revision_id, Occasion::PromotionFailed).await?;
            let change = tx.settle(promotion.change_id).await?.summary;
            let detail = format!("stopped trying to promote revision {}", change.revision);
            tx.log(Actor::GATEWAY.did(Action::PromotionFailed, detail).in_change(&change)).await?;
        }
        tx.commit().await
    }
}

/// The pause is a tenth of the time since the first failure, which sets `until`.
fn next_try(until: &mut Option<Timestamp>, now: Timestamp) -> Timestamp {
    let left = until.get_or_insert(now.plus(PATIENCE)).since(now);
    now.plus(LONGEST_PAUSE.min(PATIENCE.saturating_sub(left) / 10))
}

/// Also ends the retries of one that a newer revision, or a newer request, has replaced.
async fn still_wanted(tx: &mut Tx, id: PromotionId) -> Result<Option<Promotion>> {
    let mut promotion = tx.promotion(id).await?;
    if !promotion.awaits_retry() {
        return Ok(None);
    }
    if tx.change(promotion.change_id).await?.facts.promotion.is_some_and(|it| it.id == id) {
        return Ok(Some(promotion));
    }
    promotion.end_retries();
    tx.update_promotion(&promotion).await.map(|()| None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_the_outage_and_its_end_stays() {
        let (first, minutes) = (Timestamp(0), Duration::from_mins);
        let mut until = None;
        for (waited, pause) in [(0, 0), (10, 1), (100, 10), (1000, 15)] {
            let next = next_try(&mut until, first.plus(minutes(waited)));
            assert_eq!(next, first.plus(minutes(waited + pause)));
            assert_eq!(until, Some(first.plus(PATIENCE)));
        }
    }
}
