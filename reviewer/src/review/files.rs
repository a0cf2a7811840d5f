//! The changed files as text, for rules that need no inventory.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use git2::Odb;
use rayon::prelude::*;

use super::sources::WALKERS;
use super::{Evidence, Gap, GapCause, Place};
use crate::Side;
use crate::change::{Change, Content, Entry, FileChange, FileDiff, Mode};

/// How much text is kept for the next rule. Beyond it, each rule reads a file anew.
const CACHE_BYTES: usize = 48 << 20;

/// One changed file, read and compared.
pub(crate) struct ChangedFile<'a> {
    pub(crate) file: &'a FileChange,
    /// The new path, or the old one of a deleted file.
    pub(crate) path: &'a str,
    pub(crate) diff: &'a FileDiff,
}

impl<'a> ChangedFile<'a> {
    /// Empty where the file is new, or was not text.
    pub(crate) fn old_text(&self) -> &'a str {
        self.diff.old.text().unwrap_or_default()
    }

    pub(crate) fn new_text(&self) -> &'a str {
        self.diff.new.text().unwrap_or_default()
    }

    /// Each added line without its ending, after its number.
    pub(crate) fn added_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        lines_in(self.new_text(), self.diff.edits.iter().map(|edit| edit.new.clone()))
    }

    pub(crate) fn removed_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        lines_in(self.old_text(), self.diff.edits.iter().map(|edit| edit.old.clone()))
    }

    pub(crate) fn place(&self, side: Side, line: impl Into<Option<u32>>) -> Place {
        Place { path: Some(self.file.path().to_vec()), line: line.into(), side, commit: None }
    }
}

fn lines_in(
    text: &str,
    ranges: impl Iterator<Item = std::ops::Range<u32>>,
) -> impl Iterator<Item = (u32, &str)> {
    let mut lines = (0..).zip(text.lines());
    ranges.flatten().filter_map(move |wanted| {
        lines.find(|&(index, _)| index == wanted).map(|(index, line)| (index + 1, line))
    })
}

impl Evidence<'_> {
    /// Examines in parallel each changed file that has a `wanted` path, before or after.
    ///
    /// The results keep the order of the files. One that cannot be read becomes a gap.
    pub(crate) fn examine_files<T: Send>(
        &self,
        wanted: impl Fn(&str) -> bool,
        examine: impl Fn(&ChangedFile<'_>) -> T + Sync,
    ) -> Result<Vec<T>, git2::Error> {
        let files: Vec<(usize, &FileChange)> = (self.change.files.iter().enumerate())
            .filter(|(_, file)| {
                let entries = || file.old.iter().chain(&file.new);
                entries().any(|entry| wanted(&String::from_utf8_lossy(&entry.path)))
                    && entries().any(|entry| self.admits(&entry.path))
            })
            .collect();
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let (odb, diffs) = (self.repo.odb()?, &self.diffs);
        let examine_one = |&(index, file): &(usize, &FileChange)| {
            let (path, diff) =
                (String::from_utf8_lossy(file.path()), diffs.load(&odb, index, file)?);
            Ok(examine(&ChangedFile { file, path: &path, diff: &diff }))
        };
        let results: Vec<Result<T, GapCause>> =
            WALKERS.install(|| files.par_iter().map(examine_one).collect());

        let mut examined = Vec::with_capacity(results.len());
        for ((_, file), result) in files.into_iter().zip(results) {
            match (result, file.new.as_ref().or(file.old.as_ref())) {
                (Ok(result), _) => examined.push(result),
                (Err(cause), Some(entry)) => {
                    self.record_gap(Gap { entry: entry.clone(), commit: None, cause });
                }
                (Err(_), None) => {}
            }
        }
        Ok(examined)
    }

    /// A file's text as the merge-base (`Old`) or the head has it, whether it changed or not.
    pub(crate) fn text_at(&self, side: Side, path: &str) -> Result<Option<String>, git2::Error> {
        let commit = if side == Side::Old { self.change.merge_base } else { self.change.head };
        let found = self.repo.find_commit(commit)?.tree()?.get_path(Path::new(path));
        let blob = found.ok().filter(|entry| entry.kind() == Some(git2::ObjectType::Blob));
        let entry = blob.map(|blob| Entry { path: path.into(), mode: Mode::File, id: blob.id() });
        Ok(Content::read(&self.repo.odb()?, entry.as_ref())?.text().map(str::to_owned))
    }
}

/// Saves each rule from unpacking and comparing the same files again.
pub(super) struct DiffCache {
    slots: Vec<OnceLock<Arc<FileDiff>>>,
    bytes: AtomicUsize,
}

impl DiffCache {
    pub(super) fn for_change(change: &Change) -> Self {
        Self { slots: vec![OnceLock::new(); change.files.len()], bytes: AtomicUsize::new(0) }
    }

    pub(super) fn load(
        &self,
        odb: &Odb<'_>,
        index: usize,
        file: &FileChange,
    ) -> Result<Arc<FileDiff>, git2::Error> {
        if let Some(kept) = self.slots[index].get() {
            return Ok(Arc::clone(kept));
        }
        let (old, new) =
            (Content::read(odb, file.old.as_ref())?, Content::read(odb, file.new.as_ref())?);
        let size: usize = [&old, &new].iter().filter_map(|side| side.text()).map(str::len).sum();
        let diff = Arc::new(FileDiff::ignoring_endings(old, new));
        if self.bytes.fetch_add(size, Ordering::Relaxed) + size <= CACHE_BYTES {
            self.slots[index].get_or_init(|| Arc::clone(&diff));
        }
        Ok(diff)
    }
}
