//! Reviews a revision, and reviews it again when its target or the settings change.

mod examine;
mod landing;
mod reconcile;
mod standing;

use std::time::Instant;

use holdbay_config::{Category, CheckName, ReviewSettings, Severity};
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Check, CheckStatus, Finding, Report};
use sha2::{Digest, Sha256};

pub(crate) use examine::SENT_CONTENT;
pub(crate) use landing::has_same_edits;
pub(crate) use reconcile::Reconciled;

use crate::jobs::fresh_lease;
use crate::limits::Client;
use crate::model::{
    Action, Actor, ChangeSummary, DecisionKind, Footing, RepoName, Revision, RevisionId,
};
use crate::store::{Job, Lock, Review, Tx, Work};
use crate::{Error, Gateway, Result, blocking};

impl Gateway {
    /// Marks the rules as running and queues the job, which the caller starts once it has committed.
    pub(crate) async fn queue_review(
        &self,
        tx: &mut Tx,
        repo: &RepoName,
        revision: &Revision,
    ) -> Result<Job> {
        let mut checks = vec![check(CheckName::Rules, CheckStatus::Running, "")];
        if revision.footing == Footing::Unknown {
            checks.extend(self.waiting_checks(repo));
        }
        tx.store_checks(revision.id, &checks, &self.0.config.review_for(repo.as_str())).await?;
        tx.queue_job(Work::Review(revision.id), fresh_lease()).await
    }

    /// Reviews against the target as the mirror has it now, without queueing behind pushes.
    pub(crate) async fn review(&self, id: RevisionId) -> Result<()> {
        self.review_as(|_| Client::Gateway, id).await
    }

    /// The same, when it is the turn of the revision's task.
    pub(crate) async fn review_in_turn(&self, id: RevisionId) -> Result<()> {
        self.review_as(|change| Client::Task(change.task_id), id).await
    }

    async fn review_as(&self, client: fn(&ChangeSummary) -> Client, id: RevisionId) -> Result<()> {
        let _review = self.0.store.lock(Lock::Review(id)).await;
        let (change, revision) = self.revision_with_change(id).await?;
        let _slot = self.0.allowances.slot_for_review(client(&change)).await?;
        let settings = self.0.config.review_for(change.repo.as_str());

        let mirror = self.mirror(&change.repo_folder);
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        let (rules, start) = (self.rules_for(&change), Instant::now());
        let inputs = (change.target.clone(), revision.clone(), settings.clone());
        let (mut review, shows_nothing_new) = blocking(move || {
            let (target, revision, settings) = inputs;
            let target = mirror.tip(&target)?;
            let repository = storage.open()?;
            storage.pin(&repository, &revision)?;
            let review =
                examine::examine(&rules, &repository, target, revision.commit_id, &settings)?;
            let same = standing::shows_nothing_new(&repository, &revision, review.merge_base);
            Ok((review, same))
        })
        .await?;
        self.key_fingerprints(&mut review.report)?;
        review.report.checks.retain(|check| check.name == CheckName::Rules);
        for check in &review.report.checks {
            self.0.metrics.count_review(check.name, check.status, start.elapsed());
        }

        let mut tx = self.0.store.write().await?;
        let change = tx.change(change.id).await?;
        let is_newest_open = change.facts.revision.id == id && change.facts.ending.is_none();
        let mut jobs = Vec::new();
        if is_newest_open
            && revision.footing == Footing::Sound
            && review.footing == Footing::Contained
        {
            self.mark_merged(&mut tx, &change.summary).await?;
        } else {
            if shows_nothing_new {
                carry_approval(&mut tx, &revision, &review).await?;
            } else if revision.last_base().is_some() && review.merge_base.is_some() {
                tx.mark_grown(id).await?;
            }
            store(&mut tx, &change.summary, &revision, &review, &settings).await?;
            jobs = self.plan_checks(&mut tx, id).await?;
        }
        tx.settle(change.summary.id).await?;
        tx.commit().await?;
        self.start_all(jobs);
        Ok(())
    }

    pub(crate) fn key_fingerprints(&self, report: &mut Report) -> Result<()> {
        for finding in report.findings.iter_mut().filter(|it| it.category == Category::Secret) {
            finding.fingerprint = self.0.credentials.key_fingerprint(&finding.fingerprint)?;
        }
        Ok(())
    }

    /// Leaves a failed check where a person will see it.
    pub(crate) async fn give_up_review(&self, id: RevisionId, cause: &Error) -> Result<()> {
        let (change, revision) = self.revision_with_change(id).await?;
        let failed = check(CheckName::Rules, CheckStatus::Failed, &cause.to_string());
        let detail = format!("could not review revision {}: {}", revision.number, failed.detail);
        let mut tx = self.0.store.write().await?;
        // A job can outlive its work, and be given up later.
        if !are_rules_running(&mut tx, id).await? {
            return Ok(());
        }
        tx.store_checks(id, &[failed], &self.0.config.review_for(change.repo.as_str())).await?;
        self.abandon_waiting_checks(&mut tx, &change.repo, id).await?;
        let event = Actor::GATEWAY.did(Action::Reviewed, detail).in_change(&change);
        tx.log(event.at_commit(revision.commit_id)).await?;
        tx.settle(change.id).await?;
        tx.commit().await
    }

