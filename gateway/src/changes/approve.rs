//! A person's yes or no to the newest revision.

use super::{blocked, ensure_newest, ensure_not_promoting, note, open_change};
use crate::model::{Action, Change, ChangeId, Choices, CommitId, Facts, Route};
use crate::store::Tx;
use crate::threads::send_drafts;
use crate::{Blocker, Error, Gateway, Person, Result, policy};

#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub commit: CommitId,
    /// Where the diff that the person read began, if the caller knows.
    pub merge_base: Option<CommitId>,
    /// The person knows that the change's CI definitions will run on the forge.
    pub acknowledges_ci: bool,
    pub choices: Choices,
}

impl Gateway {
    /// Sends the person's drafts too. Approving what is approved in the same way does no more.
    pub async fn approve(&self, person: &Person, id: ChangeId, approval: Approval) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let change = self.record_approval(&mut tx, person, change, approval).await?;
        send_drafts(&mut tx, person, &change.summary).await?;
        tx.commit().await
    }

    /// Returns the change as it then stands.
    pub(crate) async fn record_approval(
        &self,
        tx: &mut Tx,
        person: &Person,
        mut change: Change,
        approval: Approval,
    ) -> Result<Change> {
        let (id, standing) = (change.summary.id, change.facts.way);
        ensure_newest(tx, &change.summary, approval.commit).await?;
        let way = standing.with(approval.choices);
        change.facts.way = way;
        let blockers = policy::blockers(&change.facts);
        let in_the_way: Vec<&Blocker> =
            blockers.iter().filter(|it| !it.kind.yields_to_approval()).collect();
        if !in_the_way.is_empty() {
            return Err(offering_squash(blocked("approved", id, &in_the_way), &change.facts));
        }
        if blockers.is_empty() && way == standing {
            return Ok(change);
        }
        // An approval that stands for the repository itself has already acknowledged its CI.
        let was_acknowledged = blockers.is_empty() && standing.route != Route::Fork;
        let acknowledges_ci = approval.acknowledges_ci || was_acknowledged;
        ensure_seen(&change, Approval { acknowledges_ci, ..approval })?;
        self.ensure_viewed(tx, person, &change).await?;
        let Change { summary, facts } = &change;
        if way != standing {
            ensure_not_promoting(tx, id).await?;
        }
        tx.repo(summary.repo_id).await?.ensure_allows(way)?;
        if way.sign_off {
            self.signer(tx, person.name()).await?;
        }

        tx.insert_approval(&facts.revision, person.name(), way).await?;
        tx.mark_reviewed(facts.revision.id, person.name()).await?;
        let ci = if facts.revision.ci_paths.is_empty() { "" } else { ", with its CI changes" };
        let (number, target) = (summary.revision, &summary.target);
        let detail = format!("approved revision {number} for {target}{}{ci}", way.remarks());
        tx.log(person.actor().did(Action::Approved, detail).in_change(summary)).await?;
        tx.settle(id).await
    }

    /// Makes it the agent's turn, and takes back any approval.
    ///
    /// The person's drafts go with it, and can stand in for the message. `read` is the revision
    /// that they had before them, if that may not be the newest.
    pub async fn request_changes(
        &self,
        person: &Person,
        id: ChangeId,
        message: &str,
        read: Option<i64>,
    ) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        send_drafts(&mut tx, person, &change.summary).await?;
        let message = if !message.trim().is_empty() {
            note(message, "the message")?
        } else if tx.threads_awaiting_agent(id).await?.is_empty() {
            return Err(Error::invalid("the message cannot be empty")
                .with_hint("Write a few words, or comment on the change first."));
        } else {
            String::new()
        };
        let revision = &change.facts.revision;
        tx.insert_change_request(revision, person.name(), &message).await?;
        let read = tx.revision_numbered(id, read.unwrap_or(revision.number)).await?;
        if read.merge_base.is_some() {
            tx.mark_reviewed(read.id, person.name()).await?;
        }
        let colon = if message.is_empty() { "" } else { ": " };
        let detail = format!("asked for changes to revision {}{colon}{message}", revision.number);
        tx.log(person.actor().did(Action::ChangesRequested, detail).in_change(&change.summary))
            .await?;
        tx.settle(id).await?;
        tx.commit().await
    }
}

fn offering_squash(refusal: Error, facts: &Facts) -> Error {
    let mut blocks = facts.blocking_findings().peekable();
    if blocks.peek().is_some() && blocks.all(|record| record.goes_with_squash) {
        return refusal.with_hint(
            "Only the commits on the way hold that, so --squash leaves it behind. \
             Revoke a secret all the same: the agent has seen it.",
        );
    }
    refusal
}

fn ensure_seen(change: &Change, approval: Approval) -> Result<()> {
    let (id, revision) = (change.summary.id, &change.facts.revision);
    if revision.merge_base.is_none() {
        return Err(Error::refused(format!(
            "change {id} has no diff to approve: it was never read"
        ))
        .with_hint(format!("Try again with `holdbay recheck {id}`.")));
    }
    if approval.merge_base.is_some_and(|seen| Some(seen) != revision.merge_base) {
        return Err(Error::refused("the diff has changed since you loaded it, as the target did")
            .with_hint("Read it again, then approve."));
    }
    // Whoever approves a second time has been told why the first approval lapsed.
    let is_repeated = change.facts.approval().is_some();
    if revision.grown_at.is_some() && approval.merge_base.is_none() && !is_repeated {
        return Err(Error::refused(format!(
            "the history of {} has changed, so this commit now brings more than it did when pushed",
            change.summary.target
        ))
        .with_hint(format!(
            "Read `holdbay diff {id}` again, then approve with the --merge-base that it names."
        )));
    }
    let reaches_secrets = change.facts.way.route != Route::Fork;
    if !revision.ci_paths.is_empty() && reaches_secrets && !approval.acknowledges_ci {
        return Err(Error::refused(format!(
            "change {id} alters CI definitions, which can run with the repository's secrets \
             as soon as the branch is on the forge: {}",
            revision.ci_paths.join(", ")
        ))
        .with_hint("Read them, then approve with --acknowledge-ci."));
    }
    Ok(())
}
