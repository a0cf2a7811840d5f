//! Sets the four runs side by side, and gives a verdict on each test that stands out.

use std::collections::HashMap;

use super::junit::SEPARATOR;
use super::results::{Case, Results};
use super::trees::Sorting;
use super::trial::Trials;
use super::{Origin, Verdict};
use crate::text;

const NAMED_FILES: usize = 5;

pub(super) struct Comparison<'a> {
    /// In the order of verdicts, then of names.
    pub(super) entries: Vec<Entry<'a>>,
    /// Whether there are new tests that were not expected to fail on the old code.
    only_adds_tests: bool,
}

pub(super) struct Entry<'a> {
    pub(super) verdict: Verdict,
    pub(super) name: &'a str,
    /// As the revision reports it, or else the base.
    pub(super) case: &'a Case,
    pub(super) message: &'a str,
    /// Whether it fails on the new code as the base has it, which a skip or a removal then hides.
    pub(super) would_fail: bool,
    /// Whether the base shows the same, so that the change is not the cause.
    pub(super) is_inherited: bool,
}

/// Something that the runs leave open.
pub(super) struct Gap {
    /// `None` if a person has nothing to do about it.
    pub(super) cause: Option<Cause>,
    pub(super) sentence: String,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub(super) enum Cause {
    Stumble,
    Base,
    OldTests,
    Inseparable,
}

/// One test in each run that has it.
#[derive(Clone, Copy)]
struct Row<'a> {
    base: Option<&'a Case>,
    revision: Option<&'a Case>,
    old_tests: Option<&'a Case>,
    new_tests: Option<&'a Case>,
    /// Whether the base reported its tests, so that one which it lacks is new.
    knows_base: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn of(trials: &'a Trials, changes_code: bool) -> Self {
        let Some(revision) = trials.revision.results() else {
            return Self { entries: Vec::new(), only_adds_tests: false };
        };
        let (base, old_tests) = (trials.base.results(), trials.old_tests.results());
        let moves = base.or(old_tests).map(|before| moves(before, revision)).unwrap_or_default();
        let old_names: HashMap<_, _> = moves.iter().map(|(old, new)| (*new, *old)).collect();
        // When no test could start, those that are missing say nothing more.
        let before = base.filter(|_| !revision.is_aborted()).into_iter().flat_map(|it| &it.0);
        let missing = before
            .filter(|(name, _)| revision.get(name).is_none() && !moves.contains_key(name.as_str()));

        let mut entries = Vec::new();
        for (name, case) in revision.0.iter().chain(missing) {
            let old_name = old_names.get(name.as_str()).copied().unwrap_or(name);
            let row = Row {
                base: base.and_then(|it| it.get(old_name)),
                revision: revision.get(name),
                // Inline tests take the new name along with the module that holds them.
                old_tests: old_tests.and_then(|it| it.get(old_name).or(it.get(name))),
                new_tests: trials.new_tests.results().and_then(|it| it.get(name)),
                knows_base: trials.base.roster().is_some(),
            };
            entries.extend(row.verdict().map(|(verdict, telling)| Entry {
                verdict,
                name,
                case,
                message: &telling.message,
                would_fail: row.old_tests.is_some_and(Case::fails),
                is_inherited: row.base.is_some_and(|before| before.is_flaky),
            }));
        }
        let count = entries.len();
        entries.retain(|it| {
            changes_code || !matches!(it.verdict, Verdict::Unproven | Verdict::Untried)
        });
        entries.sort_by_key(|entry| (entry.verdict, !entry.would_fail));
        Self { only_adds_tests: entries.len() < count, entries }
    }

    pub(super) fn gaps(&self, trials: &Trials, sorting: &Sorting<'_>) -> Vec<Gap> {
        let mut gaps = Vec::new();
        let mut add = |cause, sentence| gaps.push(Gap { cause, sentence });
        if let Some(trouble) = &trials.revision.stumble {
            add(
                Some(Cause::Stumble),
                format!("The revision's run is flaky: the first time, {trouble}."),
            );
        }
        if trials.revision.results().is_some() && trials.base.roster().is_none() {
            let why = trials.base.trouble.as_deref().unwrap_or("its test files do not load");
            let lost = "it is not known which tests are new, newly skipped or gone";
            add(Some(Cause::Base), format!("The base gave no result, so {lost}: {why}."));
            let old_tests = &trials.old_tests;
            if old_tests.roster().is_none() && old_tests.origin != Origin::NotRun {
                let lost = "an edit to what they expect would not show";
                add(
                    Some(Cause::OldTests),
                    format!("Its tests gave none on the new code either, so {lost}."),
                );
            }
        }
        if let Some(trouble) = &trials.old_tests.trouble
            && trials.old_tests.results().is_some()
            && trials.revision.trouble.is_none()
        {
            let sentence =
                format!("With the base's tests and test settings on the new code, {trouble}.");
            add(Some(Cause::OldTests), sentence);
        }
        if let files @ [_, ..] = &sorting.inseparable[..] {
            let files = text::list(files, NAMED_FILES);
            let sentence = format!(
                "Tests or their settings could not be separated from the rest of {files}, so \
                 edits to them there were not tried."
            );
            add(Some(Cause::Inseparable), sentence);
        }
        if self.only_adds_tests {
            add(
                None,
                "No code changes, so the new tests are expected to pass without it.".to_owned(),
            );
        }
        gaps
    }
}

