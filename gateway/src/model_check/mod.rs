//! The model's check: a stored job of its own, which follows the rules.
//!
//! It is run for a *subject*, a digest of the diff, the agent's summary and the settings that shape
//! the result. The rules run again at each promotion, and leave the check alone while its subject
//! stays the same.

mod job;
mod session;

use holdbay_config::{CheckName, ModelSettings};
use holdbay_reviewer::agent::{Outcome, Transcript, Usage};
use holdbay_reviewer::{Check, CheckStatus};
use sha2::{Digest, Sha256};

use crate::jobs::fresh_lease;
use crate::model::{
    Change, ChangeId, ChangeSummary, Footing, ModelReview, RepoName, Revision, RevisionId,
};
use crate::review::check;
use crate::store::{Job, Tx, Work};
use crate::{Error, Gateway, Result, State};

impl Gateway {
    /// What was said in the model's latest review of one revision.
    pub async fn transcript(&self, change: ChangeId, number: i64) -> Result<Transcript> {
        let mut tx = self.0.store.read().await?;
        let revision = tx.revision_numbered(change, number).await?;
        tx.transcript(revision.id).await?.ok_or_else(|| {
            Error::not_found(format!("no model has reviewed revision {number} of change {change}"))
                .with_hint(format!("`holdbay show {change}` tells how its checks stand."))
        })
    }

    pub(crate) async fn model_review(
        &self,
        tx: &mut Tx,
        change: &Change,
    ) -> Result<Option<ModelReview>> {
        let review = tx.model_review(change.facts.revision.id).await?;
        Ok(review.map(|review| {
            // Today's prices say nothing about another model.
            let settings = self.0.config.model.as_ref().filter(|it| it.name == review.model);
            let cost = settings.and_then(|it| it.prices).map(|prices| review.usage.cost(prices));
            ModelReview { cost, ..review }
        }))
    }

    /// How the check reads until the rules have run.
    pub(crate) fn waiting_model_check(&self, repo: &RepoName) -> Check {
        match self.0.config.model_for(repo.as_str()) {
            Some(_) => model_check(CheckStatus::Running, "It starts once the rules have run."),
            None if self.0.config.model.is_some() => model_check(
                CheckStatus::NotConfigured,
                "The settings keep this repo from the model.",
            ),
            None => model_check(CheckStatus::NotConfigured, "No model is set up."),
        }
    }

    /// Has the check run again after the rules' next review, unless it is running anyway.
    pub(crate) async fn renew_model_check(&self, tx: &mut Tx, change: &Change) -> Result<()> {
        if change.facts.is_running(CheckName::Model) {
            return Ok(());
        }
        let (repo, revision) = (&change.summary.repo, change.facts.revision.id);
        tx.set_model_subject(revision, None).await?;
        self.store_model_check(tx, repo, revision, self.waiting_model_check(repo)).await
    }

    pub(crate) async fn model_check_is_stale(
        &self,
        change: &ChangeSummary,
        revision: &Revision,
    ) -> Result<bool> {
        let mut tx = self.0.store.read().await?;
        let stored = tx.model_subject(revision.id).await?;
        Ok(stored != Some(self.subject(&mut tx, change, revision).await?))
    }

