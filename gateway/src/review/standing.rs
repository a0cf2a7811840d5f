//! Whether an approval still stands once the target has taken in some of the change's commits.
//!
//! The diff then starts later, and usually shrinks. But if a merged commit added a line that a
//! later one removes, the diff now holds a removal that the person never saw.

use std::collections::HashMap;

use git2::Repository;
use holdbay_reviewer::change::{Change, Content, Entry, FileChange};

use crate::model::{CommitId, Revision};

/// True if the diff from `merge_base` holds nothing that the revision's reviewed diff lacked.
pub(super) fn shows_nothing_new(
    repository: &Repository,
    reviewed: &Revision,
    merge_base: Option<CommitId>,
) -> bool {
    let Some((before, now)) = reviewed.last_base().zip(merge_base) else { return false };
    if before == now {
        return true;
    }
    let diff_from = |base: CommitId| Change::read(repository, base.0, reviewed.commit_id.0).ok();
    // From an earlier merge-base, commits would land that were never reviewed.
    repository.graph_descendant_of(now.0, before.0).unwrap_or(false)
        && diff_from(before).zip(diff_from(now)).is_some_and(|(seen, landing)| {
            let seen: HashMap<_, _> = seen.files.iter().map(|file| (key(file), file)).collect();
            landing.files.iter().all(|file| {
                seen.get(&key(file)).is_some_and(|seen| is_part_of(repository, file, seen))
            })
        })
}

fn key(file: &FileChange) -> Option<&[u8]> {
    file.new.as_ref().or(file.old.as_ref()).map(|entry| entry.path.as_slice())
}

fn is_part_of(repository: &Repository, landing: &FileChange, seen: &FileChange) -> bool {
    let place = |entry: &Entry| (entry.path.clone(), entry.mode);
    let (old, new) = (landing.old.as_ref().map(place), landing.new.as_ref().map(place));
    // A rename or a change of mode counts as seen only if it starts where the seen one did.
    if old != new && old != seen.old.as_ref().map(place) {
        return false;
    }
    if landing.old.as_ref().map(|entry| entry.id) == seen.old.as_ref().map(|entry| entry.id) {
        return true;
    }
    changed_lines(repository, landing).zip(changed_lines(repository, seen)).is_some_and(
        |(landing, seen)| landing.iter().all(|(line, count)| seen.get(line) >= Some(count)),
    )
}

/// How often each line is removed or added. `None` for what is not text.
fn changed_lines(repository: &Repository, file: &FileChange) -> Option<HashMap<String, usize>> {
    fn lines(content: &Content) -> Option<Vec<&str>> {
        match content {
            Content::Text { text, .. } => Some(text.split_inclusive('\n').collect()),
            Content::Absent => Some(Vec::new()),
            _ => None,
        }
    }
    let diff = file.load(repository).ok()?;
    let (old, new) = (lines(&diff.old)?, lines(&diff.new)?);
    let mut counts = HashMap::new();
    for edit in &diff.edits {
        let removed = edit.old.clone().map(|index| format!("-{}", old[index as usize]));
        let added = edit.new.clone().map(|index| format!("+{}", new[index as usize]));
        for line in removed.chain(added) {
            *counts.entry(line).or_default() += 1;
        }
    }
    Some(counts)
}
