//! Sees in the target's history that a revision was merged, also under other commit ids.

use git2::{DiffOptions, Oid, Repository, Sort, Tree};
use holdbay_config::CheckName;
use holdbay_reviewer::CheckStatus;

use super::check;
use crate::model::{Action, Actor, ChangeSummary, CommitId, Ending, Revision};
use crate::store::Tx;
use crate::{Gateway, Result, blocking};

/// How many of the target's newest commits are compared with a promoted change.
const MOST_COMMITS: usize = 200;

impl Gateway {
    /// Ends a change whose promoted revision is on the target, and says whether it did.
    pub(crate) async fn end_if_landed(
        &self,
        change: &ChangeSummary,
        revision: &Revision,
    ) -> Result<bool> {
        let sent = self.0.store.read().await?.sent_commits(revision.id).await?;
        let Some(base) = revision.merge_base.filter(|_| !sent.is_empty()) else { return Ok(false) };
        let mirror = self.mirror(&change.repo_folder);
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        let (target, head) = (change.target.clone(), revision.commit_id);
        // Where there is a pull request, the forge knows better than any likeness.
        let goes_by_likeness = change.pull_request_url.is_none();
        let has_landed = blocking(move || {
            for commit in sent {
                if mirror.holds(&target, commit)? {
                    return Ok(true);
                }
            }
            match mirror.tip(&target)?.filter(|_| goes_by_likeness) {
                Some(tip) => has_same_edits(&storage.open()?, tip, base, head),
                None => Ok(false),
            }
        });
        if !has_landed.await? {
            return Ok(false);
        }
        let mut tx = self.0.store.write().await?;
        let now = tx.change(change.id).await?;
        if now.facts.revision.id == revision.id && now.facts.ending.is_none() {
            self.mark_merged(&mut tx, &now.summary).await?;
            tx.settle(change.id).await?;
        }
        tx.commit().await?;
        Ok(true)
    }

    /// The last review stays, since it is what a person saw: against the target there is no diff.
    pub(crate) async fn mark_merged(&self, tx: &mut Tx, change: &ChangeSummary) -> Result<()> {
        let revision = tx.revision_numbered(change.id, change.revision).await?;
        let mut checks = tx.checks(revision.id).await?;
        checks.retain(|record| record.check.status == CheckStatus::Running);
        let cut_short = |name: CheckName| {
            check(name, CheckStatus::Failed, "it was merged before the check finished")
        };
        let checks: Vec<_> = checks.iter().map(|record| cut_short(record.check.name)).collect();
        let settings = self.0.config.review_for(change.repo.as_str());
        tx.store_checks(revision.id, &checks, &settings).await?;
        tx.set_ending(change, Some(Ending::Merged)).await?;
        let detail = format!("saw revision {} merged into {}", revision.number, change.target);
        tx.log(Actor::GATEWAY.did(Action::Merged, detail).in_change(change)).await
    }
}

/// Whether a run of commits on the target makes just the edits of `base..head`, as a squash merge
/// or a rebase does.
pub(crate) fn has_same_edits(
    repository: &Repository,
    tip: CommitId,
    base: CommitId,
    head: CommitId,
) -> Result<bool> {
    let newest_first = |from: CommitId| -> Result<Vec<Oid>> {
        let mut walk = repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL)?;
        walk.push(from.0)?;
        walk.hide(base.0)?;
        Ok(walk.take(MOST_COMMITS).collect::<Result<_, _>>()?)
    };
    let tree = |commit: Oid| repository.find_commit(commit)?.tree();
    let Some(wanted) = Edits::between(repository, &tree(base.0)?, &tree(head.0)?, None)? else {
        return Ok(false);
    };
    let own_commits = newest_first(head)?.len();
    for id in newest_first(tip)? {
        let last = repository.find_commit(id)?;
        for length in [1, own_commits] {
            let start = (0..length).try_fold(last.clone(), |commit, _| commit.parent(0));
            let Ok(start) = start else { continue };
            let made =
                Edits::between(repository, &start.tree()?, &last.tree()?, Some(wanted.files))?;
            if made.is_some_and(|made| made.patch_id == wanted.patch_id) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

struct Edits {
    files: usize,
    patch_id: Oid,
}

impl Edits {
    /// `None` if there are none, or not in as many files as expected, which is cheap to see.
    fn between(
        repository: &Repository,
        old: &Tree<'_>,
        new: &Tree<'_>,
        expected_files: Option<usize>,
    ) -> Result<Option<Self>> {
        // Without context, edits that others made close by do not matter.
        let mut options = DiffOptions::new();
        options.context_lines(0).force_text(true);
        let diff = repository.diff_tree_to_tree(Some(old), Some(new), Some(&mut options))?;
        let files = diff.deltas().len();
        if files == 0 || expected_files.is_some_and(|expected| expected != files) {
            return Ok(None);
        }
        Ok(Some(Self { files, patch_id: diff.patchid(None)? }))
    }
}
