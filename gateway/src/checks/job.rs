//! One run of a check, from its turn in the queue to its stored outcome.

use std::time::{Duration, Instant};

use holdbay_config::CheckName;
use holdbay_reviewer::CheckStatus;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::Conclusion;
use super::checker::Checker;
use super::plan::{cancelled, planned_checks};
use crate::jobs::fresh_lease;
use crate::model::{Action, Actor, ChangeSummary, CheckId, CommitId, Revision};
use crate::review::{check, tally};
use crate::store::{Lock, Tx, Work};
use crate::{Error, Gateway, Result};

/// A run reads the store to learn that it is no longer wanted, so nobody has to tell it.
const WATCH_EVERY: Duration = Duration::from_millis(500);
/// How long a run may take to end and tidy up once the server is stopping. Then it is dropped.
const STOP_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Run {
    id: CheckId,
    pub(crate) name: CheckName,
    pub(crate) change: ChangeSummary,
    pub(crate) revision: Revision,
    /// The revision's merge-base.
    pub(crate) base: CommitId,
    subject: String,
    pub(crate) cancellation: CancellationToken,
}

impl Gateway {
    pub(crate) async fn run_check(&self, id: CheckId) -> Result<()> {
        let _only_run = self.0.store.lock(Lock::Check(id)).await;
        let Some((run, checker)) = self.due_run(id).await? else { return Ok(()) };
        // If this is dropped, as when the database is lost, what it runs on other threads must end.
        let _ends_with_us = run.cancellation.clone().drop_guard();
        let start = Instant::now();
        let outcome = tokio::select! {
            outcome = checker.run(self, &run) => outcome,
            () = self.watch(&run) => Err(called_off()),
        };
        let conclusion = Conclusion::despite(outcome)?;
        if !run.cancellation.is_cancelled() {
            self.0.metrics.count_review(run.name, conclusion.status, start.elapsed());
        }
        // The run may have taken an hour, or been paid for.
        self.with_room(|| self.record_run(&run, &conclusion)).await
    }

    /// Leaves a failed check where a person will see it.
    pub(crate) async fn give_up_check(&self, id: CheckId, cause: &Error) -> Result<()> {
        match self.due_run(id).await? {
            Some((run, _)) => self.record_run(&run, &cause.into()).await,
            None => Ok(()),
        }
    }

    /// `None` if the check has ended, waits for the rules, or has just been planned anew.
    async fn due_run(&self, id: CheckId) -> Result<Option<(Run, Checker)>> {
        let mut tx = self.0.store.write().await?;
        let (revision, name) = tx.check_place(id).await?;
        let revision = tx.revision(revision).await?;
        let change = tx.change_summary(revision.change_id).await?;
        let Some(subject) = awaited_subject(&mut tx, &revision, name).await? else {
            return Ok(None);
        };
        let checker = self.roster(&change.repo).remove(&name).flatten();
        // The server may have been restarted with other settings.
        if subject != self.subject(&mut tx, checker.as_ref(), &change, &revision).await? {
            let jobs = self.plan_checks(&mut tx, revision.id).await?;
            tx.settle(change.id).await?;
            tx.commit().await?;
            self.start_all(jobs);
            return Ok(None);
        }
        let base = revision.merge_base.ok_or_else(|| Error::internal("it has no diff"))?;
        let cancellation = self.0.stopping.child_token();
        let run = Run { id, name, change, revision, base, subject, cancellation };
        Ok(checker.map(|checker| (run, checker)))
    }

    /// Cancels the run once it is unwanted. Completes only when the server cannot wait for it.
    async fn watch(&self, run: &Run) {
        while self.0.stopping.run_until_cancelled(sleep(WATCH_EVERY)).await.is_some() {
            let look = async { run.cancel_if_unwanted(&mut self.0.store.read().await?).await };
            if let Err(error) = look.await {
                tracing::warn!(%error, "cannot tell whether a check is still wanted");
            }
        }
        sleep(STOP_WAIT).await;
    }

    async fn record_run(&self, run: &Run, conclusion: &Conclusion) -> Result<()> {
        let Conclusion { status, detail, findings, report, log, of_model } = conclusion;
        let Run { name, revision: Revision { id, number, commit_id, .. }, .. } = *run;
        let mut tx = self.0.store.write().await?;
        let change = tx.change_summary(run.change.id).await?;
        if let Some(outcome) = of_model {
            tx.add_model_usage(id, outcome.usage).await?;
        }
        if !run.is_current(&mut tx).await? {
            return tx.commit().await;
        }
        let mut check = check(name, *status, detail);
        let (did, work) = match name {
            CheckName::Model => ("had the model review".to_owned(), "model's review".to_owned()),
            _ => (format!("ran the {name} check on"), format!("{name} check")),
        };
        let tally = tally(findings.as_deref().unwrap_or_default(), std::slice::from_ref(&check));
        let mut news = format!("{did} revision {number}: {tally}");
        if *status == CheckStatus::Failed && run.cancellation.is_cancelled() {
            let Some(cancelled) = cancelled(name, &change, &run.revision) else {
                // The server is stopping, or the change was reopened. That costs no attempt.
                let job = tx.queue_job(Work::Check(run.id), fresh_lease()).await?;
                tx.release_job(&job).await?;
                return tx.commit().await;
            };
            check = cancelled;
            news = format!("cancelled the {work} of revision {number}");
            tx.set_check_subject(id, name, None).await?;
        }
        if let Some(findings) = findings {
            tx.replace_findings(id, name, findings, &[]).await?;
        }
        if let Some(outcome) = of_model {
            tx.store_model_outcome(id, outcome).await?;
        }
        tx.store_check_output(run.id, report.as_deref(), log).await?;
        self.store_check(&mut tx, &change.repo, id, check).await?;
        let tokens = of_model.as_ref().map(|outcome| outcome.usage.total());
        tracing::info!(change = %change.id, tokens, "{news}");
        let event = Actor::GATEWAY.did(Action::Reviewed, news).in_change(&change);
        tx.log(event.at_commit(commit_id)).await?;
        tx.settle(change.id).await?;
        tx.commit().await
    }
}

impl Run {
    pub(crate) async fn cancel_if_unwanted(&self, tx: &mut Tx) -> Result<()> {
        if !self.is_current(tx).await?
            || cancelled(self.name, &tx.change_summary(self.change.id).await?, &self.revision)
                .is_some()
        {
            self.cancellation.cancel();
        }
        Ok(())
    }

    /// For work that can be dropped at any point.
    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.cancellation.run_until_cancelled(work).await.unwrap_or_else(|| Err(called_off()))
    }

    /// Whether the stored check still waits for this run. It does not once its repo is removed.
    async fn is_current(&self, tx: &mut Tx) -> Result<bool> {
        Ok(awaited_subject(tx, &self.revision, self.name).await?.as_ref() == Some(&self.subject))
    }
}

pub(super) fn called_off() -> Error {
    Error::refused("it was cancelled")
}

/// The subject of a check that is planned and has not ended.
async fn awaited_subject(
    tx: &mut Tx,
    revision: &Revision,
    name: CheckName,
) -> Result<Option<String>> {
    let record = planned_checks(tx, revision.id).await?.remove(&name);
    Ok(record.filter(|it| it.check.status == CheckStatus::Running).and_then(|it| it.subject))
}
