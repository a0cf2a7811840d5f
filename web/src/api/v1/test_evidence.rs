//! What running a revision's tests showed.

use holdbay_reviewer::evidence::{self, Origin};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestEvidence {
    pub runs: Vec<TestRun>,
    pub groups: Vec<TestGroup>,
    /// What could not be compared, and why.
    pub remarks: Vec<String>,
    pub test_files: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestRun {
    pub kind: String,
    pub title: String,
    /// How often the command ran for it.
    pub attempts: u32,
    pub cached: bool,
    /// The kind of the run that had the same files.
    pub same_as: Option<String>,
    pub counts: Option<TestCounts>,
    pub trouble: Option<String>,
    /// Its counts and where they come from, in words.
    pub summary: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestCounts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    pub flaky: u32,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestGroup {
    pub verdict: String,
    pub title: String,
    pub total: usize,
    /// The first few of `total`.
    pub tests: Vec<NamedTest>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NamedTest {
    pub name: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub side: String,
    pub message: String,
}

impl From<evidence::Evidence> for TestEvidence {
    fn from(evidence: evidence::Evidence) -> Self {
        Self {
            runs: evidence.runs.into_iter().map(Into::into).collect(),
            groups: evidence.groups.into_iter().map(Into::into).collect(),
            remarks: evidence.remarks,
            test_files: evidence.test_files,
        }
    }
}

impl From<evidence::Run> for TestRun {
    fn from(run: evidence::Run) -> Self {
        let counts = |evidence::Counts { passed, failed, skipped, flaky }| TestCounts {
            passed,
            failed,
            skipped,
            flaky,
        };
        Self {
            kind: run.kind.to_string(),
            title: run.kind.title().to_owned(),
            attempts: if let Origin::Ran { times } = run.origin { times } else { 0 },
            cached: run.origin == Origin::Cached,
            same_as: if let Origin::SameAs(kind) = run.origin {
                Some(kind.to_string())
            } else {
                None
            },
            counts: run.counts.map(counts),
            summary: format!("{} ({})", run.result(), run.origin),
            trouble: run.trouble,
        }
    }
}

impl From<evidence::Group> for TestGroup {
    fn from(group: evidence::Group) -> Self {
        let named = |evidence::NamedTest { name, path, line, side, message }| NamedTest {
            name,
            path,
            line,
            side: side.to_string(),
            message,
        };
        Self {
            verdict: group.verdict.to_string(),
            title: group.verdict.title().to_owned(),
            total: group.total,
            tests: group.tests.into_iter().map(named).collect(),
        }
    }
}
