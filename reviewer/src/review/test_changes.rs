//! Lists what a change does to each test, by name.

use std::collections::HashMap;

use holdbay_config::{Category, Severity};
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Observation, Source, match_tests};
use crate::inventory::Test;
use crate::inventory::matching::Located;
use crate::text;

/// One test that a change touches. Its text is masked and printable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct TestChange {
    pub fate: Fate,
    pub path: String,
    /// In the old version of the file for a test that was removed, and else in the new.
    pub line: u32,
    /// With the suites around it.
    pub name: String,
}

/// The most worrying comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fate {
    Disabled,
    Removed,
    Weakened,
    /// It is new, and checks nothing.
    Hollow,
    /// Its body differs in a way that no rule minds, such as a new expected value.
    Edited,
    Added,
}

/// What the rules have said of tests, so that the list and the findings never disagree.
#[derive(Default)]
pub(super) struct Verdicts(HashMap<(Vec<u8>, String), Fate>);

impl Verdicts {
    pub(super) fn note(&mut self, category: Category, seen: &Observation) {
        let fate = match category {
            _ if seen.severity == Severity::Note => return,
            Category::TestDisabled => Fate::Disabled,
            Category::AssertionWeakened => Fate::Weakened,
            Category::HollowTest => Fate::Hollow,
            _ => return,
        };
        let Some(path) = &seen.place.path else { return };
        for name in seen.symbol.lines() {
            let known = self.0.entry((path.clone(), name.to_owned())).or_insert(fate);
            *known = fate.min(*known);
        }
    }

    pub(super) fn list(&self, sources: &[Source<'_>]) -> Vec<TestChange> {
        let verdict = |it: Located<'_>| {
            self.0.get(&(sources[it.file].file.path().to_vec(), it.test.full_name())).copied()
        };
        let row = |fate: Fate, file: usize, line: u32, test: &Test| TestChange {
            fate,
            path: sources[file].file.display_path(),
            line,
            name: text::safe_line(&test.full_name()),
        };
        let matching = match_tests(sources);
        let present = matching.present.iter().filter_map(|&(old, new)| {
            let fate = match (old, verdict(new).or_else(|| verdict(old?))) {
                (Some(_), Some(Fate::Hollow)) => Fate::Weakened,
                (_, Some(fate)) => fate,
                (None, None) => Fate::Added,
                (Some(old), None) if is_edited(old.test, new.test) => Fate::Edited,
                (Some(_), None) => return None,
            };
            Some(row(fate, new.file, new.test.line, new.test))
        });
        let demoted = (matching.demoted.iter())
            .map(|&(old, file, function)| row(Fate::Disabled, file, function.line, old.test));
        let deleted = matching
            .deleted
            .iter()
            .map(|old| row(Fate::Removed, old.file, old.test.line, old.test));
        let mut rows: Vec<TestChange> = present.chain(demoted).chain(deleted).collect();
        rows.sort_unstable();
        rows
    }
}

fn is_edited(old: &Test, new: &Test) -> bool {
    old.body.likeness.digest != new.body.likeness.digest || old.cases != new.cases
}

#[cfg(test)]
mod tests;
