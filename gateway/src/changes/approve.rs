//! A person's yes or no to the newest revision.

use super::{blocked, ensure_newest, ensure_not_promoting, note, open_change};
use crate::model::{Action, Change, ChangeId, CommitId, DecisionKind};
use crate::{Blocker, Error, Gateway, Person, Result};

#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub commit: CommitId,
    /// Where the diff that the person read began, if the caller knows.
    pub merge_base: Option<CommitId>,
    /// The person knows that the change's CI definitions will run on the forge.
    pub acknowledges_ci: bool,
}

impl Gateway {
    /// Approving what is already approved changes nothing.
    pub async fn approve(&self, person: &Person, id: ChangeId, approval: Approval) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let Change { summary, facts } = &change;
        ensure_newest(&mut tx, summary, approval.commit).await?;
        let in_the_way: Vec<&Blocker> =
            summary.blockers.iter().filter(|it| !it.kind.yields_to_approval()).collect();
        if !in_the_way.is_empty() {
            return Err(blocked("approved", id, &in_the_way));
        }
        if summary.blockers.is_empty() {
            return Ok(());
        }
        ensure_seen(&change, approval)?;

        tx.insert_decision(&facts.revision, DecisionKind::Approval, person.name(), "").await?;
        let ci = if facts.revision.ci_paths.is_empty() { "" } else { ", with its CI changes" };
        let detail = format!("approved revision {} for {}{ci}", summary.revision, summary.target);
        tx.log(person.actor().did(Action::Approved, detail).in_change(summary)).await?;
        tx.settle(id).await?;
        tx.commit().await
    }

    /// Makes it the agent's turn, and takes back any approval.
    pub async fn request_changes(
        &self,
        person: &Person,
        id: ChangeId,
        message: &str,
    ) -> Result<()> {
        let message = note(message, "the message")?;
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        let revision = &change.facts.revision;
        tx.insert_decision(revision, DecisionKind::ChangeRequest, person.name(), &message).await?;
        let detail = format!("asked for changes to revision {}: {message}", revision.number);
        tx.log(person.actor().did(Action::ChangesRequested, detail).in_change(&change.summary))
            .await?;
        tx.settle(id).await?;
        tx.commit().await
    }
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
    let is_repeated =
        change.facts.decision.as_ref().is_some_and(|it| it.kind == DecisionKind::Approval);
    if revision.grown_at.is_some() && approval.merge_base.is_none() && !is_repeated {
        return Err(Error::refused(format!(
            "the history of {} has changed, so this commit now brings more than it did when pushed",
            change.summary.target
        ))
        .with_hint(format!(
            "Read `holdbay diff {id}` again, then approve with the --merge-base that it names."
        )));
    }
    if !revision.ci_paths.is_empty() && !approval.acknowledges_ci {
        return Err(Error::refused(format!(
            "change {id} alters CI definitions, which can run with the repository's secrets \
             as soon as the branch is on the forge: {}",
            revision.ci_paths.join(", ")
        ))
        .with_hint("Read them, then approve with --acknowledge-ci."));
    }
    Ok(())
}
