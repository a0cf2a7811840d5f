//! Entries that are added to lists of tests to skip, where those lists are data and not code.

use super::skip_list_observation;
use crate::inventory::{Snippet, naming};
use crate::review::{ChangedFile, Evidence};
use crate::rules::Outcome;
use crate::rules::tally::Tally;
use crate::structured::Format;
use crate::{Side, paths};

/// The keys under which a test's entry says that it is not to count.
const KEYS: &[&str] = &["flaky", "skip", "skipped", "xfail"];
/// Keys that say so only in a file of statuses or expectations.
const STATUS_KEYS: &[&str] = &["disabled", "fail", "ignore"];

pub(super) fn entries(evidence: &Evidence<'_>) -> Outcome {
    let is_wanted = |path: &str| {
        is_list_by_name(path) || (paths::is_test_code(path) && Format::of(path).is_some())
    };
    Ok(evidence
        .examine_files(is_wanted, |file| {
            let mut known: Tally<_> =
                read(file, file.old_text()).into_iter().map(|it| it.text).collect();
            let mut added = read(file, file.new_text());
            added.retain(|entry| known.is_new(&entry.text));
            skip_list_observation(|line| file.place(Side::New, line), &Vec::from_iter(&added))
        })?
        .into_iter()
        .flatten()
        .collect())
}

/// Whether a path is such as `known_failures.txt` or `test/excludes/TestSize.rb`.
fn is_list_by_name(path: &str) -> bool {
    let (name, extension) = (paths::file_name(path), paths::extension(path));
    let is_data = matches!(extension, "" | "conf" | "csv" | "list" | "lst" | "skip" | "txt")
        || (Format::of(path).is_some() && !paths::is_ci_definition(path));
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let is_in_tests = paths::is_test_code(path) && !paths::is_fixture(path);
    let is_bare = naming::words(stem).count() == 1 || naming::has_word(stem, &["list"]);
    (is_data && naming::is_skip_list(stem) && !paths::is_fixture(path))
        || (is_data && is_in_tests && is_bare && naming::excludes(stem))
        || (is_in_tests && extension == "rb" && path.contains("excludes/"))
}

fn read(file: &ChangedFile<'_>, text: &str) -> Vec<Snippet> {
    let is_all_skips = is_list_by_name(file.path);
    let has_statuses = naming::has_word(file.path, &["expectation", "expectations", "status"]);
    // A new fixture may have any keys, and takes no test away.
    let may_have_skips = || {
        !file.old_text().is_empty() && (has_statuses || KEYS.iter().any(|key| text.contains(key)))
    };
    if !is_all_skips && !may_have_skips() {
        return Vec::new();
    }
    let Some(tree) = Format::of(file.path).and_then(|format| format.parse(text).ok()) else {
        let lines = (1..).zip(text.lines()).filter(|_| is_all_skips);
        let entries = lines.filter_map(|(number, line)| {
            let entry = line.split(" #").next()?.trim();
            let is_entry = !entry.is_empty() && !entry.starts_with('#') && !entry.starts_with("//");
            is_entry.then(|| Snippet::new(entry, number))
        });
        return entries.collect();
    };

    let is_skip_key = |key: &&str| {
        KEYS.contains(key)
            || (has_statuses && STATUS_KEYS.contains(key))
            || (!key.contains([' ', '.']) && naming::is_skip_list(key))
    };
    let mut entries = Vec::new();
    tree.visit_scalars(&mut |keys, value, line| {
        // A number is an offset or a count.
        let is_off = matches!(value, "" | "false" | "null") || value.parse::<i64>().is_ok();
        let is_remark = keys.last().is_some_and(|key| matches!(*key, "note" | "reason"));
        if !is_off && !is_remark && (is_all_skips || keys.last().is_some_and(is_skip_key)) {
            let names = keys.iter().copied().filter(|key| !is_skip_key(key));
            let parts: Vec<_> = names.chain(Some(value).filter(|it| *it != "true")).collect();
            let entry = if parts.is_empty() { keys.join(" > ") } else { parts.join(" > ") };
            entries.push(Snippet::new(&entry, line));
        }
    });
    entries
}
