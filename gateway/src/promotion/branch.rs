//! Which branch on the forge is a change's own, so that nobody's work is overwritten.

use crate::model::{BranchName, ChangeId, ChangeSummary, CommitId, Destination, Promotion, Repo};
use crate::store::Tx;
use crate::{Error, Gateway, Result};

impl Gateway {
    /// Reserves the branch to push to, and says what it must still hold when the push arrives.
    pub(super) async fn claim_branch(
        &self,
        tx: &mut Tx,
        repo: &Repo,
        change: &ChangeSummary,
        promotion: &Promotion,
    ) -> Result<(BranchName, Option<CommitId>)> {
        // An attempt that has chosen its branch keeps it.
        if promotion.destination == Destination::NewBranch && promotion.branch.is_none() {
            tx.give_up_branch(change.id).await?;
        }
        let branch = self.forge_branch(tx, repo, change).await?;
        if tx.reserved_branch(change.id).await?.is_none() {
            tx.reserve_branch(change, &branch).await?;
        }
        let expected = self.mirror(&repo.folder).tip(&branch)?;
        if let Some(found) = expected.filter(|&found| found != promotion.commit_id)
            && !tx.may_have_left(change.id, &branch, found).await?
        {
            return Err(moved_by_another(change.id, &branch, found));
        }
        Ok((branch, expected))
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
                && mirror.has_room_for(&name)?
            {
                return Ok(name);
            }
        }
        // A pattern can be sound, and still make no valid name of one task's.
        format!("agent/change-{}", change.id).parse()
    }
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
