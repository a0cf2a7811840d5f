//! Decides which checks a revision has, and which of them must run.

use std::collections::BTreeMap;

use holdbay_config::CheckName;
use holdbay_reviewer::{Check, CheckStatus};
use sha2::{Digest, Sha256};

use super::checker::Checker;
use crate::jobs::fresh_lease;
use crate::model::{Change, ChangeSummary, CheckRecord, Footing, RepoName, Revision, RevisionId};
use crate::review::check;
use crate::store::{Job, Tx, Work};
use crate::{Gateway, Result, State};

/// The checks that a repo's revisions list after the rules. One without a checker is not set up.
pub(super) type Roster = BTreeMap<CheckName, Option<Checker>>;

impl Gateway {
    /// The model's check and a required one are listed even so, lest silence read as a pass.
    pub(super) fn roster(&self, repo: &RepoName) -> Roster {
        let required = self.0.config.review_for(repo.as_str()).required_checks;
        let listed = required.into_iter().filter(|name| *name != CheckName::Rules);
        let mut roster: Roster =
            listed.chain([CheckName::Model]).map(|name| (name, None)).collect();
        let checkers = Checker::all_for(&self.0.config, repo).into_iter();
        roster.extend(checkers.map(|checker| (checker.name(), Some(checker))));
        roster
    }

    /// How the checks read until the rules have run.
    pub(crate) fn waiting_checks(&self, repo: &RepoName) -> Vec<Check> {
        let waiting = |(name, checker): (CheckName, Option<Checker>)| match checker {
            Some(_) => check(name, CheckStatus::Running, "It starts once the rules have run."),
            None => self.not_set_up(name),
        };
        self.roster(repo).into_iter().map(waiting).collect()
    }

    /// Has each check, or only one, run again after the rules' next review, unless it is running.
    pub(crate) async fn renew_checks(
        &self,
        tx: &mut Tx,
        change: &Change,
        only: Option<CheckName>,
    ) -> Result<()> {
        let (repo, revision) = (&change.summary.repo, change.facts.revision.id);
        for check in self.waiting_checks(repo) {
            let name = check.name;
            if only.is_none_or(|only| only == name) && !change.facts.is_running(name) {
                self.store_check(tx, repo, revision, check).await?;
                tx.set_check_subject(revision, name, None).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn has_stale_checks(
        &self,
        change: &ChangeSummary,
        revision: &Revision,
    ) -> Result<bool> {
        let mut tx = self.0.store.read().await?;
        let mut stored = planned_checks(&mut tx, revision.id).await?;
        for (name, checker) in self.roster(&change.repo) {
            let subject = self.subject(&mut tx, checker.as_ref(), change, revision).await?;
            if stored.remove(&name).and_then(|record| record.subject) != Some(subject) {
                return Ok(true);
            }
        }
        Ok(!stored.is_empty())
    }

    /// Brings the checks in line with the rules' review. The caller commits, then starts the jobs.
    pub(crate) async fn plan_checks(&self, tx: &mut Tx, id: RevisionId) -> Result<Vec<Job>> {
        let revision = tx.revision(id).await?;
        let change = tx.change_summary(revision.change_id).await?;
        let mut stored = planned_checks(tx, id).await?;
        let mut jobs = Vec::new();
        for (name, checker) in self.roster(&change.repo) {
            let subject = self.subject(tx, checker.as_ref(), &change, &revision).await?;
            if let Some(record) =
                stored.remove(&name).filter(|it| it.subject.as_ref() == Some(&subject))
            {
                // Whether it is required may have changed.
                self.store_check(tx, &change.repo, id, record.check).await?;
                continue;
            }
            let (check, subject) = match (checker, cancelled(name, &change, &revision)) {
                (None, _) => (self.not_set_up(name), Some(subject)),
                (Some(_), Some(cancelled)) => (cancelled, None),
                (Some(_), None) if revision.footing != Footing::Sound => {
                    (check(name, CheckStatus::Failed, "There is no diff to review."), Some(subject))
                }
                (Some(checker), None) => {
                    (check(name, CheckStatus::Running, &checker.activity()), Some(subject))
                }
            };
            let is_due = check.status == CheckStatus::Running;
            self.store_check(tx, &change.repo, id, check).await?;
            let check = tx.set_check_subject(id, name, subject.as_deref()).await?;
            if is_due {
                // Earlier findings stand until there are new ones.
                jobs.push(tx.queue_job(Work::Check(check), fresh_lease()).await?);
                continue;
            }
            tx.replace_findings(id, name, &[], &[]).await?;
            match name {
                CheckName::Model => tx.forget_model_outcome(id).await?,
                _ => tx.store_check_output(check, None, &[]).await?,
            }
        }
        for name in stored.into_keys() {
            tx.delete_check(id, name).await?;
        }
        Ok(jobs)
    }

    /// For when the rules have given up, and so will not start the checks that wait for them.
    pub(crate) async fn abandon_waiting_checks(
        &self,
        tx: &mut Tx,
        repo: &RepoName,
        id: RevisionId,
    ) -> Result<()> {
        for (name, record) in planned_checks(tx, id).await? {
            if record.check.status == CheckStatus::Running && record.subject.is_none() {
                let failed = check(name, CheckStatus::Failed, "The rules must finish first.");
                self.store_check(tx, repo, id, failed).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn store_check(
        &self,
        tx: &mut Tx,
        repo: &RepoName,
        id: RevisionId,
        check: Check,
    ) -> Result<()> {
        tx.store_checks(id, &[check], &self.0.config.review_for(repo.as_str())).await
    }

    pub(super) async fn subject(
        &self,
        tx: &mut Tx,
        checker: Option<&Checker>,
        change: &ChangeSummary,
        revision: &Revision,
    ) -> Result<String> {
        let Some(checker) = checker else { return Ok(String::new()) };
        let review = self.0.config.review_for(change.repo.as_str());
        let diff = (revision.footing.to_string(), revision.merge_base.map(|it| it.to_string()));
        let own = checker.inputs(&self.0.config, tx, change).await?;
        let inputs = serde_json::to_vec(&(diff, own, review.leave_alone, review.severity))?;
        Ok(hex::encode(&Sha256::digest(inputs)[..8]))
    }

    fn not_set_up(&self, name: CheckName) -> Check {
        let detail = match name {
            CheckName::Model if self.0.config.model.is_some() => {
                "The settings keep this repo from the model."
            }
            CheckName::Model => "No model is set up.",
            _ => "It is required, but the settings give it no command for this repo.",
        };
        check(name, CheckStatus::NotConfigured, detail)
    }
}

/// The check's end, if nobody will read a review of this revision.
pub(super) fn cancelled(
    name: CheckName,
    change: &ChangeSummary,
    revision: &Revision,
) -> Option<Check> {
    let cause = match change.state {
        _ if change.revision != revision.number => "a newer revision was pushed",
        State::Closed => "the change was closed",
        State::Merged => "the change was merged",
        _ => return None,
    };
    Some(check(name, CheckStatus::Failed, &format!("It was cancelled, as {cause}.")))
}

/// All but the rules.
pub(super) async fn planned_checks(
    tx: &mut Tx,
    id: RevisionId,
) -> Result<BTreeMap<CheckName, CheckRecord>> {
    let records = tx.checks(id).await?.into_iter().map(|record| (record.check.name, record));
    Ok(records.filter(|(name, _)| *name != CheckName::Rules).collect())
}
