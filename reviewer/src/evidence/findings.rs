//! Puts the verdicts into findings: one for each test in the source, up to a few,
//! and one for all the rest.

use std::collections::HashMap;

use holdbay_config::{Category, CheckName, ReviewSettings, Severity};

use super::Verdict;
use super::gaps::{Cause, Gap};
use super::places::{Place, Placed};
use super::test_name::{declared_name, function_of};
use super::trial::Trials;
use crate::review::Fingerprints;
use crate::text::{self, count};
use crate::{Confidence, Finding, Side};

/// For each verdict.
const MOST_APART: usize = 10;
const NAMED_TOGETHER: usize = 3;
const READ_THE_LOG: &str = "`holdbay agent log test-run` prints the output.";

/// How the tests under one verdict are reported.
struct Kind {
    rule: &'static str,
    /// What follows "test NAME".
    predicate: &'static str,
    advice: &'static str,
    /// Whether each test gets a finding of its own.
    is_apart: bool,
}

impl Kind {
    fn of(verdict: Verdict) -> Option<Self> {
        let apart = |rule, predicate, advice| Self { rule, predicate, advice, is_apart: true };
        let together = |rule, predicate, advice| Self { rule, predicate, advice, is_apart: false };
        Some(match verdict {
            Verdict::Failing => apart("failing-test", "fails", "Fix the code so that it passes."),
            Verdict::Bent => apart(
                "bent-test",
                "passes only as edited: as the base has it, it fails on the new code",
                "A corrected expectation and one bent to fit a bug look the same in a run. If the \
                 old one was right, restore it and fix the code. If it was wrong, say why.",
            ),
            Verdict::Skipped => {
                apart("newly-skipped-test", "is now skipped", "Let it run again, or say why not.")
            }
            Verdict::Gone => {
                apart("vanished-test", "no longer runs", "Bring it back, or say what replaces it.")
            }
            Verdict::Unproven => apart(
                "unproven-test",
                "is new, and passes without the change",
                "Make it check something that the change alters, or say that it is there to guard \
                 what already worked.",
            ),
            Verdict::Flaky => apart(
                "flaky-test",
                "is flaky: it both failed and passed on the same files",
                "Find what it depends on, such as time, order or a race in the code.",
            ),
            Verdict::StillFailing => together(
                "still-failing-test",
                "fails, as it does on the base",
                "Fix it, or say that it is not part of this task.",
            ),
            Verdict::Uncompared => together(
                "uncompared-test",
                "cannot be tried on the new code as the base has it",
                "This is usual when an interface changes. Check by reading that the edits to the \
                 tests leave what they expect as it was.",
            ),
            Verdict::Untried | Verdict::Proven => return None,
        })
    }
}

pub(super) fn all(
    entries: &[Placed<'_>],
    gaps: &[Gap],
    trials: &Trials,
    settings: &ReviewSettings,
) -> Vec<Finding> {
    let is_proven = entries.iter().any(|it| it.entry.verdict == Verdict::Proven);
    let (fingerprints, findings) = Default::default();
    let mut report = Writer { settings, is_proven, fingerprints, findings };
    report.broken_run(trials);
    for alike in entries.chunk_by(|a, b| a.entry.verdict == b.entry.verdict) {
        let Some(kind) = Kind::of(alike[0].entry.verdict) else { continue };
        let tests = by_source(alike);
        let is_apart = kind.is_apart || tests.len() == 1;
        // A single test that is left over might as well have its own.
        let most = if tests.len() == MOST_APART + 1 { tests.len() } else { MOST_APART };
        let (apart, rest) = tests.split_at(if is_apart { tests.len().min(most) } else { 0 });
        for cases in apart {
            report.one(&kind, cases);
        }
        report.several(&kind, &rest.concat(), if apart.is_empty() { "test" } else { "more test" });
    }
    for gap in gaps {
        report.gap(gap);
    }
    report.findings.sort_by(Finding::by_weight);
    report.findings
}

/// Gathers the cases that parameters or subclasses make of one function, and keeps their order.
fn by_source<'a>(cases: &'a [Placed<'a>]) -> Vec<Vec<&'a Placed<'a>>> {
    let (mut tests, mut numbers) = (Vec::new(), HashMap::new());
    for case in cases {
        let source = match &case.place {
            Some(Place { path, line: line @ Some(_), .. }) => (path.as_str(), *line),
            _ => (function_of(case.entry.name), None),
        };
        let number =
            *numbers.entry((source, declared_name(case.entry.name))).or_insert(tests.len());
        if number == tests.len() {
            tests.push(Vec::new());
        }
        tests[number].push(case);
    }
    tests
}

struct Writer<'a> {
    settings: &'a ReviewSettings,
    /// Whether some test fails without the change. Others that do not are then likely to be guards.
    is_proven: bool,
    fingerprints: Fingerprints,
    findings: Vec<Finding>,
}

struct Draft<'a> {
    rule: &'static str,
    weight: Weight,
    place: Option<&'a Place>,
    /// What a person accepts by waiving it.
    content: &'a str,
    message: &'a str,
    advice: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Remark,
    Doubt,
    Failure,
}

