//! Sets the four runs side by side, and gives a verdict on each test that stands out.

use std::collections::{HashMap, HashSet};

use super::Verdict;
use super::results::{Case, Results};
use super::test_name::{function_of, own_name};
use super::trial::Trials;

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

/// In the order of verdicts, then of names.
pub(super) fn entries(trials: &Trials) -> Vec<Entry<'_>> {
    let Some(revision) = trials.revision.results() else { return Vec::new() };
    let (base, old_tests) = (trials.base.results(), trials.old_tests.results());
    let mut moves = base.or(old_tests).map(|before| moves(before, revision)).unwrap_or_default();
    moves.extend(replaced_cases(trials, &moves).into_iter().flatten());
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
    entries.sort_by_key(|entry| (entry.verdict, !entry.would_fail));
    entries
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

/// From old names to new, for a case that would fail and one that has taken its place in the table.
///
/// A case is named after its values, so to edit what it expects is to rename it.
fn replaced_cases<'a>(
    trials: &'a Trials,
    moves: &HashMap<&str, &str>,
) -> Option<Vec<(&'a str, &'a str)>> {
    let (revision, old_tests) = (trials.revision.results()?, trials.old_tests.results()?);
    let fails_on_old_code = |name: &str| {
        trials.new_tests.results().and_then(|it| it.get(name)).is_some_and(Case::fails)
    };
    let taken: HashSet<_> = moves.values().copied().collect();
    let mut arrived: HashMap<&str, Vec<&str>> = HashMap::new();
    for name in revision.0.keys().map(String::as_str) {
        if old_tests.get(name).is_none() && !taken.contains(name) {
            arrived.entry(function_of(name)).or_default().push(name);
        }
    }
    for cases in arrived.values_mut() {
        cases.sort_by_key(|name| fails_on_old_code(name));
    }
    let failing = old_tests.0.iter().rev().filter(|(_, case)| case.fails());
    let dropped = failing
        .map(|(name, _)| name.as_str())
        .filter(|name| revision.get(name).is_none() && !moves.contains_key(name));
    Some(dropped.filter_map(|old| Some((old, arrived.get_mut(function_of(old))?.pop()?))).collect())
}
