//! How each test fared in a run, and what a second run adds to the first.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Counts;

/// By each test's full name. All text is masked and printable.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Results(pub(super) BTreeMap<String, Case>);

/// All that is reported under one name. Node gives no file, so its tests often share one.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Case {
    pub(super) passed: u32,
    pub(super) failed: u32,
    pub(super) skipped: u32,
    /// It failed in one attempt and passed in another, and counts as passed.
    pub(super) is_flaky: bool,
    /// It stands for a whole file, as runners report one that does not load.
    pub(super) is_file: bool,
    /// Why it failed or was skipped.
    pub(super) message: String,
    /// Its file in the tree, where the report tells.
    pub(super) file: Option<String>,
}

impl Case {
    pub(super) fn fails(&self) -> bool {
        self.failed > 0
    }

    pub(super) fn passes_steadily(&self) -> bool {
        self.passed > 0 && !self.fails() && !self.is_flaky
    }

    pub(super) fn copies(&self) -> u32 {
        self.passed + self.failed + self.skipped
    }

    pub(super) fn add(&mut self, other: Self) {
        if self.message.is_empty() || (other.fails() && !self.fails()) {
            self.message = other.message;
        }
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.is_flaky |= other.is_flaky;
        self.is_file |= other.is_file;
        self.file = self.file.take().or(other.file);
    }

    /// Only a pass clears a failure. A test that skips itself the second time does not.
    fn confirmed_by(self, again: Self) -> Self {
        let is_flaky = self.is_flaky || again.is_flaky;
        let (better, worse) =
            if again.failed < self.failed { (again, self) } else { (self, again) };
        if better.failed < worse.failed && better.passed > worse.passed {
            Self { is_flaky: true, message: worse.message, ..better }
        } else {
            Self { is_flaky, ..worse }
        }
    }
}

impl Results {
    pub(super) fn get(&self, name: &str) -> Option<&Case> {
        self.0.get(name)
    }

    pub(super) fn has_failures(&self) -> bool {
        self.0.values().any(Case::fails)
    }

    pub(super) fn ran_any(&self) -> bool {
        self.0.values().any(|case| case.passed > 0 || case.fails())
    }

    pub(super) fn unloaded_files(&self) -> impl Iterator<Item = &Case> {
        self.0.values().filter(|case| case.is_file && case.fails())
    }

    /// Whether files that did not load kept every test from running, as they do under pytest.
    pub(super) fn is_aborted(&self) -> bool {
        self.0.values().all(|case| case.is_file && case.passed == 0) && self.has_failures()
    }

    /// A runner that stops at the first failure may reach other tests each time, so all are kept.
    pub(super) fn confirm_with(&mut self, again: Self) {
        // A file that loads the second time is reported by its tests alone.
        if again.ran_any() && !again.has_failures() {
            for case in self.0.values_mut().filter(|case| case.is_file && case.fails()) {
                (case.passed, case.failed, case.is_flaky) = (1, 0, true);
            }
        }
        for (name, second) in again.0 {
            let case = match self.0.remove(&name) {
                Some(first) => first.confirmed_by(second),
                None => second,
            };
            self.0.insert(name, case);
        }
    }

    pub(super) fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for case in self.0.values() {
            let flaky = u32::from(case.is_flaky).min(case.passed);
            counts.passed += case.passed - flaky;
            counts.failed += case.failed;
            counts.skipped += case.skipped;
            counts.flaky += flaky;
        }
        counts
    }
}
