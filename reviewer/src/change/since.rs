//! What a branch has gained since an earlier version of it, without the noise of a rebase.
//!
//! The earlier version is replayed, file by file, on the later one's merge-base. Whatever the
//! target brought in between is then on both sides, and drops out.

use std::collections::BTreeMap;

use git2::{MergeFileInput, ObjectType, Odb, Oid, Repository};

use super::trees::entry_at;
use super::{Change, ChangeError, Entry, FileChange, read_blob, renames};

/// Above that of the stores on disk, so that libgit2 writes to this one.
const IN_MEMORY_PRIORITY: i32 = 1000;

#[derive(Clone, Debug)]
pub struct Progress {
    /// In the order of paths. An old side that had to be merged exists only in the memory of the
    /// repository handle that made it.
    pub files: Vec<FileChange>,
    /// Where the earlier version does not apply to the new merge-base. `files` has the whole of
    /// the later version's change to these, so that a conflict's resolution cannot hide anything.
    pub conflicts: Vec<Entry>,
}

impl Change {
    /// From here on, whatever is written through `repo` stays in memory.
    pub fn since(&self, earlier: &Self, repo: &Repository) -> Result<Progress, ChangeError> {
        let odb = repo.odb()?;
        odb.add_new_mempack_backend(IN_MEMORY_PRIORITY)?;
        let base = repo.find_commit(self.merge_base)?.tree()?;

        let mut paths = by_path(&self.files);
        let mut conflicts = Vec::new();
        for (path, before) in by_path(&earlier.files) {
            let in_base = entry_at(repo, &base, path)?;
            let untouched = || FileChange { old: in_base.clone(), new: in_base.clone() };
            let file = paths.entry(path).or_insert_with(untouched);
            match replay(&odb, &before, in_base.as_ref())? {
                Replay::Gives(entry) => file.old = entry,
                Replay::Conflicts => conflicts.extend(before.new.or(before.old)),
            }
        }
        let differing = paths.into_values().filter(|file| file.old != file.new).collect();
        Ok(Progress { files: renames::pair(&odb, differing), conflicts })
    }
}

/// Takes each rename apart, into a deletion and an addition.
fn by_path(files: &[FileChange]) -> BTreeMap<&[u8], FileChange> {
    let mut paths = BTreeMap::<&[u8], _>::new();
    let blank = || FileChange { old: None, new: None };
    for FileChange { old, new } in files {
        if let Some(entry) = old {
            paths.entry(&entry.path).or_insert_with(blank).old.clone_from(old);
        }
        if let Some(entry) = new {
            paths.entry(&entry.path).or_insert_with(blank).new.clone_from(new);
        }
    }
    paths
}

enum Replay {
    /// `None` for a file that is deleted.
    Gives(Option<Entry>),
    Conflicts,
}

fn replay(odb: &Odb<'_>, edit: &FileChange, onto: Option<&Entry>) -> Result<Replay, git2::Error> {
    if onto == edit.old.as_ref() || onto == edit.new.as_ref() {
        return Ok(Replay::Gives(edit.new.clone()));
    }
    let (Some(old), Some(new), Some(onto)) = (&edit.old, &edit.new, onto) else {
        return Ok(Replay::Conflicts);
    };
    if ![old, new, onto].iter().all(|entry| entry.mode.is_regular()) {
        return Ok(Replay::Conflicts);
    }
    let mode = if old.mode == new.mode { onto.mode } else { new.mode };
    Ok(match merge(odb, [old.id, new.id, onto.id])? {
        Some(id) => Replay::Gives(Some(Entry { path: onto.path.clone(), mode, id })),
        None => Replay::Conflicts,
    })
}

/// Merges the contents alone, so no attribute or merge driver has a say.
fn merge(odb: &Odb<'_>, ids: [Oid; 3]) -> Result<Option<Oid>, git2::Error> {
    let [ancestor, ours, theirs] = ids.map(|id| read_blob(odb, id));
    let (Ok(ancestor), Ok(ours), Ok(theirs)) = (ancestor?, ours?, theirs?) else {
        return Ok(None);
    };
    let [ancestor, ours, theirs] = [&ancestor, &ours, &theirs].map(|blob| {
        let mut input = MergeFileInput::new();
        input.content(blob.data());
        input
    });
    let merged = git2::merge_file(&ancestor, &ours, &theirs, None)?;
    merged.is_automergeable().then(|| odb.write(ObjectType::Blob, merged.content())).transpose()
}

#[cfg(test)]
mod tests;
