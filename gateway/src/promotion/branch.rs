//! Which branch on the forge is a change's own, so that nobody's work is overwritten.

use std::collections::BTreeMap;

use super::restored::Forgotten;
use crate::forge::Need;
use crate::mirror::Mirror;
use crate::model::{
    BranchName, Change, ChangeId, ChangeSummary, CommitId, Destination, Promotion, Repo, Route,
};
use crate::store::Tx;
use crate::{Error, Gateway, Result};

/// The branches of the repository that a promotion pushes to.
pub(super) enum Branches {
    Mirrored(Mirror),
    /// A fork's objects stay out of the mirror, through which every task could fetch them.
    Listed(BTreeMap<String, CommitId>),
}

impl Branches {
    pub(super) fn tip(&self, branch: &BranchName) -> Result<Option<CommitId>> {
        match self {
            Self::Mirrored(mirror) => mirror.tip(branch),
            Self::Listed(tips) => Ok(tips.get(branch.as_str()).copied()),
        }
    }

    fn has_room_for(&self, branch: &BranchName) -> Result<bool> {
        match self {
            Self::Mirrored(mirror) => mirror.has_room_for(branch),
            Self::Listed(tips) => {
                Ok(!tips.keys().any(|other| other == branch.as_str() || branch.nests_with(other)))
            }
        }
    }

    /// Whether `found` is just `left` brought up to date with the target, so that it holds nobody's
    /// work. A forge's "Update branch" button makes such a merge or rebase.
    fn only_updates(&self, found: CommitId, left: CommitId, target: &BranchName) -> bool {
        let Self::Mirrored(mirror) = self else { return false };
        // What cannot be read counts as someone's work.
        mirror.is_update_of(found, left, target).unwrap_or(false)
    }

    /// Whether what a promotion sent is on its branch.
    pub(super) fn show(&self, promotion: &Promotion) -> Result<bool> {
        let Some((branch, sent)) = promotion.branch.as_ref().zip(promotion.sent_commit) else {
            return Ok(false);
        };
        match self {
            Self::Mirrored(mirror) => mirror.holds(branch, sent),
            Self::Listed(_) => Ok(self.tip(branch)? == Some(sent)),
        }
    }
}

impl Gateway {
    /// The caller has refreshed the mirror.
    pub(super) async fn branches(&self, repo: &Repo, route: Route) -> Result<Branches> {
        if route != Route::Fork {
            return Ok(Branches::Mirrored(self.mirror(&repo.folder)));
        }
        let fork = self.remote_at(&self.connection_for(repo, route)?, Need::Fetch).await?;
        Ok(Branches::Listed(fork.branches(&self.0.data.mirror(&repo.folder)).await?))
    }

    /// The branch that a promotion would push to, as far as the mirror can tell.
    pub(crate) async fn forge_branch(
        &self,
        tx: &mut Tx,
        repo: &Repo,
        change: &Change,
    ) -> Result<BranchName> {
        if change.facts.way.route == Route::Target {
            return Ok(change.summary.target.clone());
        }
        own_branch(tx, repo, &change.summary, &Branches::Mirrored(self.mirror(&repo.folder))).await
    }
}

/// Reserves the branch to push `sent` to, and says what it must still hold when the push arrives.
pub(super) async fn claim_branch(
    tx: &mut Tx,
    repo: &Repo,
    change: &Change,
    (promotion, sent): (&Promotion, CommitId),
    branches: &Branches,
    forgotten: Option<Forgotten>,
) -> Result<(BranchName, Option<CommitId>)> {
    let Change { summary, facts } = change;
    if promotion.plan.way.route == Route::Target {
        // The lease then makes sure that the push is a fast-forward.
        let tip = branches.tip(&summary.target)?;
        if tip.is_none() || tip != facts.revision.merge_base {
            return Err(cannot_fast_forward(summary));
        }
        return Ok((summary.target.clone(), tip));
    }
    // An attempt that has chosen its branch keeps it.
    if promotion.destination == Destination::NewBranch && promotion.branch.is_none() {
        let held = tx.reserved_branch(summary.id).await?.map(|it| branches.tip(&it));
        // If it has the commit, this is a retry, and another branch would mean another pull request.
        if held.transpose()?.flatten() != Some(sent) {
            tx.give_up_branch(summary.id).await?;
        }
    }
    let branch = match &forgotten {
        Some(forgotten) => forgotten.branch.clone(),
        None => own_branch(tx, repo, summary, branches).await?,
    };
    if tx.reserved_branch(summary.id).await?.is_none() {
        tx.reserve_branch(summary, &branch).await?;
    }
    let expected = branches.tip(&branch)?;
    let mut ours = tx.may_have_left(summary.id, &branch).await?;
    ours.extend(forgotten.map(|forgotten| forgotten.tip));
    if let Some(found) = expected.filter(|found| *found != sent && !ours.contains(found)) {
        // Sending the same commit again would only undo the update.
        let mut replaced = ours.iter().filter(|&&left| left != sent);
        if !replaced.any(|&left| branches.only_updates(found, left, &summary.target)) {
            return Err(moved_by_another(summary.id, &branch, found, ours.first()));
        }
    }
    Ok((branch, expected))
}

/// The branch that a change has reserved, or else the first name that nobody has.
async fn own_branch(
    tx: &mut Tx,
    repo: &Repo,
    change: &ChangeSummary,
    branches: &Branches,
) -> Result<BranchName> {
    if let Some(reserved) = tx.reserved_branch(change.id).await? {
        return Ok(reserved);
    }
    for name in repo.branch_pattern.candidates(&change.task, change.id) {
        if name != change.target
            && !tx.is_reserved(repo.id, &name).await?
            && branches.has_room_for(&name)?
        {
            return Ok(name);
        }
    }
    // A pattern can be sound, and still make no valid name of one task's.
    format!("agent/change-{}", change.id).parse()
}

fn cannot_fast_forward(ChangeSummary { id, target, .. }: &ChangeSummary) -> Error {
    Error::refused(format!("{target} has moved on, so change {id} is no fast-forward of it"))
        .with_hint(format!(
            "Have the agent rebase it, or push it to a branch: `holdbay promote {id} --to branch`."
        ))
}

/// It does not advise deleting the branch, at which a forge closes the pull request.
fn moved_by_another(
    id: ChangeId,
    branch: &BranchName,
    found: CommitId,
    left: Option<&CommitId>,
) -> Error {
    let undo = left.map(|left| format!(" Or drop that work: reset {branch} to {}.", left.short()));
    Error::refused(format!(
        "someone else has moved {branch} on the forge, to {}, so it was left alone",
        found.short()
    ))
    .with_hint(format!(
        "Take a new branch with `holdbay promote {id} --new-branch`.{}",
        undo.unwrap_or_default()
    ))
}
