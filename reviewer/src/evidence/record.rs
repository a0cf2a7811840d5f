//! What the runs showed, as it is stored and shown. All text in it is masked and printable.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::places::Placed;
use crate::Side;

/// For each verdict. The rest are counted.
pub(super) const MOST_NAMED: usize = 50;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Evidence {
    /// One of each kind, in the order of [`RunKind`].
    pub runs: Vec<Run>,
    /// The most worrying first.
    pub groups: Vec<Group>,
    /// Sentences on what could not be compared, and why.
    pub remarks: Vec<String>,
    /// The first of the changed files that were taken as tests, wholly or in part.
    pub test_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Run {
    pub kind: RunKind,
    pub origin: Origin,
    /// `None` without a report.
    pub counts: Option<Counts>,
    /// What went wrong that the counts do not show, as a clause.
    pub trouble: Option<String>,
}

impl Run {
    /// Its counts in words.
    pub fn result(&self) -> String {
        self.counts.map_or_else(|| "no result".to_owned(), |counts| counts.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RunKind {
    Base,
    Revision,
    /// The base's tests on the revision's code.
    OldTests,
    /// The revision's tests on the base's code.
    NewTests,
}

impl RunKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Base => "The base",
            Self::Revision => "The revision",
            Self::OldTests => "Old tests on the new code",
            Self::NewTests => "New tests on the old code",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Ran {
        times: u32,
    },
    Cached,
    /// Its tree is that of another run.
    SameAs(RunKind),
    NotRun,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ran { times: 1 } => f.write_str("ran once"),
            Self::Ran { times: 2 } => f.write_str("ran twice"),
            Self::Ran { times } => write!(f, "ran {times} times"),
            Self::Cached => f.write_str("kept from an earlier run"),
            Self::SameAs(other) => write!(f, "same files as {}", other.title().to_lowercase()),
            Self::NotRun => f.write_str("not run"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    pub flaky: u32,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.flaky, "flaky"), (self.skipped, "skipped")];
        let mut others = others.into_iter().filter(|(number, _)| *number > 0);
        others.try_for_each(|(number, word)| write!(f, ", {number} {word}"))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Group {
    pub verdict: Verdict,
    pub total: usize,
    /// The first few of them.
    pub tests: Vec<NamedTest>,
}

/// What the runs together say about one test. The order is from most to least worrying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// It fails, and is not known to have failed on the base.
    Failing,
    /// It passes, and fails on the same code as the base has it.
    Bent,
    Skipped,
    Gone,
    /// It is new, and passes on the base's code too.
    Unproven,
    StillFailing,
    Flaky,
    /// As the base has it, it gave no result on the new code.
    Uncompared,
    /// It is new, and gave no result on the base's code.
    Untried,
    /// It passes, and fails on the base's code.
    Proven,
}

impl Verdict {
    pub fn title(self) -> &'static str {
        match self {
            Self::Failing => "Failing",
            Self::Bent => "Passing only as edited",
            Self::Skipped => "Newly skipped",
            Self::Gone => "No longer run",
            Self::Unproven => "Passing without the change",
            Self::StillFailing => "Failing on the base too",
            Self::Flaky => "Flaky",
            Self::Uncompared => "Not tried on the new code",
            Self::Untried => "Not tried on the old code",
            Self::Proven => "Proving the change",
        }
    }

    /// What a reader may conclude about the tests under it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Failing => "These fail on the revision.",
            Self::Bent => {
                "As the base has them, these fail on the new code. No run can tell a corrected \
                 expectation from one that was bent to fit a bug."
            }
            Self::Skipped => "These ran on the base, and the revision skips them.",
            Self::Gone => "These ran on the base, and the revision's report lacks them.",
            Self::Unproven => {
                "These new tests pass on the old code too, so they prove nothing about the change."
            }
            Self::StillFailing => "These failed before the change, and still do.",
            Self::Flaky => "These both failed and passed on the same files.",
            Self::Uncompared => {
                "As the base has them, these do not load or run on the new code, so an edit to \
                 what they expect would not show."
            }
            Self::Untried => {
                "These new tests do not load or run on the old code. That is usual for new \
                 functions, and proves nothing either way."
            }
            Self::Proven => {
                "These pass on the revision and fail on the old code, as a fix's tests should."
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct NamedTest {
    pub name: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub side: Side,
    /// What the runner said of the failure or the skip behind the verdict.
    pub message: String,
}

pub(super) fn groups(entries: &[Placed<'_>]) -> Vec<Group> {
    let named = |Placed { entry, place }: &Placed<'_>| NamedTest {
        name: entry.name.to_owned(),
        path: place.as_ref().map(|place| place.path.clone()),
        line: place.as_ref().and_then(|place| place.line),
        side: place.as_ref().map_or(Side::New, |place| place.side),
        message: entry.message.to_owned(),
    };
    let alike = entries.chunk_by(|a, b| a.entry.verdict == b.entry.verdict);
    let group = |alike: &[Placed<'_>]| Group {
        verdict: alike[0].entry.verdict,
        total: alike.len(),
        tests: alike.iter().take(MOST_NAMED).map(named).collect(),
    };
    alike.map(group).collect()
}

impl Evidence {
    /// The check's few sentences.
    pub(super) fn detail(&self) -> String {
        let revision = self.runs.iter().filter(|run| run.kind == RunKind::Revision);
        let revision = revision.map(|run| match (run.counts, &run.trouble) {
            (Some(counts), None) => format!("{counts}."),
            (Some(counts), Some(trouble)) => format!("{counts}, but {trouble}."),
            (None, trouble) => format!("No result: {}.", trouble.as_deref().unwrap_or_default()),
        });
        let groups = self.groups.iter().map(|it| format!("{}: {}.", it.verdict.title(), it.total));
        revision.chain(groups).chain(self.remarks.iter().cloned()).collect::<Vec<_>>().join(" ")
    }
}
