//! Finds where a reported test is written. Few runners say, so the sources are searched.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;
use git2::Repository;

use super::Verdict;
use super::compare::Entry;
use super::test_name::{declared_name, parameters};
use crate::change::{self, Change, Content, changed_files};
use crate::inventory::naming::words;
use crate::language::{Language, Version, take_inventories};
use crate::{Side, paths};

/// For each verdict.
const MOST_SOUGHT: usize = 500;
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

pub(super) fn find<'a>(
    repo: &Repository,
    change: &Change,
    entries: &'a [Entry<'a>],
) -> Result<Vec<Placed<'a>>, git2::Error> {
    let mut placed: Vec<_> = entries.iter().map(|entry| Placed { entry, place: None }).collect();
    for (side, commit) in [(Side::Old, change.merge_base), (Side::New, change.head)] {
        let groups = placed.chunk_by_mut(|a, b| a.entry.verdict == b.entry.verdict);
        let first = groups.flat_map(|group| group.iter_mut().take(MOST_SOUGHT));
        let sought: Vec<_> =
            first.filter(|it| side == Side::New || it.entry.verdict == Verdict::Gone).collect();
        if sought.is_empty() {
            continue;
        }
        let names: Vec<_> = sought.iter().map(|it| declared_name(it.entry.name)).collect();
        let declared = declarations(repo, change, commit, side, &names)?;
        for it in sought {
            // A test that no longer runs may still be in its file. A namesake elsewhere is not it.
            let file = it.place.as_ref().map(|old| &old.path).or(it.entry.case.file.as_ref());
            it.place = best_match(it.entry, file, &declared).or(it.place.take());
        }
    }
    for it in placed.iter_mut().filter(|it| it.place.is_none()) {
        let side = if it.entry.verdict == Verdict::Gone { Side::Old } else { Side::New };
        it.place = it.entry.case.file.clone().map(|path| Place { path, line: None, side, body: 0 });
    }
    Ok(placed)
}

/// Takes out each test that went and the new one with its body, which are one under a new name.
pub(super) fn drop_renamed(tests: &mut Vec<Placed<'_>>) {
    let mut left: HashMap<_, Vec<&str>> = HashMap::new();
    let mut renamed = HashSet::new();
    // Those that are gone come first.
    for Placed { entry, place } in tests.iter() {
        let Some(place) = place.as_ref().filter(|it| it.line.is_some()) else { continue };
        let alike = left.entry((place.body, parameters(entry.name))).or_default();
        match entry.verdict {
            Verdict::Gone if place.side == Side::Old && !entry.would_fail => alike.push(entry.name),
            Verdict::Unproven => {
                renamed.extend(alike.pop().into_iter().flat_map(|old| [old, entry.name]));
            }
            _ => {}
        }
    }
    tests.retain(|it| !renamed.contains(it.entry.name));
}

/// `None` unless one fits better than all the others.
fn best_match(entry: &Entry<'_>, file: Option<&String>, declared: &[Declared]) -> Option<Place> {
    let name = declared_name(entry.name);
    let is_in_file = |it: &&Declared| file.is_none_or(|file| *file == it.place.path);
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
