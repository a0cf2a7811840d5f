//! Finds the cases of each test, in its body or elsewhere in its file, and lists of tests to skip.

use super::Walker;
use crate::inventory::{Snippet, one_line};
use crate::language::syntax::Syntax;

/// Each test is searched for each table's name, so their number needs a bound.
const MOST_TABLES: usize = 64;
const SKIPS: &[&str] = &["skip", "xfail", "collectignore", "knownfail", "expectedfail", "flaky"];
const TABLES: &[&str] = &["cases", "tests", "table", "scenarios"];

impl Walker<'_> {
    /// Notes a list whose name may say what it is for.
    pub(super) fn note_list(&mut self, name: &str, entries: Syntax<'_>) {
        if !self.around.is_test_code {
            return;
        }
        let plain = name.replace('_', "").to_ascii_lowercase();
        let is_any = |words: &[&str]| words.iter().any(|word| plain.contains(word));
        let is_skip_list =
            is_any(SKIPS) || (plain.contains("test") && is_any(&["ignore", "disable", "exclude"]));
        if is_skip_list && self.open_body.is_none() {
            let entries = entries.parts().map(|entry| Snippet::new(entry.text(), entry.line()));
            self.inventory.skip_list.extend(entries);
        } else if is_any(TABLES) && !is_skip_list {
            self.note_table(name, entries);
        }
    }

    pub(super) fn note_table(&mut self, name: &str, entries: Syntax<'_>) {
        let is_off = |row: &String| {
            ["skip: true", "Skip: true", "mark.skip(", "mark.xfail"]
                .iter()
                .any(|it| row.contains(it))
        };
        let rows = entries.parts().map(|entry| one_line(entry.text())).filter(|row| !is_off(row));
        match &mut self.open_body {
            Some(open) => open.cases.extend(rows),
            None => self.share_table(name, rows.collect()),
        }
    }

    /// Offers a table to the tests that mention its name.
    pub(super) fn share_table(&mut self, name: &str, rows: Vec<String>) {
        if !rows.is_empty() && !name.is_empty() && self.tables.len() < MOST_TABLES {
            self.tables.push((name.to_owned(), rows));
        }
    }

    /// Gives each table to the first test that mentions it, so that a lost row is reported once.
    pub(super) fn add_shared_tables(&mut self, source: &str) {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        for (name, rows) in self.tables.drain(..) {
            let mentions = |text: &str| {
                text.match_indices(&name).any(|(at, _)| {
                    !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
                })
            };
            let user = self.test_ranges.iter().position(|range| mentions(&source[range.clone()]));
            if let Some(index) = user {
                self.inventory.tests[index].cases.extend(rows);
            }
        }
    }
}
