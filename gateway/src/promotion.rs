//! Publishing an approved commit to the forge, once, and over nobody's work.

use std::time::Duration;

use crate::changes::{blocked, ensure_newest};
use crate::jobs::fresh_lease;
use crate::model::{
    Action, Actor, BranchName, Change, ChangeId, ChangeSummary, CommitId, Identity, Promotion,
    PromotionId, PromotionStatus, Repo,
};
use crate::store::{Lock, Tx, Work};
use crate::{Error, ErrorKind, Gateway, Person, Result};

const POLL: Duration = Duration::from_millis(200);

impl Gateway {
    /// Promotes the newest revision, which must be `commit`, and waits for the outcome.
    ///
    /// With `to_new_branch`, the change gives up the branch that it had on the forge.
    pub async fn promote(
        &self,
        person: &Person,
        id: ChangeId,
        commit: CommitId,
        to_new_branch: bool,
    ) -> Result<Promotion> {
        let (gateway, person) = (self.clone(), person.clone());
        let request =
            async move { gateway.request_promotion(&person, id, commit, to_new_branch).await };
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
        to_new_branch: bool,
    ) -> Result<PromotionId> {
        let mut tx = self.0.store.write().await?;
        let change = tx.change(id).await?;
        ensure_newest(&mut tx, &change.summary, commit).await?;
        if let Some(earlier) = self.promotion_that_stands(&change, to_new_branch)? {
            return Ok(earlier);
        }
        ensure_gate_is_open(&change)?;
        if to_new_branch {
            tx.give_up_branch(id).await?;
        }
        let repo = tx.repo(change.summary.repo_id).await?;
        let promotion = tx.insert_promotion(&change.facts.revision, repo.acts_as()).await?;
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
    fn promotion_that_stands(
        &self,
        change: &Change,
        to_new_branch: bool,
    ) -> Result<Option<PromotionId>> {
        let Some(earlier) = &change.facts.promotion else { return Ok(None) };
        let stands = match (earlier.status, &earlier.branch) {
            (PromotionStatus::Pending, _) => true,
            (PromotionStatus::Done, _) if change.summary.state == crate::State::Merged => true,
            // A branch that was deleted on the forge can be put back.
            (PromotionStatus::Done, Some(branch)) if !to_new_branch => {
                self.mirror(&change.summary.repo_folder).tip(branch)?.is_some()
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

    /// The job's body.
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
            && mirror.tip(branch)? == Some(commit)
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
        let branch = self.forge_branch(&mut tx, &repo, &change).await?;
        if tx.reserved_branch(change.id).await?.is_none() {
            tx.reserve_branch(&change, &branch).await?;
        }
        let expected = mirror.tip(&branch)?;
        if let Some(found) = expected.filter(|&found| found != commit)
            && !tx.was_sent(change.id, &branch, found).await?
        {
            return Err(moved_by_another(change.id, &branch, found));
        }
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

    /// The branch that a change has reserved, or else the first name that nobody has.
    pub(crate) async fn forge_branch(
        &self,
        tx: &mut Tx,
        repo: &Repo,
        change: &ChangeSummary,
    ) -> Result<BranchName> {
        if let Some(reserved) = tx.reserved_branch(change.id).await? {
            return Ok(reserved);
        }
        let mirror = self.mirror(&repo.folder);
        for name in repo.branch_pattern.candidates(&change.task, change.id) {
            if name != change.target
                && !tx.is_reserved(repo.id, &name).await?
                && mirror.tip(&name)?.is_none()
            {
                return Ok(name);
            }
        }
        // A pattern can be sound, and still make no valid name of one task's.
        format!("agent/change-{}", change.id).parse()
    }
}

fn ensure_gate_is_open(change: &Change) -> Result<()> {
    let blockers = crate::policy::blockers(&change.facts);
    if blockers.is_empty() {
        return Ok(());
    }
    Err(blocked("promoted", change.summary.id, &blockers.iter().collect::<Vec<_>>()))
}

fn moved_by_another(id: ChangeId, branch: &BranchName, found: CommitId) -> Error {
    Error::refused(format!(
        "someone else has moved {branch} on the forge, to {}, so it was left alone",
        found.short()
    ))
    .with_hint(format!(
        "Delete that branch on the forge, or keep it: `holdbay promote {id} --new-branch`."
    ))
}
