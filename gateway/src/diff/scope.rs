//! Which two versions a diff compares.

use git2::Repository;
use holdbay_reviewer::change::{self, ChangeError, Entry};

use crate::model::{Change, CommitId, Revision};
use crate::{Error, Gateway, Result};

/// What a person asks to see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// The newest, unless one is named.
    pub revision: Option<i64>,
    pub part: Part<i64>,
}

/// How much of a revision to show. `R` stands for another revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Part<R> {
    /// All that would land.
    #[default]
    Whole,
    /// What differs from that revision, without what the target brought in between.
    Since(R),
    /// One of its commits, against that commit's first parent.
    Commit(CommitId),
}

/// A revision, with the two commits that its whole diff lies between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ends {
    pub number: i64,
    pub base: CommitId,
    pub head: CommitId,
}

/// A scope pinned to commits, so that it always gives the same files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub revision: Ends,
    pub part: Part<Ends>,
}

/// What a view's two sides turned out to be.
#[derive(Clone, Debug, Default)]
pub struct Sides {
    /// `None` where the old side is a revision replayed on a new base, which no commit holds.
    pub old_commit: Option<CommitId>,
    /// The files that could not be replayed, and so show their whole change.
    pub conflicts: Vec<String>,
}

impl Gateway {
    pub async fn view(&self, change: &Change, scope: Scope) -> Result<View> {
        let revision = self.ends(change, scope.revision.unwrap_or(change.summary.revision)).await?;
        let part = match scope.part {
            Part::Whole => Part::Whole,
            Part::Since(number) => Part::Since(self.ends(change, number).await?),
            Part::Commit(commit) => Part::Commit(commit),
        };
        Ok(View { revision, part })
    }

    async fn ends(&self, change: &Change, number: i64) -> Result<Ends> {
        if number == change.summary.revision {
            return Ends::of(&change.facts.revision);
        }
        Ends::of(&self.0.store.read().await?.revision_numbered(change.summary.id, number).await?)
    }
}

impl Ends {
    pub(crate) fn of(revision: &Revision) -> Result<Self> {
        let base = revision.merge_base.ok_or_else(|| {
            Error::refused(format!("revision {} has no diff", revision.number)).with_hint(
                "Its review has not finished, or it has no single merge-base with its target.",
            )
        })?;
        Ok(Self { number: revision.number, base, head: revision.commit_id })
    }

    pub(crate) fn read(self, repository: &Repository) -> Result<change::Change> {
        change::Change::read(repository, self.base.0, self.head.0).map_err(unshowable)
    }
}

impl View {
    /// The commit that the new side shows.
    pub fn new_commit(self) -> CommitId {
        match self.part {
            Part::Commit(commit) => commit,
            Part::Whole | Part::Since(_) => self.revision.head,
        }
    }

    /// The files that differ and the commits on either side, with all of the revision's commits.
    pub(super) fn read(self, repository: &Repository) -> Result<(change::Change, Sides)> {
        let whole = self.revision.read(repository)?;
        let from = |old: CommitId| Sides { old_commit: Some(old), conflicts: Vec::new() };
        match self.part {
            Part::Whole => Ok((whole, from(self.revision.base))),
            Part::Since(earlier) => {
                let progress =
                    whole.since(&earlier.read(repository)?, repository).map_err(unshowable)?;
                let sides = Sides {
                    old_commit: (earlier.base == self.revision.base).then_some(earlier.head),
                    conflicts: progress.conflicts.iter().map(Entry::display_path).collect(),
                };
                let (merge_base, files) = (earlier.head.0, progress.files);
                Ok((change::Change { merge_base, files, ..whole }, sides))
            }
            Part::Commit(head) => {
                let base = self.parent_of(head, &whole)?;
                let alone = Ends { base, head, ..self.revision }.read(repository)?;
                Ok((change::Change { commits: whole.commits, ..alone }, from(base)))
            }
        }
    }

    fn parent_of(self, id: CommitId, whole: &change::Change) -> Result<CommitId> {
        let commit = whole.commits.iter().find(|commit| commit.id == id.0).ok_or_else(|| {
            let number = self.revision.number;
            Error::not_found(format!("{} is not a commit of revision {number}", id.short()))
                .with_hint("Choose one from its list of commits.")
        })?;
        commit.parents.first().copied().map(CommitId).ok_or_else(|| {
            Error::refused(format!("{} has no parent to compare it with", id.short()))
                .with_hint("The whole diff shows what lands of it.")
        })
    }
}

pub(crate) fn unshowable(error: ChangeError) -> Error {
    match error {
        ChangeError::Git(error) => error.into(),
        other => Error::refused(format!("the diff cannot be shown: {other}")),
    }
}
