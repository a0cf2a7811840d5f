//! Finds the tests' data where no custom puts it, by who names it.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use git2::{Oid, Repository};
use holdbay_config::TestSettings;

use super::names;
use crate::change::{Content, Entry, changed_files};
use crate::language::InlineTests;
use crate::paths;

/// The paths of those files that no code in a tree names, and a test beside or above them does.
pub(super) fn among<'a>(
    repo: &Repository,
    tree: Oid,
    files: impl Iterator<Item = &'a Entry>,
    settings: &TestSettings,
) -> Result<HashSet<&'a [u8]>, git2::Error> {
    let paths = files.filter_map(|file| str::from_utf8(&file.path).ok());
    let paths: Vec<_> = paths.filter(|path| names::may_be_test_data(path, settings)).collect();
    let search = AhoCorasick::new(paths.iter().map(|path| paths::file_name(path)));
    let Some(search) = search.ok().filter(|_| !paths.is_empty()) else { return Ok(HashSet::new()) };
    let named_in = |text: &str| -> Vec<&'a str> {
        search.find_overlapping_iter(text).map(|found| paths[found.pattern().as_usize()]).collect()
    };

    let (odb, mut by_tests, mut by_code) = (repo.odb()?, HashSet::new(), HashSet::new());
    // In a tree that is too large to list, paths alone decide.
    let all = changed_files(repo, None, tree).unwrap_or_default();
    for file in all.into_iter().filter_map(|it| it.new) {
        let path = String::from_utf8_lossy(&file.path);
        if !names::may_hold_tests(&path) {
            continue;
        }
        let content = Content::read(&odb, Some(&file))?;
        let Some(text) = content.text().filter(|text| search.is_match(text)) else { continue };
        if !names::is_test(&file.path, settings) {
            let inline = (paths::extension(&path) == "rs").then(|| InlineTests::of(text)).flatten();
            by_code.extend(inline.map_or_else(|| named_in(text), |file| named_in(&file.code())));
        }
        let folder = &path[..path.len() - paths::file_name(&path).len()];
        by_tests.extend(named_in(text).into_iter().filter(|data| data.starts_with(folder)));
    }
    Ok(by_tests.difference(&by_code).map(|path| path.as_bytes()).collect())
}
