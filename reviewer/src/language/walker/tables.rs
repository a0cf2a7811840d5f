//! Finds the cases of each test, in its body or elsewhere in its file, and lists of tests to skip.

use std::collections::HashSet;
use std::mem;

use super::Walker;
use crate::inventory::{Snippet, naming, one_line};
use crate::language::syntax::Syntax;

/// Each test is searched for each list's name, so their number needs a bound.
const MOST_LISTS: usize = 256;
const MOST_MENTIONS: usize = 32;
const TABLES: &[&str] = &["cases", "testcases", "tests", "table", "scenarios"];
/// The methods that add to a list.
const ADDITIONS: &[&str] = &["Add", "add", "addAll", "append", "extend", "insert", "push", "put"];
/// What marks a row as not to be run, without white space.
#[rustfmt::skip]
const ROW_SKIPS: &[&str] = &[
    "mark.skip", "mark.xfail", "skip:true", "Skip:true", "skip:\"", "Skip:\"", "skip:'",
    "skipReason:", "\"skip\":True", ".Ignore(", "Skip=\"",
];

/// A list whose use is not known until the whole file is read.
pub(super) struct List {
    name: String,
    start: usize,
    entries: Vec<Snippet>,
    is_table: bool,
}

impl Walker<'_> {
    /// Notes a list whose name, or whose use, may say what it is for.
    pub(super) fn note_list(&mut self, name: &str, entries: Syntax<'_>) {
        if !self.around.is_test_code {
            return;
        }
        // Inside a test, `expected_failures` is more likely what the code is to report.
        let is_data = self.is_in_test && !naming::has_word(name, &["skip", "skips", "skipped"]);
        if naming::is_skip_list(name) && !is_data {
            self.inventory.skip_list.extend(snippets(entries));
        } else if naming::has_word(name, TABLES) {
            self.note_table(name, entries);
        } else if !self.is_in_test || naming::excludes(name) {
            self.keep_list(name, entries.range().start, snippets(entries).collect(), false);
        }
    }

    /// Notes a call such as `SKIPPED.add(name)`.
    pub(super) fn note_addition(&mut self, method: &str, call: Syntax<'_>) {
        if !self.around.is_test_code || self.is_in_test || !ADDITIONS.contains(&method) {
            return;
        }
        let name = call.text().split(|c| !is_word(c)).next().unwrap_or_default();
        let Some(arguments) = call.field("arguments") else { return };
        let entry = Snippet::new(arguments.text(), call.line());
        // What a running helper collects is no list that someone wrote.
        if !entry.text.contains(['"', '\'']) {
            return;
        }
        if naming::is_skip_list(name) {
            self.inventory.skip_list.push(entry);
        } else if naming::excludes(name) {
            self.keep_list(name, call.range().start, vec![entry], false);
        }
    }

    /// Notes a list of cases. One without a name is for the test around it, or else the next.
    pub(super) fn note_table(&mut self, name: &str, entries: Syntax<'_>) {
        match &mut self.open_body {
            Some(open) => open.cases.extend(running_rows(entries.parts())),
            None => self.keep_list(name, entries.range().start, snippets(entries).collect(), true),
        }
    }

    /// Offers the table that a function returns to the tests that mention the function.
    pub(super) fn share_table(&mut self, name: &str, rows: Vec<String>) {
        self.keep_list(
            name,
            0,
            rows.into_iter().map(|text| Snippet { text, line: 0 }).collect(),
            true,
        );
    }

    fn keep_list(&mut self, name: &str, start: usize, entries: Vec<Snippet>, is_table: bool) {
        if !entries.is_empty() && self.lists.len() < MOST_LISTS {
            self.lists.push(List { name: name.to_owned(), start, entries, is_table });
        }
    }

    /// Decides what each list is for. A table goes to one test, so a lost row is reported once.
    pub(super) fn assign_lists(&mut self, source: &str) {
        if self.lists.is_empty() {
            return;
        }
        let consulted = self.lists_consulted_by_skips();
        let is_for_skipping =
            self.inventory.tests.is_empty() && !self.inventory.skippers.is_empty();
        for list in mem::take(&mut self.lists) {
            if !list.is_table
                && (consulted.contains(&list.name)
                    || (is_for_skipping && naming::excludes(&list.name)))
            {
                self.inventory.skip_list.extend(list.entries);
            } else if let Some(index) = self.user_of(&list, source) {
                let rows = list.entries.into_iter().map(|entry| entry.text);
                self.inventory.tests[index].cases.extend(rows.filter(|row| runs(row)));
            }
        }
    }

    /// The names of the lists in conditions such as `name in SLOW` or `slow.has(name)`.
    fn lists_consulted_by_skips(&self) -> HashSet<String> {
        const LOOKUPS: &[&str] = &["Contains", "contains", "has", "include", "includes", "in"];
        let of_tests = self.inventory.tests.iter().flat_map(|test| &test.hindrances);
        let of_helpers = self.inventory.skippers.iter().flat_map(|skipper| &skipper.skips);
        let terms = of_tests.chain(of_helpers).flat_map(|it| it.when.affirmed_terms());
        let lookups = terms.filter(|term| {
            !term.starts_with("for")
                && !term.contains(" not in ")
                && (term.ends_with(']') || naming::has_word(term, LOOKUPS))
        });
        lookups.flat_map(|term| term.split(|c| !is_word(c))).map(str::to_owned).collect()
    }

    /// The index of the test that runs once for each entry.
    fn user_of(&self, list: &List, source: &str) -> Option<usize> {
        let first_after = |at: usize| {
            let later = self.test_ranges.iter().enumerate().filter(|(_, range)| range.end > at);
            later.min_by_key(|(_, range)| range.start).map(|(index, _)| index)
        };
        if list.name.is_empty() {
            return first_after(list.start);
        }
        source.match_indices(&list.name).take(MOST_MENTIONS).find_map(|(at, name)| {
            let (before, after) = (&source[..at], &source[at + name.len()..]);
            if before.ends_with(is_word) || after.starts_with(is_word) {
                return None;
            }
            let before = before.trim_end();
            let is_parameter = ["each(", "\",", "',"].iter().any(|it| before.ends_with(it));
            let is_looped = [" in", " of", " range"].iter().any(|it| before.ends_with(it))
                || [".forEach(", ".each "].iter().any(|it| after.starts_with(it));
            let index = first_after(at).filter(|_| list.is_table || is_parameter || is_looped)?;
            let start = self.test_ranges[index].start;
            let is_wanted = match source.get(start..at) {
                Some(head) => list.is_table || (is_parameter && !head.contains(['{', ':'])),
                // A loop that declares tests has the first one close behind its head.
                None => is_looped && source[at..start].lines().nth(3).is_none(),
            };
            is_wanted.then_some(index)
        })
    }
}

/// The rows of a table that are not marked to be skipped.
pub(in crate::language) fn running_rows<'t>(rows: impl Iterator<Item = Syntax<'t>>) -> Vec<String> {
    rows.map(|row| one_line(row.text())).filter(|row| runs(row)).collect()
}

fn runs(row: &str) -> bool {
    let row = row.replace(' ', "");
    !ROW_SKIPS.iter().any(|mark| row.contains(mark))
}

fn snippets(entries: Syntax<'_>) -> impl Iterator<Item = Snippet> {
    entries.parts().map(|entry| Snippet::new(entry.text(), entry.line()))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