impl<'a> Row<'a> {
    /// With the case whose message explains it.
    fn verdict(self) -> Option<(Verdict, &'a Case)> {
        let old_failure = self.old_tests.filter(|case| case.fails());
        let ran = |case: &Case| case.passed + case.failed;
        let Some(now) = self.revision else {
            // A file that did not load is reported by its tests once it does.
            let before = self.base.filter(|it| ran(it) > 0 && !(it.is_file && it.fails()))?;
            return Some((Verdict::Gone, old_failure.unwrap_or(before)));
        };
        if now.fails() {
            let failed_before = self.base.is_some_and(|it| it.fails() && it.passed <= now.passed);
            return Some((
                if failed_before { Verdict::StillFailing } else { Verdict::Failing },
                now,
            ));
        }
        if let Some(before) = self.base.filter(|before| ran(before) > ran(now)) {
            if now.skipped > before.skipped {
                return Some((Verdict::Skipped, old_failure.unwrap_or(now)));
            }
            // pytest lists a test twice if its teardown fails too, so one of them may rightly go.
            if before.passed > 0 {
                return Some((Verdict::Gone, old_failure.unwrap_or(before)));
            }
        }
        if now.passed == 0 {
            return None;
        }
        if let Some(failure) = old_failure.filter(|_| !self.base.is_some_and(|it| it.is_flaky)) {
            return Some((Verdict::Bent, failure));
        }
        let runs = [self.revision, self.old_tests, self.new_tests];
        if let Some(flaky) = runs.into_iter().flatten().find(|case| case.is_flaky) {
            return Some((Verdict::Flaky, flaky));
        }
        self.verdict_on_steady_pass(now)
    }

    fn verdict_on_steady_pass(self, now: &'a Case) -> Option<(Verdict, &'a Case)> {
        if now.is_file {
            // Node also lists helpers that lie among the tests, so a pass says little.
            return None;
        }
        let ran_before = self.base.is_some_and(|before| before.passed > 0 || before.fails());
        if ran_before && !self.old_tests.is_some_and(|it| it.passed > 0 || it.fails()) {
            return Some((Verdict::Uncompared, now));
        }
        let is_new = self.knows_base && self.base.map_or(0, Case::copies) < now.copies();
        match self.new_tests {
            Some(then) if then.fails() => Some((Verdict::Proven, then)),
            _ if !is_new => None,
            Some(then) if then.passes_steadily() && then.passed >= now.passed => {
                Some((Verdict::Unproven, now))
            }
            _ => Some((Verdict::Untried, now)),
        }
    }
}

/// From old names to new, for tests that kept their own name and changed their file or suite.
fn moves<'a>(before: &'a Results, after: &'a Results) -> HashMap<&'a str, &'a str> {
    let only_in = |these: &'a Results, others: &Results| {
        let mut by_own_name: HashMap<&str, Vec<&'a str>> = HashMap::new();
        for name in these.0.keys().filter(|name| others.get(name).is_none()) {
            by_own_name.entry(own_name(name)).or_default().push(name);
        }
        by_own_name
    };
    let arrived = only_in(after, before);
    let pair = |(own_name, old): (&str, Vec<&'a str>)| match (&old[..], &arrived.get(own_name)?[..])
    {
        ([old], [new]) => Some((*old, *new)),
        _ => None,
    };
    only_in(before, after).into_iter().filter_map(pair).collect()
}

/// A test's name without the suites, classes and modules around it.
pub(super) fn own_name(name: &str) -> &str {
    let last = name.rsplit(SEPARATOR).next().unwrap_or(name);
    let is_path = last.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
    if is_path { last.rsplit("::").next().unwrap_or(last) } else { last }
}
