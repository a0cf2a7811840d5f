//! The job that pushes an approved commit to the forge, with its effect once however often it runs.

use holdbay_config::Severity;
use holdbay_reviewer::CheckStatus;

use super::branch::{Branches, claim_branch};
use super::ensure_gate_is_open;
use crate::changes::ensure_newest;
use crate::forge::Need;
use crate::model::{
    Action, Actor, BranchName, Change, CommitId, Identity, Promotion, PromotionId, PromotionStatus,
    Repo,
};
use crate::notices::Occasion;
use crate::review::SENT_CONTENT;
use crate::store::{Lock, Tx};
use crate::{Error, ErrorKind, Gateway, Result, blocking};

impl Gateway {
    pub(crate) async fn carry_out_promotion(&self, id: PromotionId) -> Result<()> {
        let change = self.0.store.read().await?.promotion(id).await?.change_id;
        let _promotion = self.0.store.lock(Lock::Promotion(change)).await;
        let promotion = self.0.store.read().await?.promotion(id).await?;
        if promotion.status != PromotionStatus::Pending {
            return Ok(());
        }
        match self.publish(promotion).await {
            Err(fault) if fault.is_ours() => Err(fault),
            outcome => self.end_promotion(id, outcome).await,
        }
    }

    async fn publish(&self, mut promotion: Promotion) -> Result<()> {
        let change = self.0.store.read().await?.change_summary(promotion.change_id).await?;
        let way = promotion.plan.way;
        self.refresh_mirror(change.repo_id).await?;
        let repo = self.0.store.read().await?.repo(change.repo_id).await?;
        repo.ensure_allows(way)?;
        let branches = self.branches(&repo, way.route).await?;
        // An attempt that was cut off may have got through.
        if !branches.show(&promotion)? {
            if let Err(error) = self.push_approved(&repo, &mut promotion, &branches).await
                && (error.kind() != ErrorKind::Refused
                    || !self.has_arrived(&repo, &promotion).await)
            {
                return Err(error);
            }
            // The push is done whatever becomes of this, and the next refresh would mend it.
            self.refresh_mirror(change.repo_id).await.ok();
        }
        if repo.opens_pull_request(way) {
            return self.propose(&repo, &change, &mut promotion).await;
        }
        let revision = self.0.store.read().await?.revision(promotion.revision_id).await?;
        self.end_if_landed(&change, &revision).await.map(drop)
    }

    /// A forge can still be at work on a push that was cut off, and then turns down its repeat.
    async fn has_arrived(&self, repo: &Repo, promotion: &Promotion) -> bool {
        let look = async {
            self.refresh_mirror(repo.id).await?;
            self.branches(repo, promotion.plan.way.route).await?.show(promotion)
        };
        promotion.sent_commit.is_some() && look.await.unwrap_or(false)
    }

    async fn push_approved(
        &self,
        repo: &Repo,
        promotion: &mut Promotion,
        branches: &Branches,
    ) -> Result<()> {
        // Over exactly the commits that the forge lacks now, which a rewound target adds to.
        self.review(promotion.revision_id).await?;
        let (change, base) = cleared(&mut self.0.store.read().await?, promotion).await?;
        let storage = self.task_storage(&repo.folder, change.summary.task_id);
        let sent = self.commit_to_send(&storage, &repo.promotion, promotion, base).await?;
        if sent != promotion.commit_id {
            self.ensure_no_secret_is_sent(&change, base, sent).await?;
        }
        let forgotten = self.forgotten_branch(repo, &change, promotion, branches).await?;

        // Signing takes time, so the gate is tried again in the transaction that commits to it.
        let mut tx = self.0.store.write().await?;
        let (change, base_now) = cleared(&mut tx, promotion).await?;
        if base_now != base {
            return Err(Error::refused("the target's history changed during the promotion")
                .with_hint("Nothing was sent. Promote again."));
        }
        let (branch, expected) =
            claim_branch(&mut tx, repo, &change, (promotion, sent), branches, forgotten).await?;
        (promotion.branch, promotion.sent_commit) = (Some(branch.clone()), Some(sent));
        promotion.acted_as = repo.acts_as();
        tx.update_promotion(promotion).await?;
        tx.commit().await?;

        let workflows = self.may_alter_workflows(&change, expected.unwrap_or(base), sent)?;
        let destination = self.connection_for(repo, promotion.plan.way.route)?;
        let remote = self.remote_at(&destination, Need::Push { workflows }).await?;
        self.publish_lfs(&change.summary, base, sent, &remote).await?;
        remote.push(storage.path(), sent, &branch, expected).await
    }

