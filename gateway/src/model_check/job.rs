//! One run of the model's check, from its turn in the queue to its stored outcome.

use std::convert::Infallible;
use std::time::Duration;

use holdbay_config::{CheckName, ModelSettings};
use holdbay_reviewer::agent::{self, Brief, Earlier, Outcome, Settings, Usage};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::{Check, CheckStatus, Report};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::session::Session;
use super::{cancelled, is_running, model_check};
use crate::jobs::fresh_lease;
use crate::model::{Action, Actor, ChangeSummary, Revision, RevisionId};
use crate::model_client::ModelClient;
use crate::review::tally;
use crate::store::{Lock, Tx, Work};
use crate::{Error, ErrorKind, Gateway, Result, blocking};

/// A run reads the store to learn that it is no longer wanted, so nobody has to tell it.
const WATCH_EVERY: Duration = Duration::from_millis(500);

/// The error is the check of a review that could not begin.
type Ending = std::result::Result<Outcome, Check>;

#[derive(Clone)]
pub(super) struct Run {
    pub(super) change: ChangeSummary,
    revision: Revision,
    subject: String,
    pub(super) settings: ModelSettings,
    pub(super) cancellation: CancellationToken,
}

impl Gateway {
    pub(crate) async fn run_model_check(&self, id: RevisionId) -> Result<()> {
        let _only_run = self.0.store.lock(Lock::ModelCheck(id)).await;
        let Some(run) = self.due_run(id).await? else { return Ok(()) };
        let ending = tokio::select! {
            ending = self.consult(&run) => ending?,
            never = self.watch(&run) => match never {},
        };
        self.record_run(&run, ending).await
    }

    /// Leaves a failed check where a person will see it.
    pub(crate) async fn give_up_model_check(&self, id: RevisionId, cause: &Error) -> Result<()> {
        match self.due_run(id).await? {
            Some(run) => self.record_run(&run, Err(failure(cause))).await,
            None => Ok(()),
        }
    }

    /// `None` if the check has ended, waits for the rules, or has just been planned anew.
    async fn due_run(&self, id: RevisionId) -> Result<Option<Run>> {
        let mut tx = self.0.store.write().await?;
        let revision = tx.revision(id).await?;
        let change = tx.change_summary(revision.change_id).await?;
        let Some(subject) = tx.model_subject(id).await? else { return Ok(None) };
        // The server may have been restarted with other settings.
        if subject != self.subject(&mut tx, &change, &revision).await? {
            let job = self.plan_model_check(&mut tx, id).await?;
            tx.settle(change.id).await?;
            tx.commit().await?;
            drop(job.map(|job| self.start(job)));
            return Ok(None);
        }
        let is_due = is_running(&mut tx, id).await?;
        let settings = self.0.config.model_for(change.repo.as_str()).filter(|_| is_due);
        let cancellation = self.0.stopping.child_token();
        Ok(settings.map(|settings| Run { change, revision, subject, settings, cancellation }))
    }

    async fn watch(&self, run: &Run) -> Infallible {
        loop {
            tokio::time::sleep(WATCH_EVERY).await;
            let look = async { run.cancel_if_unwanted(&mut self.0.store.read().await?).await };
            if let Err(error) = look.await {
                tracing::warn!(%error, "cannot tell whether a model's review is still wanted");
            }
        }
    }

    async fn consult(&self, run: &Run) -> Result<Ending> {
        let prepare = async {
            let slot = self.0.model_slots.acquire().await.map_err(Error::internal)?;
            Ok::<_, Error>((slot, ModelClient::new(&run.settings, &self.0.git).await?))
        };
        let (_slot, client) = match run.cancellation.run_until_cancelled(prepare).await {
            Some(Ok(prepared)) => prepared,
            Some(Err(error)) if error.kind() == ErrorKind::Internal => return Err(error),
            Some(Err(error)) => return Ok(Err(failure(&error))),
            None => return Ok(Err(model_check(CheckStatus::Failed, "It was cancelled."))),
        };

        let mut tx = self.0.store.read().await?;
        let task = tx.task(run.change.task_id).await?.description;
        // Also one that was written for an earlier revision, since a person still reads it.
        let summary = tx.agent_summary(run.change.id).await?.map(|summary| summary.text);
        let report = rules_report(&mut tx, &run.revision).await?;
        let earlier = earlier_findings(&mut tx, run).await?;
        drop(tx);
        let review = self.0.config.review_for(run.change.repo.as_str());
        let storage = self.task_storage(&run.change.repo_folder, run.change.task_id);
        let base = run.revision.merge_base.ok_or_else(|| Error::internal("it has no diff"))?;
        let session =
            Session { gateway: self.clone(), run: run.clone(), client, runtime: Handle::current() };
        blocking(move || {
            let Run { revision, settings, .. } = &session.run;
            let repository = storage.open()?;
            let change = Change::read(&repository, base.0, revision.commit_id.0);
            let change = change.map_err(Error::internal)?;
            let summary = summary.as_deref();
            let brief = Brief { task: &task, summary, report: &report, earlier: &earlier };
            let settings = Settings { model: settings, review: &review };
            Ok(Ok(agent::review(&repository, &change, brief, settings, &session, &session)))
        })
        .await
    }