    pub(crate) async fn review_if_stale(&self, change: &ChangeSummary) -> Result<()> {
        let revision =
            self.0.store.read().await?.revision_numbered(change.id, change.revision).await?;
        if revision.footing == Footing::Unknown || self.end_if_landed(change, &revision).await? {
            return Ok(());
        }
        let mirror = self.mirror(&change.repo_folder);
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        let (target, head) = (change.target.clone(), revision.commit_id);
        let stands = blocking(move || {
            let target = mirror.tip(&target)?;
            examine::footing(&storage.open()?, target, head)
        });
        let digest = digest(&self.0.config.review_for(change.repo.as_str()))?;
        // That a diff is too large shows only on reading it, and holds while its merge-base does.
        let known =
            if revision.footing == Footing::TooLarge { Footing::Sound } else { revision.footing };
        if stands.await? == (known, revision.merge_base)
            && revision.review_digest == digest
            && !self.has_stale_checks(change, &revision).await?
        {
            return Ok(());
        }
        self.review(revision.id).await
    }

    pub(crate) async fn revision_with_change(
        &self,
        id: RevisionId,
    ) -> Result<(ChangeSummary, Revision)> {
        let mut tx = self.0.store.read().await?;
        let revision = tx.revision(id).await?;
        Ok((tx.change_summary(revision.change_id).await?, revision))
    }
}

async fn are_rules_running(tx: &mut Tx, revision: RevisionId) -> Result<bool> {
    let running = (CheckName::Rules, CheckStatus::Running);
    Ok(tx.checks(revision).await?.iter().any(|it| (it.check.name, it.check.status) == running))
}

async fn carry_approval(tx: &mut Tx, revision: &Revision, review: &Review) -> Result<()> {
    match tx.latest_decision(revision.id).await? {
        Some(decision)
            if decision.kind == DecisionKind::Approval
                && decision.merge_base == revision.last_base() =>
        {
            tx.carry_approval(&decision, review.merge_base).await
        }
        _ => Ok(()),
    }
}

async fn store(
    tx: &mut Tx,
    change: &ChangeSummary,
    revision: &Revision,
    review: &Review,
    settings: &ReviewSettings,
) -> Result<()> {
    let mut earlier = tx.findings(revision).await?;
    earlier.retain(|record| record.check == CheckName::Rules);
    let was_running = are_rules_running(tx, revision.id).await?;
    tx.store_review(revision.id, review, settings).await?;

    let has_moved = (revision.footing, revision.merge_base) != (review.footing, review.merge_base);
    let same_findings = earlier.iter().map(|record| &record.finding).eq(&review.report.findings);
    let occasion = match (revision.footing, has_moved) {
        (Footing::Unknown, _) => "",
        (_, true) => " again, as its target's history changed",
        // Each promotion reviews once more, and that is no news.
        _ if same_findings && !was_running => return Ok(()),
        _ => " again",
    };
    let tally = tally(&review.report.findings, &review.report.checks);
    let detail = format!("reviewed revision {}{occasion}: {tally}", revision.number);
    tracing::info!(change = %change.id, "{detail}");
    let event = Actor::GATEWAY.did(Action::Reviewed, detail).in_change(change);
    tx.log(event.at_commit(revision.commit_id)).await
}

pub(crate) fn tally(findings: &[Finding], checks: &[Check]) -> String {
    if let Some(failed) = checks.iter().find(|check| check.status == CheckStatus::Failed) {
        return format!("the {} check could not finish", failed.name);
    }
    let counts =
        [(Severity::Block, "block"), (Severity::Warn, "warning"), (Severity::Note, "note")];
    let counts = counts.into_iter().filter_map(|(severity, noun)| {
        match findings.iter().filter(|finding| finding.severity == severity).count() {
            0 => None,
            1 => Some(format!("1 {noun}")),
            count => Some(format!("{count} {noun}s")),
        }
    });
    let counts: Vec<String> = counts.collect();
    if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") }
}

/// Changes whenever the same commits might be judged differently.
fn digest(settings: &ReviewSettings) -> Result<String> {
    let inputs = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), settings))?;
    Ok(hex::encode(&Sha256::digest(inputs)[..8]))
}

pub(crate) fn check(name: CheckName, status: CheckStatus, detail: &str) -> Check {
    Check { name, status, detail: safe_line(detail) }
}