    /// Brings the check in line with the rules' review. The caller starts the job after its commit.
    pub(crate) async fn plan_model_check(
        &self,
        tx: &mut Tx,
        id: RevisionId,
    ) -> Result<Option<Job>> {
        let revision = tx.revision(id).await?;
        let change = tx.change_summary(revision.change_id).await?;
        let subject = self.subject(tx, &change, &revision).await?;
        if tx.model_subject(id).await?.as_ref() == Some(&subject) {
            // Whether it is required may have changed.
            if let Some(check) = stored_check(tx, id).await? {
                self.store_model_check(tx, &change.repo, id, check).await?;
            }
            return Ok(None);
        }

        let settings = self.0.config.model_for(change.repo.as_str());
        let (check, subject) = match (settings, cancelled(&change, &revision)) {
            (None, _) => (self.waiting_model_check(&change.repo), Some(subject)),
            (Some(_), Some(cancelled)) => (cancelled, None),
            (Some(_), None) if revision.footing != Footing::Sound => {
                (model_check(CheckStatus::Failed, "There is no diff to review."), Some(subject))
            }
            (Some(ModelSettings { name, .. }), None) => {
                let detail = format!("{name} is reviewing it, or will when its turn comes.");
                (model_check(CheckStatus::Running, &detail), Some(subject))
            }
        };
        tx.set_model_subject(id, subject.as_deref()).await?;
        self.store_model_check(tx, &change.repo, id, check.clone()).await?;
        if check.status == CheckStatus::Running {
            // Earlier findings stand until there are new ones.
            return tx.queue_job(Work::ModelCheck(id), fresh_lease()).await.map(Some);
        }
        tx.store_model_outcome(id, &unasked(check)).await?;
        Ok(None)
    }

    /// For when the rules have given up, and so will not start the check that waits for them.
    pub(crate) async fn abandon_waiting_model_check(
        &self,
        tx: &mut Tx,
        repo: &RepoName,
        id: RevisionId,
    ) -> Result<()> {
        if !is_running(tx, id).await? || tx.model_subject(id).await?.is_some() {
            return Ok(());
        }
        let failed = model_check(CheckStatus::Failed, "The rules must finish first.");
        self.store_model_check(tx, repo, id, failed).await
    }

    async fn store_model_check(
        &self,
        tx: &mut Tx,
        repo: &RepoName,
        id: RevisionId,
        check: Check,
    ) -> Result<()> {
        tx.store_checks(id, &[check], &self.0.config.review_for(repo.as_str())).await
    }

    /// Limits and the key are left out: a finished review would not gain from others.
    async fn subject(
        &self,
        tx: &mut Tx,
        change: &ChangeSummary,
        revision: &Revision,
    ) -> Result<String> {
        let (config, repo) = (&self.0.config, change.repo.as_str());
        let model = config.model_for(repo);
        let summary = if model.is_some() { tx.agent_summary(change.id).await? } else { None };
        let inputs = model.map(|model| {
            let review = config.review_for(repo);
            let diff = (revision.footing.to_string(), revision.merge_base.map(|it| it.to_string()));
            let reviewer = (model.provider.to_string(), model.name, model.url);
            let claims = summary.map(|summary| summary.text);
            (diff, claims, reviewer, model.hidden_paths, review.leave_alone, review.severity)
        });
        Ok(hex::encode(&Sha256::digest(serde_json::to_vec(&inputs)?)[..8]))
    }
}

/// The check's end, if nobody will read a review of this revision.
fn cancelled(change: &ChangeSummary, revision: &Revision) -> Option<Check> {
    let cause = match change.state {
        _ if change.revision != revision.number => "a newer revision was pushed",
        State::Closed => "the change was closed",
        State::Merged => "the change was merged",
        _ => return None,
    };
    Some(model_check(CheckStatus::Failed, &format!("It was cancelled, as {cause}.")))
}

async fn stored_check(tx: &mut Tx, id: RevisionId) -> Result<Option<Check>> {
    let mut checks = tx.checks(id).await?.into_iter().map(|record| record.check);
    Ok(checks.find(|check| check.name == CheckName::Model))
}

async fn is_running(tx: &mut Tx, id: RevisionId) -> Result<bool> {
    Ok(stored_check(tx, id).await?.is_some_and(|check| check.status == CheckStatus::Running))
}

fn model_check(status: CheckStatus, detail: &str) -> Check {
    check(CheckName::Model, status, detail)
}

/// The outcome of a check that sent nothing.
fn unasked(check: Check) -> Outcome {
    Outcome {
        check,
        findings: Vec::new(),
        summary: String::new(),
        look_first: Vec::new(),
        usage: Usage::default(),
        transcript: Transcript::default(),
    }
}
