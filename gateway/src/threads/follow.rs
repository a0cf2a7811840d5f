//! Finds a thread's code in another commit. Only the two trees count, so a rebase is no obstacle.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use git2::Repository;
use holdbay_reviewer::change::{self, Entry, FileChange};

use super::lines;
use crate::diff::find_file;
use crate::model::{Anchor, Column, CommitId, Place, Revision};
use crate::{Error, Result};

/// The commits that a diff shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    /// `None` where the left column is no commit, as after a rebase is taken out.
    pub old: Option<CommitId>,
    pub new: CommitId,
}

impl Columns {
    /// All that a revision would land.
    pub fn of(revision: &Revision) -> Self {
        Self { old: revision.merge_base, new: revision.commit_id }
    }

    pub(super) fn commit(self, side: Column) -> Option<CommitId> {
        match side {
            Column::Old => self.old,
            Column::New => Some(self.new),
        }
    }
}

pub(super) struct Follower<'a> {
    repository: &'a Repository,
    /// Between two commits, the file that each renamed path became.
    renames: HashMap<(CommitId, CommitId), HashMap<String, Entry>>,
}

impl<'a> Follower<'a> {
    pub(super) fn new(repository: &'a Repository) -> Self {
        Self { repository, renames: HashMap::new() }
    }

    pub(super) fn on_its_side(&mut self, anchor: &Anchor, columns: Columns) -> Place {
        self.on_side(anchor, columns, anchor.side).unwrap_or_else(|| anchor.place())
    }

    /// On whichever side has the very lines, so a thread on mended code stands on what was removed.
    pub(super) fn in_diff(&mut self, anchor: &Anchor, columns: Columns) -> Place {
        let other = if anchor.side == Column::New { Column::Old } else { Column::New };
        match self.on_side(anchor, columns, anchor.side) {
            Some(exact) if !exact.is_outdated => exact,
            near => match self.on_side(anchor, columns, other) {
                Some(exact) if !exact.is_outdated => exact,
                across => near.or(across).unwrap_or_else(|| gone(anchor)),
            },
        }
    }

    fn on_side(&mut self, anchor: &Anchor, columns: Columns, side: Column) -> Option<Place> {
        // What was said must stay readable, whatever has been pushed since.
        let place = self.follow(anchor, columns.commit(side)?).unwrap_or_else(|error| {
            tracing::warn!(error = error.to_string(), "cannot follow a thread");
            gone(anchor)
        });
        Some(Place { side, ..place })
    }

    fn follow(&mut self, anchor: &Anchor, to: CommitId) -> Result<Place> {
        if anchor.commit == to {
            return Ok(anchor.place());
        }
        let old = find_file(self.repository, anchor.commit, &anchor.path)?;
        let new = match find_file(self.repository, to, &anchor.path)? {
            Some(entry) => Some(entry),
            None => self.renames(anchor.commit, to)?.get(&anchor.path).cloned(),
        };
        let Some((old, new)) = old.zip(new) else { return Ok(gone(anchor)) };
        let place = Place { path: new.display_path(), ..anchor.place() };
        let Some(written) = anchor.lines.filter(|_| old.id != new.id) else { return Ok(place) };
        let diff = FileChange { old: Some(old), new: Some(new) }.load(self.repository)?;
        Ok(match lines::unchanged(written, &diff) {
            Some(lines) => Place { lines: Some(lines), ..place },
            None => Place { lines: lines::nearest(written, &diff), is_outdated: true, ..place },
        })
    }

    fn renames(&mut self, from: CommitId, to: CommitId) -> Result<&HashMap<String, Entry>> {
        Ok(match self.renames.entry((from, to)) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => {
                let tree = |id: CommitId| self.repository.find_commit(id.0).map(|it| it.tree_id());
                let files = change::files_between(self.repository, tree(from)?, tree(to)?);
                let pairs = files.map_err(Error::internal)?.into_iter();
                let pairs = pairs.filter_map(|file| file.old.zip(file.new));
                let renamed = pairs.filter(|(old, new)| old.path != new.path);
                slot.insert(renamed.map(|(old, new)| (old.display_path(), new)).collect())
            }
        })
    }
}

fn gone(anchor: &Anchor) -> Place {
    Place { lines: None, is_outdated: true, ..anchor.place() }
}
