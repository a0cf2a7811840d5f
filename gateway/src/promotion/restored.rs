//! After a restore, the forge can hold a promotion that the database has never heard of.
//!
//! Its branch would pass for someone else's, and the change would get a second pull request.

use git2::Repository;

use super::branch::Branches;
use crate::model::{
    BranchName, Change, ChangeSummary, CommitId, Destination, Promotion, Repo, Route,
};
use crate::review::has_same_edits;
use crate::store::Tx;
use crate::{Error, Gateway, Result, blocking};

/// A branch that a change was promoted to after the backup was taken.
pub(super) struct Forgotten {
    pub(super) branch: BranchName,
    pub(super) tip: CommitId,
}

impl Gateway {
    /// Knows a branch by its tree, which squashing and signing keep. Where the change may have been
    /// promoted and that cannot be told, it refuses, and a person decides.
    pub(super) async fn forgotten_branch(
        &self,
        repo: &Repo,
        Change { summary, facts }: &Change,
        promotion: &Promotion,
        branches: &Branches,
    ) -> Result<Option<Forgotten>> {
        if promotion.destination == Destination::NewBranch
            || promotion.plan.way.route == Route::Target
        {
            return Ok(None);
        }
        let mut tx = self.0.store.read().await?;
        let Some(restored_at) = tx.last_restore().await? else { return Ok(None) };
        let reserved = tx.reserved_branch(summary.id).await?;
        let is_in_doubt =
            reserved.is_none() && tx.task(summary.task_id).await?.created_at <= restored_at;
        let mut suspects = Vec::new();
        for branch in possible_names(&mut tx, repo, summary, reserved).await? {
            suspects.extend(branches.tip(&branch)?.map(|tip| Forgotten { branch, tip }));
        }
        let unsent = unsent_commits(&mut tx, summary).await?;
        drop(tx);

        let (storage, mirror) =
            (self.task_storage(&repo.folder, summary.task_id), self.mirror(&repo.folder));
        let (change, base) = (summary.clone(), facts.revision.merge_base);
        blocking(move || {
            let repository = storage.open()?;
            let is_own = |it: &Forgotten| has_tree_of(&repository, it.tip, &unsent);
            if let Some(own) = suspects.iter().position(is_own) {
                return Ok(Some(suspects.swap_remove(own)));
            }
            if !is_in_doubt {
                return Ok(None);
            }
            if let Some(Forgotten { branch, .. }) = suspects.first() {
                return Err(in_doubt(&change, &format!("the forge has {branch}, with other work")));
            }
            match mirror.tip(&change.target)?.zip(base) {
                Some((tip, base)) if has_same_edits(&repository, tip, base, change.commit_id)? => {
                    Err(in_doubt(&change, &format!("{} has the same edits", change.target)))
                }
                _ => Ok(None),
            }
        })
        .await
    }
}

async fn possible_names(
    tx: &mut Tx,
    repo: &Repo,
    change: &ChangeSummary,
    reserved: Option<BranchName>,
) -> Result<Vec<BranchName>> {
    if let Some(reserved) = reserved {
        return Ok(vec![reserved]);
    }
    let mut names = Vec::new();
    // The task's name, and that with the change's number.
    for name in repo.branch_pattern.candidates(&change.task, change.id).take(2) {
        if name != change.target && !tx.is_reserved(repo.id, &name).await? {
            names.push(name);
        }
    }
    Ok(names)
}

/// The revisions that the database does not know to have been promoted.
async fn unsent_commits(tx: &mut Tx, change: &ChangeSummary) -> Result<Vec<CommitId>> {
    let mut unsent = Vec::new();
    for revision in tx.revisions(change.id).await? {
        if tx.sent_commits(revision.id).await?.is_empty() {
            unsent.push(revision.commit_id);
        }
    }
    Ok(unsent)
}

fn has_tree_of(repository: &Repository, tip: CommitId, commits: &[CommitId]) -> bool {
    let tree = |commit: CommitId| repository.find_commit(commit.0).ok().map(|it| it.tree_id());
    tree(tip).is_some_and(|found| commits.iter().any(|&commit| tree(commit) == Some(found)))
}

fn in_doubt(ChangeSummary { id, .. }: &ChangeSummary, sign: &str) -> Error {
    Error::refused(format!(
        "change {id} may have been promoted since the backup that was restored: {sign}"
    ))
    .with_hint(format!(
        "Nothing was sent. Look at the forge, and then close the change, or go ahead with \
         `holdbay promote {id} --new-branch`."
    ))
}
