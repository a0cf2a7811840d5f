//! Pairs deleted files with added ones that hold much the same lines.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use git2::{Odb, Oid};
use rayon::prelude::*;

use super::{Entry, FileChange, Mode, read_blob};

/// Past this many comparisons only identical files are paired. The rest show in full, as deleted
/// and added, so nothing is hidden.
const COMPARISON_LIMIT: usize = 40_000;
const LEAST_SHARED_PERCENT: usize = 50;

pub(super) fn pair(odb: &Odb<'_>, files: Vec<FileChange>) -> Vec<FileChange> {
    let (mut paired, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        match (file.old, file.new) {
            (old @ Some(_), None) => deleted.push(old),
            (None, new @ Some(_)) => added.push(new),
            (old, new) => paired.push(FileChange { old, new }),
        }
    }
    for find_pairs in [identical, similar] {
        for (from, to) in find_pairs(odb, &deleted, &added) {
            if deleted[from].is_some() && added[to].is_some() {
                paired.push(FileChange { old: deleted[from].take(), new: added[to].take() });
            }
        }
    }
    paired.extend(deleted.into_iter().flatten().map(|e| FileChange { old: Some(e), new: None }));
    paired.extend(added.into_iter().flatten().map(|e| FileChange { old: None, new: Some(e) }));
    paired.sort_by(|a, b| a.path().cmp(b.path()));
    paired
}

/// Files that await a partner. One that has found it leaves a gap, so that indexes stay valid.
type Unpaired = [Option<Entry>];

fn remaining(entries: &Unpaired) -> impl DoubleEndedIterator<Item = (usize, &Entry)> {
    entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.as_ref()?)))
}

fn identical(_: &Odb<'_>, deleted: &Unpaired, added: &Unpaired) -> Vec<(usize, usize)> {
    let mut sources: HashMap<(Oid, Mode), Vec<usize>> = HashMap::new();
    for (from, entry) in remaining(deleted).rev() {
        sources.entry((entry.id, entry.mode)).or_default().push(from);
    }
    remaining(added)
        .filter_map(|(to, entry)| Some((sources.get_mut(&(entry.id, entry.mode))?.pop()?, to)))
        .collect()
}

/// Candidate pairs, the most alike first.
fn similar(odb: &Odb<'_>, deleted: &Unpaired, added: &Unpaired) -> Vec<(usize, usize)> {
    let comparisons = remaining(deleted).count() * remaining(added).count();
    if !(1..=COMPARISON_LIMIT).contains(&comparisons) {
        return Vec::new();
    }
    let hasher = RandomState::new();
    let lines_of = |entry: &Option<Entry>| {
        let id = entry.as_ref().filter(|entry| entry.mode.is_regular())?.id;
        // A blob that cannot be read stays unpaired, and the review reports it.
        let blob = read_blob(odb, id).ok()?.ok()?;
        let lines = blob.data().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        Some(lines.filter(|line| !line.is_empty()).map(|line| hasher.hash_one(line)).collect())
    };
    let before: Vec<Option<HashSet<u64>>> = deleted.par_iter().map(lines_of).collect();
    let mut pairs: Vec<_> = (added.par_iter().map(lines_of).enumerate())
        .flat_map_iter(|(to, new)| {
            before.iter().enumerate().filter_map(move |(from, old)| {
                let (old, new) = (old.as_ref()?, new.as_ref()?);
                let shared = old.intersection(new).count() * 100;
                let percent = shared.checked_div(old.len().max(new.len()))?;
                (percent >= LEAST_SHARED_PERCENT).then_some((Reverse(percent), from, to))
            })
        })
        .collect();
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, from, to)| (from, to)).collect()
}