    async fn record_run(&self, run: &Run, ending: Ending) -> Result<()> {
        let (id, number) = (run.revision.id, run.revision.number);
        let (mut check, findings, usage) = match &ending {
            Ok(outcome) => (outcome.check.clone(), outcome.findings.as_slice(), outcome.usage),
            Err(check) => (check.clone(), &[][..], Usage::default()),
        };
        let mut tx = self.0.store.write().await?;
        tx.add_model_usage(id, usage).await?;
        if !run.is_current(&mut tx).await? {
            return tx.commit().await;
        }
        let change = tx.change_summary(run.change.id).await?;
        let mut detail = format!("had the model review revision {number}: ");
        detail += &tally(findings, std::slice::from_ref(&check));
        if check.status == CheckStatus::Failed && run.cancellation.is_cancelled() {
            let Some(called_off) = cancelled(&change, &run.revision) else {
                // The server is stopping, or the change was reopened. That costs no attempt.
                let job = tx.queue_job(Work::ModelCheck(id), fresh_lease()).await?;
                tx.release_job(&job).await?;
                return tx.commit().await;
            };
            check = called_off;
            detail = format!("cancelled the model's review of revision {number}");
            tx.set_model_subject(id, None).await?;
        }
        // A run that could not begin leaves what the one before it found.
        if let Ok(outcome) = &ending {
            tx.store_model_outcome(id, outcome).await?;
        }
        self.store_model_check(&mut tx, &change.repo, id, check).await?;
        tracing::info!(change = %change.id, tokens = usage.total(), "{detail}");
        let event = Actor::GATEWAY.did(Action::Reviewed, detail).in_change(&change);
        tx.log(event.at_commit(run.revision.commit_id)).await?;
        tx.settle(change.id).await?;
        tx.commit().await
    }
}

impl Run {
    pub(super) async fn cancel_if_unwanted(&self, tx: &mut Tx) -> Result<()> {
        if !self.is_current(tx).await?
            || cancelled(&tx.change_summary(self.change.id).await?, &self.revision).is_some()
        {
            self.cancellation.cancel();
        }
        Ok(())
    }

    /// Whether the stored check still waits for this run. It does not once its repo is removed.
    async fn is_current(&self, tx: &mut Tx) -> Result<bool> {
        let id = self.revision.id;
        Ok(tx.model_subject(id).await?.as_ref() == Some(&self.subject)
            && is_running(tx, id).await?)
    }
}

async fn rules_report(tx: &mut Tx, revision: &Revision) -> Result<Report> {
    let findings = tx.findings(revision).await?.into_iter();
    let findings = findings.filter(|it| it.check != CheckName::Model).map(|it| it.finding);
    let checks = tx.checks(revision.id).await?.into_iter().map(|record| record.check);
    let checks = checks.filter(|check| check.name != CheckName::Model);
    Ok(Report { findings: findings.collect(), checks: checks.collect(), tests: Vec::new() })
}

/// The newest first, from this revision's last run on. Any of them may be the last that finished.
///
/// Another model's are left out, so that replacing a poor one also clears its false alarms.
async fn earlier_findings(tx: &mut Tx, run: &Run) -> Result<Vec<Earlier>> {
    let mut earlier = Vec::new();
    for revision in tx.revisions(run.change.id).await?.iter().rev() {
        if tx.model_review(revision.id).await?.is_some_and(|it| it.model == run.settings.name) {
            let head = revision.commit_id.0;
            let findings = tx.findings(revision).await?.into_iter();
            let findings = findings.filter(|it| it.check == CheckName::Model);
            earlier.extend(findings.map(|it| Earlier { head, finding: it.finding }));
        }
    }
    Ok(earlier)
}

fn failure(error: &Error) -> Check {
    let detail = format!("It could not begin: {error}. {}", error.hint().unwrap_or_default());
    model_check(CheckStatus::Failed, detail.trim_end())
}
