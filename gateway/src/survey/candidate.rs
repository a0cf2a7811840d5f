//! A revision as it would land on its target's present tip.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use git2::{Oid, Repository};
use holdbay_reviewer::change::{Change, Content, FileChange};

use super::merge::{Merge, Objects, merge};
use crate::model::{ChangeSummary, CommitId, Size};
use crate::quarantine::TaskStorage;
use crate::store::{Survey, TrialMerge};
use crate::{Error, Result};

/// A change with more content than this, before and after, gets no count of its lines.
const MOST_BYTES_COUNTED: u64 = 512 << 20;

pub(super) struct Candidate {
    objects: Objects,
    revision: i64,
    tip: CommitId,
    own: Change,
    behind: i64,
    /// Its edits, merged with what the target has gained since the merge-base.
    on_target: Merge,
}

impl Candidate {
    pub(super) fn read(
        storage: &TaskStorage,
        change: &ChangeSummary,
        tip: CommitId,
    ) -> Result<Self> {
        let mut objects = Objects::of(storage.open()?);
        let repository = &objects.repository;
        let own = read(repository, tip.0, change.commit_id.0)?;
        let (_, behind) = repository.graph_ahead_behind(own.head, tip.0)?;
        let mut on_target = match read(repository, own.merge_base, tip.0) {
            Ok(gained) => merge(&[&objects], &own.files, &gained.files)?,
            // The target has moved too far to compare, and trials with others may still tell.
            Err(_) => Merge { is_whole: false, rebased: own.files.clone(), ..Merge::default() },
        };
        objects.merged = std::mem::take(&mut on_target.merged);
        Ok(Self { objects, revision: change.revision, tip, own, behind: count(behind), on_target })
    }

    /// All but its size and its trials with others, which cost more.
    pub(super) fn survey(&self) -> Survey {
        Survey {
            target_tip: Some(self.tip),
            digest: self.digest(),
            size: None,
            behind: Some(self.behind),
            target_conflicts: self.on_target.conflicts.clone(),
            is_target_tried: self.on_target.is_whole,
            has_untried: false,
        }
    }

    /// Every path that landing it would write or remove.
    pub(super) fn paths(&self) -> Vec<&[u8]> {
        self.on_target.rebased.iter().flat_map(paths_of).collect()
    }

    pub(super) fn size(&self) -> Result<Option<Size>> {
        let mut size = Size { files: count(self.own.files.len()), added: 0, removed: 0 };
        let mut bytes = 0;
        for file in &self.own.files {
            let diff = file.load(&self.objects.repository)?;
            bytes += bytes_read(&diff.old) + bytes_read(&diff.new);
            if bytes > MOST_BYTES_COUNTED {
                return Ok(None);
            }
            for edit in diff.edits {
                size.added += count(edit.new.len());
                size.removed += count(edit.old.len());
            }
        }
        Ok(Some(size))
    }

    /// Whether this and another change could both land.
    pub(super) fn try_with(&self, other: &ChangeSummary, storage: &TaskStorage) -> TrialMerge {
        let merged = Self::read(storage, other, self.tip).and_then(|other| self.merge_with(&other));
        let Merge { conflicts, is_whole, .. } = merged.unwrap_or_else(|error| {
            tracing::info!(change = %other.id, %error, "cannot try a merge with it");
            Merge { is_whole: false, ..Merge::default() }
        });
        TrialMerge { other: other.id, conflicts, is_whole }
    }

    fn merge_with(&self, other: &Self) -> Result<Merge> {
        let sources = [&self.objects, &other.objects];
        let theirs: HashSet<Oid> = other.own.commits.iter().map(|commit| commit.id).collect();
        match self.own.commits.iter().rfind(|commit| theirs.contains(&commit.id)) {
            // One builds on the other, so only what each did after they parted can conflict.
            Some(shared) => {
                let since = |side: &Self| read(&side.objects.repository, shared.id, side.own.head);
                merge(&sources, &since(self)?.files, &since(other)?.files)
            }
            None => merge(&sources, &self.on_target.rebased, &other.on_target.rebased),
        }
    }

    /// Covers all that its size and its trials with others depend on. Another build of Holdbay
    /// may hash differently, which costs one more round of trials.
    fn digest(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.revision, self.own.merge_base).hash(&mut hasher);
        for file in &self.on_target.rebased {
            (&file.old, &file.new).hash(&mut hasher);
        }
        format!("{:x}", hasher.finish())
    }
}

fn read(repository: &Repository, target: Oid, head: Oid) -> Result<Change> {
    Change::read(repository, target, head).map_err(Error::internal)
}

fn paths_of(file: &FileChange) -> impl Iterator<Item = &[u8]> {
    file.old.iter().chain(&file.new).map(|entry| entry.path.as_slice())
}

fn bytes_read(content: &Content) -> u64 {
    match content {
        Content::Text { text, .. } => text.len() as u64,
        Content::Binary { size } => *size,
        Content::Absent | Content::TooLarge { .. } | Content::Submodule(_) => 0,
    }
}

fn count(number: usize) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
