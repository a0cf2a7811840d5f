//! Measures a change's tests by running them, where the rules only read them.
//!
//! The tests of the base and of the revision each meet the code of both, which makes four runs.
//! The caller runs the command, since everything that it executes is the agent's.

mod compare;
mod findings;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod gaps;
mod junit;
mod places;
mod record;
mod results;
mod test_name;
#[cfg(test)]
mod tests;
mod trees;
mod trial;

use git2::{Oid, Repository};
use holdbay_config::{ReviewSettings, TestSettings};

pub use record::{Counts, Evidence, Group, NamedTest, Origin, Run, RunKind, Verdict};

use crate::Finding;
use crate::change::Change;
use crate::text::Masker;
pub use trees::Mix;
use trees::Sorting;
use trial::Trials;

/// Runs the test command somewhere safe.
pub trait Runner {
    /// What ends the whole check, as opposed to a command that fails.
    type Error: From<git2::Error>;

    /// Runs it on a fresh copy of a tree. The title is for the log.
    fn run(&self, title: &str, tree: &Mix) -> Result<Execution, Self::Error>;
}

/// What one run of the command left. None of it is masked.
pub struct Execution {
    pub exit: Exit,
    /// What it printed, or enough of that to tell which files did not compile.
    pub output: String,
    /// The error says which report could not be read, and why.
    pub reports: Result<Vec<ReportFile>, String>,
}

/// Each text completes "the command …".
pub enum Exit {
    Success,
    Failure(String),
    /// It did not end by itself, so a report may hold only part of the tests.
    CutShort(String),
}

pub struct ReportFile {
    /// From the tree's root.
    pub path: Vec<u8>,
    pub content: Vec<u8>,
}

/// Keeps the results of bases. It must not outlast the settings and the sandbox that made them.
pub trait Cache {
    fn get(&self, tree: Oid) -> Option<String>;
    fn put(&self, tree: Oid, results: &str);
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub tests: &'a TestSettings,
    pub review: &'a ReviewSettings,
    pub masker: &'a Masker,
}

pub struct Outcome {
    /// Whether the revision's tests ran and were reported. If not, the check has failed.
    pub is_finished: bool,
    pub detail: String,
    pub findings: Vec<Finding>,
    pub evidence: Evidence,
}

/// Blocks until every run has ended. The mixed trees are written to `repo`, which may keep them in memory.
pub fn gather<R: Runner>(
    repo: &Repository,
    change: &Change,
    settings: Settings<'_>,
    runner: &R,
    cache: &dyn Cache,
) -> Result<Outcome, R::Error> {
    let sorting = Sorting::of(repo, change, settings.tests)?;
    let trials = Trials::hold(repo, &sorting, settings.masker, runner, cache)?;
    let entries = compare::entries(&trials);
    let mut entries = places::find(repo, change, &entries)?;
    places::drop_renamed(&mut entries);
    let count = entries.len();
    if !sorting.changes_code() {
        entries.retain(|it| !matches!(it.entry.verdict, Verdict::Unproven | Verdict::Untried));
    }
    let gaps = gaps::all(&trials, &sorting, entries.len() < count);

    let findings = findings::all(&entries, &gaps, &trials, settings.review);
    let evidence = Evidence {
        runs: trials.runs(),
        groups: record::groups(&entries),
        remarks: gaps.into_iter().map(|gap| gap.sentence).collect(),
        test_files: sorting.test_files().take(record::MOST_NAMED).collect(),
    };
    let is_finished = trials.revision.roster().is_some_and(results::Results::ran_any);
    Ok(Outcome { is_finished, detail: evidence.detail(), findings, evidence })
}
