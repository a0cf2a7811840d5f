//! The change commit by commit, for what reaches the forge even if the head no longer has it.

use std::collections::{HashMap, HashSet};

use git2::{Odb, OdbObject, Oid};
use rayon::prelude::*;

use super::sources::WALKERS;
use super::{Evidence, Gap, GapCause};
use crate::change::{self, ChangeError, Commit, Entry, Mode, SIZE_LIMIT, changed_files};

/// Bounds the memory and time of a history whose every commit is just within its own limit.
const VERSION_LIMIT: usize = 1_000_000;

/// How many versions one thread reads in a row. The first of a run has no predecessor to lean on.
const LONGEST_RUN: usize = 128;

/// A blob that was just examined, with the result. It is mostly an earlier version of the next.
pub(crate) type Predecessor<'a, T> = Option<(&'a [u8], &'a T)>;

/// What one commit does.
pub(crate) struct Step {
    pub(crate) commit: Oid,
    /// The commit object: its headers, an empty line and its message.
    pub(crate) object: Vec<u8>,
    /// The files that none of its parents has like this.
    pub(crate) brought: Vec<Entry>,
    /// The parents' files that it changes or deletes.
    pub(crate) replaced: Vec<Entry>,
}

impl Evidence<'_> {
    /// Every commit that the target lacks, parents first.
    pub(crate) fn history(&self) -> Result<Vec<Step>, ChangeError> {
        let mut versions = 0;
        let steps = self.change.commits.iter().map(|commit| {
            let step = self.step(commit)?;
            versions += step.brought.len() + step.replaced.len();
            if versions > VERSION_LIMIT {
                return Err(ChangeError::TooManyPaths { limit: VERSION_LIMIT });
            }
            Ok(step)
        });
        steps.collect()
    }

    fn step(&self, commit: &Commit) -> Result<Step, ChangeError> {
        let tree_of = |id| self.repo.find_commit(id).map(|commit| commit.tree_id());
        let tree = tree_of(commit.id)?;
        let first_parent = commit.parents.first().map(|&id| tree_of(id)).transpose()?;

        let mut files = changed_files(self.repo, first_parent, tree)?;
        let mut replaced = Vec::new();
        for &parent in commit.parents.iter().skip(1) {
            // What a merge takes from one parent unchanged was brought by an earlier commit.
            let others = changed_files(self.repo, Some(tree_of(parent)?), tree)?;
            let mut others: HashMap<_, _> =
                others.into_iter().map(|file| (file.path().to_vec(), file.old)).collect();
            files.retain(|file| {
                others.remove(file.path()).map(|old| replaced.extend(old)).is_some()
            });
        }

        let mut brought = Vec::new();
        for file in files {
            brought.extend(file.new);
            replaced.extend(file.old);
        }
        brought.retain(|entry| self.admits(&entry.path));
        replaced.retain(|entry| self.admits(&entry.path));
        let object = self.repo.odb()?.read(commit.id)?.data().to_vec();
        Ok(Step { commit: commit.id, object, brought, replaced })
    }

    /// Examines each distinct blob that the steps bring. Those that cannot be read become gaps.
    pub(crate) fn examine_brought<T: Send>(
        &self,
        steps: &[Step],
        examine: impl Fn(&[u8], Predecessor<'_, T>) -> T + Sync,
    ) -> Result<HashMap<Oid, T>, git2::Error> {
        let brought =
            || steps.iter().flat_map(|step| step.brought.iter().map(|e| (step.commit, e)));
        let mut results = self.examine(brought().map(|(_, entry)| entry), examine)?;
        let mut examined = HashMap::with_capacity(results.len());
        for (commit, entry) in brought() {
            match results.remove(&entry.id) {
                Some(Ok(result)) => drop(examined.insert(entry.id, result)),
                Some(Err(cause)) => {
                    let gap = Gap { entry: entry.clone(), commit: Some(commit), cause };
                    self.coverage.borrow_mut().gaps.push(gap);
                }
                None => {}
            }
        }
        Ok(examined)
    }

    /// Examines the entries' blobs in parallel, each once, holding few in memory at a time.
    ///
    /// The held content of a Git LFS pointer stands in for it.
    pub(crate) fn examine<'e, T: Send>(
        &self,
        entries: impl Iterator<Item = &'e Entry>,
        examine: impl Fn(&[u8], Predecessor<'_, T>) -> T + Sync,
    ) -> Result<HashMap<Oid, Result<T, GapCause>>, git2::Error> {
        let odb = self.repo.odb()?;
        let mut seen = HashSet::new();
        let entries = entries.filter(|e| e.mode != Mode::Submodule && seen.insert(e.id));
        let lfs = &self.lfs;
        let (pointers, mut entries): (Vec<_>, Vec<_>) = entries.partition(|e| lfs.holds(e.id));
        let held = pointers.into_par_iter().filter_map(|pointer| {
            Some((pointer.id, lfs.read(pointer.id)?.map(|content| examine(&content, None))))
        });
        // A pack stores a file's versions as deltas of each other, and few bases stay cached.
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let runs = entries.chunk_by(|a, b| a.path == b.path).flat_map(|v| v.chunks(LONGEST_RUN));
        let runs: Vec<_> = runs.collect();
        let blobs = runs.into_par_iter().flat_map_iter(|run| examine_run(&odb, run, &examine));
        Ok(WALKERS.install(|| blobs.chain(held).collect()))
    }
}

fn examine_run<T>(
    odb: &Odb<'_>,
    versions: &[&Entry],
    examine: impl Fn(&[u8], Predecessor<'_, T>) -> T,
) -> Vec<(Oid, Result<T, GapCause>)> {
    let mut results: Vec<(Oid, Result<T, GapCause>)> = Vec::with_capacity(versions.len());
    let mut last_blob: Option<OdbObject<'_>> = None;
    for entry in versions {
        let result = read(odb, entry.id).map(|blob| {
            let last_result = results.last().and_then(|(_, result)| result.as_ref().ok());
            let predecessor = last_blob.as_ref().map(OdbObject::data).zip(last_result);
            let result = examine(blob.data(), predecessor);
            last_blob = Some(blob);
            result
        });
        results.push((entry.id, result));
    }
    results
}

fn read<'odb>(odb: &'odb Odb<'_>, id: Oid) -> Result<OdbObject<'odb>, GapCause> {
    change::read_blob(odb, id)?
        .map_err(|oversized| GapCause::TooLarge { size: oversized.0, limit: SIZE_LIMIT })
}
