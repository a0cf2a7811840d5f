//! Finds where a reported test is written. Few runners say, so the sources are searched.

use std::cmp::Reverse;
use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use git2::Repository;

use super::Verdict;
use super::compare::{Entry, own_name};
use super::record::MOST_NAMED;
use crate::change::{self, Change, Content, changed_files};
use crate::inventory::naming::words;
use crate::language::{Language, Version, take_inventories};
use crate::{Side, paths};

const MOST_READ: usize = 5000;
const MOST_PARSED: usize = 200;

pub(super) struct Placed<'a> {
    pub(super) entry: &'a Entry<'a>,
    pub(super) place: Option<Place>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub(super) path: String,
    pub(super) line: Option<u32>,
    pub(super) side: Side,
    /// A digest of the test's body that ignores its layout.
    pub(super) body: u64,
}

/// A test as its source declares it.
struct Declared {
    name: String,
    /// Those of its path and of the suites around it.
    words: HashSet<String>,
    is_in_changed_file: bool,
    place: Place,
}

/// Only the first few of each verdict are looked for, since only those are named.
pub(super) fn find<'a>(
    repo: &Repository,
    change: &Change,
    entries: &'a [Entry<'a>],
) -> Result<Vec<Placed<'a>>, git2::Error> {
    let mut placed: Vec<_> = entries.iter().map(|entry| Placed { entry, place: None }).collect();
    for (side, commit) in [(Side::New, change.head), (Side::Old, change.merge_base)] {
        let groups = placed.chunk_by_mut(|a, b| a.entry.verdict == b.entry.verdict);
        let first_few = groups.flat_map(|group| group.iter_mut().take(MOST_NAMED));
        // A test that no longer runs may still be there.
        let sought: Vec<_> = first_few
            .filter(|it| {
                it.place.is_none() && (side == Side::New || it.entry.verdict == Verdict::Gone)
            })
            .collect();
        if sought.is_empty() {
            continue;
        }
        let names: Vec<_> = sought.iter().map(|it| declared_name(it.entry.name)).collect();
        let declared = declarations(repo, change, commit, side, &names)?;
        for it in sought {
            it.place = best_match(it.entry, &declared);
        }
    }
    for it in placed.iter_mut().filter(|it| it.place.is_none()) {
        let side = if it.entry.verdict == Verdict::Gone { Side::Old } else { Side::New };
        it.place = it.entry.case.file.clone().map(|path| Place { path, line: None, side, body: 0 });
    }
    Ok(placed)
}

/// Without the parameters that pytest and JUnit add to a function's name.
fn declared_name(name: &str) -> &str {
    let name = own_name(name);
    match name.split_once(['[', '(']) {
        Some((function, _)) if !function.is_empty() && !function.contains(' ') => function,
        _ => name,
    }
}

/// `None` unless one fits better than all the others.
fn best_match(entry: &Entry<'_>, declared: &[Declared]) -> Option<Place> {
    let name = declared_name(entry.name);
    let is_in_file =
        |it: &&Declared| entry.case.file.as_ref().is_none_or(|file| *file == it.place.path);
    let fit = |it: &Declared| {
        let shared = words(entry.name).filter(|word| it.words.contains(*word)).count();
        (shared, it.is_in_changed_file)
    };
    let mut rivals: Vec<_> =
        declared.iter().filter(|it| it.name == name).filter(is_in_file).collect();
    rivals.sort_by_key(|it| Reverse(fit(it)));
    match rivals[..] {
        [best, next, ..] if fit(best) == fit(next) => None,
        _ => rivals.first().map(|best| best.place.clone()),
    }
}

/// The tests in those of a commit's files that hold one of the names, changed files first.
fn declarations(
    repo: &Repository,
    change: &Change,
    commit: git2::Oid,
    side: Side,
    names: &[&str],
) -> Result<Vec<Declared>, git2::Error> {
    let Ok(names) = AhoCorasick::new(names) else { return Ok(Vec::new()) };
    let of_side = |file: &change::FileChange| {
        if side == Side::Old { file.old.clone() } else { file.new.clone() }
    };
    let changed: Vec<_> = change.files.iter().filter_map(of_side).collect();
    let changed_paths: HashSet<_> = changed.iter().map(|file| file.path.clone()).collect();
    // A tree that is too large to list leaves the changed files to search.
    let all = changed_files(repo, None, repo.find_commit(commit)?.tree_id()).unwrap_or_default();
    let others =
        all.into_iter().filter_map(|it| it.new).filter(|it| !changed_paths.contains(&it.path));
    let sources = changed.into_iter().chain(others).filter_map(|file| {
        let path = String::from_utf8(file.path.clone()).ok()?;
        let language = Language::of(&path)?;
        (paths::is_test_code(&path) || paths::extension(&path) == "rs")
            .then_some((file, path, language))
    });

    let (odb, mut declared, mut parsed) = (repo.odb()?, Vec::new(), 0);
    for (file, path, language) in sources.take(MOST_READ) {
        let content = Content::read(&odb, Some(&file))?;
        let Some(text) = content.text().filter(|text| names.is_match(text)) else { continue };
        let version = Version { language, path: &path, text };
        let Ok([_, inventory]) = take_inventories(None, Some(version), &[]) else { continue };
        declared.extend(inventory.tests.into_iter().map(|test| {
            Declared {
                words: test
                    .scope
                    .iter()
                    .chain([&path])
                    .flat_map(|it| words(it))
                    .map(str::to_owned)
                    .collect(),
                is_in_changed_file: changed_paths.contains(&file.path),
                place: Place {
                    path: file.display_path(),
                    line: Some(test.line),
                    side,
                    body: test.body.likeness.digest,
                },
                name: test.name,
            }
        }));
        parsed += 1;
        if parsed == MOST_PARSED {
            break;
        }
    }
    Ok(declared)
}