    /// Whether the forge will see a workflow change: in any commit, or from what the branch held.
    fn may_alter_workflows(&self, change: &Change, held: CommitId, sent: CommitId) -> Result<bool> {
        let summary = &change.summary;
        let repository = self.task_storage(&summary.repo_folder, summary.task_id).open()?;
        let workflows = |commit: git2::Oid| {
            let tree = repository.find_commit(commit).and_then(|commit| commit.tree());
            tree.and_then(|tree| tree.get_path(".github/workflows".as_ref())).ok().map(|it| it.id())
        };
        let base = change.facts.revision.merge_base.unwrap_or(held);
        let mut commits = repository.revwalk()?;
        commits.push(sent.0)?;
        commits.hide(base.0)?;
        let reviewed = workflows(base.0);
        Ok(commits.flatten().chain([held.0]).any(|commit| workflows(commit) != reviewed))
    }

    /// Rewritten commits are not the ones that were reviewed, and have messages of their own.
    async fn ensure_no_secret_is_sent(
        &self,
        change: &Change,
        base: CommitId,
        sent: CommitId,
    ) -> Result<()> {
        let summary = &change.summary;
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        let settings = self.0.config.review_for(summary.repo.as_str());
        let rules = self.rules_for(summary);
        let mut report = blocking(move || {
            let repository = storage.open()?;
            let commits = holdbay_reviewer::change::Change::read(&repository, base.0, sent.0);
            let commits = commits.map_err(Error::internal)?;
            rules.run(&repository, &commits, &settings, SENT_CONTENT)
        })
        .await?;
        self.key_fingerprints(&mut report)?;
        let is_waived = |fingerprint: &String| {
            let mut waived = change.facts.findings.iter().filter(|it| it.waiver.is_some());
            waived.any(|record| record.finding.fingerprint == *fingerprint)
        };
        let mut blocks = report.findings.iter().filter(|it| it.severity == Severity::Block);
        let block = blocks.find(|it| !is_waived(&it.fingerprint)).map(|it| &it.message);
        let failure = report.checks.iter().find(|check| check.status == CheckStatus::Failed);
        let Some(reason) = block.or(failure.map(|check| &check.detail)) else { return Ok(()) };
        Err(Error::refused(format!("the rewritten commits cannot be sent: {reason}"))
            .with_hint("Nothing was sent. Have the agent take that out, and push again."))
    }

    pub(crate) async fn end_promotion(&self, id: PromotionId, outcome: Result<()>) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let mut promotion = tx.promotion(id).await?;
        // A job can outlive its work, and be given up later.
        if promotion.status != PromotionStatus::Pending {
            return Ok(());
        }
        let is_forge_away = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Forge);
        let is_news = !is_forge_away || promotion.retry_until.is_none();
        if is_forge_away {
            promotion.plan_retry();
        } else {
            promotion.end_retries();
        }
        let number = tx.revision(promotion.revision_id).await?.number;
        let (action, detail) = match outcome {
            Ok(()) => {
                promotion.status = PromotionStatus::Done;
                let branch = promotion.branch.as_ref().map_or("the forge", BranchName::as_str);
                let way = promotion.plan.way.remarks();
                let who = match promotion.acted_as {
                    Identity::Bot => "as the bot",
                    Identity::Person => "with the person's own git credentials",
                };
                (Action::Promoted, format!("pushed revision {number} to {branch}{way}, {who}"))
            }
            Err(error) => {
                let was_refused = error.kind() == ErrorKind::Refused;
                promotion.status =
                    if was_refused { PromotionStatus::Refused } else { PromotionStatus::Failed };
                promotion.error = Some(error.explained());
                if is_news {
                    tx.queue_notice(promotion.revision_id, Occasion::PromotionFailed).await?;
                }
                (Action::PromotionFailed, format!("did not promote revision {number}: {error}"))
            }
        };
        tx.update_promotion(&promotion).await?;
        let change = tx.settle(promotion.change_id).await?.summary;
        self.0.metrics.count_promotion(promotion.status);
        tracing::info!(change = %change.id, commit = %promotion.commit_id, status = %promotion.status, "promotion ended");
        if is_news {
            let event = Actor::GATEWAY.did(action, detail).in_change(&change);
            tx.log(event.at_commit(promotion.commit_id)).await?;
        }
        tx.commit().await
    }
}

/// The change and its reviewed merge-base, if all that the promotion means to do is approved.
async fn cleared(tx: &mut Tx, promotion: &Promotion) -> Result<(Change, CommitId)> {
    let change = tx.change(promotion.change_id).await?;
    ensure_newest(tx, &change.summary, promotion.commit_id).await?;
    ensure_gate_is_open(&change)?;
    match change.facts.revision.merge_base {
        Some(base) if change.facts.way == promotion.plan.way => Ok((change, base)),
        _ => Err(Error::refused("the approval is no longer for this way of promotion")
            .with_hint("Nothing was sent. Promote again.")),
    }
}
