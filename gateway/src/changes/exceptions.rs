//! The ways past a finding or a check: waive it, override it, or run it again.

use holdbay_config::CheckName;
use holdbay_reviewer::CheckStatus;
use holdbay_reviewer::text::safe_line;

use super::{ensure_newest, ensure_not_promoting, note, open_change};
use crate::checks::find_check;
use crate::model::{Action, ChangeId, CommitId, FindingRecord, Reason};
use crate::{Error, Gateway, Person, Result};

const SHORTEST_FINGERPRINT: usize = 6;

impl Gateway {
    /// Accepts one finding, in this and later revisions, while its content stays the same.
    pub async fn waive(
        &self,
        person: &Person,
        id: ChangeId,
        fingerprint: &str,
        reason: &str,
    ) -> Result<()> {
        let reason = Reason { person: person.name().to_owned(), text: note(reason, "the reason")? };
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let record = find_finding(&change.facts.findings, id, fingerprint)?;
        tx.store_waiver(id, &record.finding, &reason).await?;
        let (place, message) = (record.place(), &record.finding.message);
        let detail = format!("waived \"{message}\" at {place}: {}", reason.text);
        tx.log(person.actor().did(Action::Waived, detail).in_change(&change.summary)).await?;
        tx.settle(id).await?;
        tx.commit().await
    }

    /// Lets one revision go on without a check that could not run.
    pub async fn override_check(
        &self,
        person: &Person,
        id: ChangeId,
        commit: CommitId,
        name: CheckName,
        reason: &str,
    ) -> Result<()> {
        let reason = Reason { person: person.name().to_owned(), text: note(reason, "the reason")? };
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        ensure_newest(&mut tx, &change.summary, commit).await?;
        let status = find_check(&change.facts.checks, id, name)?.check.status;
        if !matches!(status, CheckStatus::Failed | CheckStatus::NotConfigured) {
            return Err(Error::refused(format!("the {name} check has not failed")).with_hint(
                "Wait for a running check. A finding is accepted with `holdbay waive`.",
            ));
        }
        tx.store_override(change.facts.revision.id, name, &reason).await?;
        let number = change.summary.revision;
        let detail = format!("let revision {number} go without the {name} check: {}", reason.text);
        tx.log(person.actor().did(Action::Overridden, detail).in_change(&change.summary)).await?;
        tx.settle(id).await?;
        tx.commit().await
    }

    /// Reviews the newest revision again, and waits for the rules as long as a push would.
    ///
    /// Of the checks that follow the rules, only the named one runs again, if one is named.
    pub async fn recheck(
        &self,
        person: &Person,
        id: ChangeId,
        only: Option<CheckName>,
    ) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        if let Some(name) = only {
            find_check(&change.facts.checks, id, name)?;
        }
        if only.is_none_or(|name| name == CheckName::TestRun) {
            // The usual reason to ask is that the machine has changed, which no setting shows.
            tx.drop_base_results(change.summary.repo_id).await?;
        }
        self.renew_checks(&mut tx, &change, only).await?;
        tx.queue_survey(id).await?;
        let job = self.queue_review(&mut tx, &change.summary.repo, &change.facts.revision).await?;
        let detail = format!("asked for revision {} to be reviewed again", change.summary.revision);
        tx.log(person.actor().did(Action::RecheckRequested, detail).in_change(&change.summary))
            .await?;
        tx.settle(id).await?;
        tx.commit().await?;
        tokio::time::timeout(self.0.config.server.review_wait, self.start(job)).await.ok();
        Ok(())
    }
}

pub(crate) fn find_finding<'a>(
    records: &'a [FindingRecord],
    id: ChangeId,
    given: &str,
) -> Result<&'a FindingRecord> {
    let mut matching =
        records.iter().filter(|record| record.finding.fingerprint.starts_with(given));
    match (matching.next(), matching.next()) {
        (Some(record), None) if given.len() >= SHORTEST_FINGERPRINT => Ok(record),
        _ => Err(Error::refused(format!(
            "no single finding of change {id}'s newest revision has the fingerprint {}",
            safe_line(given)
        ))
        .with_hint(format!("`holdbay show {id}` lists them."))),
    }
}