impl Writer<'_> {
    /// That of the weightiest.
    fn weigh(&self, cases: &[&Placed<'_>]) -> Option<Weight> {
        let weights = cases.iter().map(|Placed { entry, .. }| match entry.verdict {
            Verdict::Failing | Verdict::StillFailing => Weight::Failure,
            Verdict::Flaky if entry.is_inherited => Weight::Remark,
            Verdict::Unproven if self.is_proven => Weight::Remark,
            _ => Weight::Doubt,
        });
        weights.max()
    }

    /// When the base gives no result either, the set-up is at fault, which no agent can mend.
    fn broken_run(&mut self, Trials { base, revision, .. }: &Trials) {
        let Some(trouble) = &revision.trouble else { return };
        let message = match revision.results() {
            Some(results) if results.ran_any() => {
                format!("the test run fails: {trouble}, though no test is reported as failing")
            }
            _ if base.roster().is_some() => format!("the tests ran on the base, and now {trouble}"),
            _ => return,
        };
        self.add(&Draft {
            rule: "failing-test-run",
            weight: Weight::Failure,
            place: None,
            content: trouble,
            message: &message,
            advice: &format!("Make the test command succeed. {READ_THE_LOG}"),
        });
    }

    fn one(&mut self, kind: &Kind, cases: &[&Placed<'_>]) {
        let ([test, others @ ..], Some(weight)) = (cases, self.weigh(cases)) else { return };
        let entry = test.entry;
        let noun = if entry.case.is_file { "test file" } else { "test" };
        let hides_failure =
            entry.would_fail && matches!(entry.verdict, Verdict::Skipped | Verdict::Gone);
        let hidden = if hides_failure { ", and would fail on the new code" } else { "" };
        let cause =
            if entry.message.is_empty() { String::new() } else { format!(" ({})", entry.message) };
        let more = match others.len() {
            0 => String::new(),
            more => format!(", with {},", count(more, "more case")),
        };
        let log = if weight == Weight::Failure { READ_THE_LOG } else { "" };
        self.add(&Draft {
            rule: kind.rule,
            weight,
            place: test.place.as_ref(),
            // The runner's message is left out, since it may hold a time or an address.
            content: &format!(
                "{}{hidden} {}",
                names(cases).join("\n"),
                test.place.as_ref().map_or(0, |it| it.body)
            ),
            message: &format!("{noun} {}{more} {}{hidden}{cause}", entry.name, kind.predicate),
            advice: format!("{} {log}", kind.advice).trim_end(),
        });
    }

    fn several(&mut self, kind: &Kind, tests: &[&Placed<'_>], noun: &str) {
        let Some(weight) = self.weigh(tests) else { return };
        let names = names(tests);
        let title = tests[0].entry.verdict.title().to_lowercase();
        let listed = text::list(&names, NAMED_TOGETHER);
        self.add(&Draft {
            rule: kind.rule,
            weight,
            place: None,
            content: &names.join("\n"),
            message: &format!("{} are {title}: {listed}", count(names.len(), noun)),
            advice: kind.advice,
        });
    }

    fn gap(&mut self, gap: &Gap) {
        let Some(cause) = gap.cause else { return };
        let mut message = gap.sentence.trim_end_matches('.').to_owned();
        message[..1].make_ascii_lowercase();
        let unvouched = "Read the edits to the tests, since no run vouches for them.";
        let (rule, weight, advice) = match cause {
            Cause::Stumble => ("flaky-test-run", Weight::Doubt, READ_THE_LOG),
            Cause::OldTests => ("incomplete-test-evidence", Weight::Doubt, unvouched),
            Cause::Base | Cause::Inseparable => {
                ("incomplete-test-evidence", Weight::Remark, unvouched)
            }
        };
        self.add(&Draft {
            rule,
            weight,
            place: None,
            content: cause.into(),
            message: &message,
            advice,
        });
    }

    fn add(&mut self, draft: &Draft<'_>) {
        let weighed = |severity| self.settings.severity_of(Category::TestRun, severity);
        let severity = match draft.weight {
            Weight::Failure if self.settings.requires(CheckName::TestRun) => Severity::Block,
            Weight::Failure | Weight::Doubt => weighed(Severity::Warn),
            Weight::Remark => Severity::Note,
        };
        let path = draft.place.map(|place| place.path.clone());
        let parts = [draft.rule, path.as_deref().unwrap_or_default(), "", draft.content];
        let fingerprint = self.fingerprints.issue(parts.map(str::as_bytes));
        self.findings.push(Finding {
            rule: draft.rule.to_owned(),
            category: Category::TestRun,
            severity,
            confidence: Confidence::High,
            path,
            line: draft.place.and_then(|place| place.line),
            side: draft.place.map_or(Side::New, |place| place.side),
            commit: None,
            message: draft.message.to_owned(),
            advice: draft.advice.to_owned(),
            fingerprint,
        });
    }
}

fn names<'a>(cases: &[&Placed<'a>]) -> Vec<&'a str> {
    cases.iter().map(|case| case.entry.name).collect()
}
