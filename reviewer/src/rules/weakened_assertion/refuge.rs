//! Looks for the places where a check that left its test may live on.

use std::collections::{HashMap, HashSet};

use super::comparison::{Comparison, MOST_CANDIDATES, Weakening};
use super::demands::Loss;
use super::reading::{Check, Reading, Unit};
use crate::inventory::Criterion;
use crate::inventory::assertion::{Atoms, Demand, Form, LENGTH};
use crate::rules::tally::Tally;

/// Words in the name of a function, perhaps of another file, that suggest that it asserts.
const CHECKING_WORDS: &[&str] = &[
    "assert", "check", "compare", "ensure", "expect", "must", "should", "validate", "verify",
    "wait",
];
/// What code has that throws an error away.
const DISCARDS: &[&str] = &["_", "ok", "unwrap_or_default", "unwrap_or", "drop"];

pub(super) struct Refuges<'a> {
    reading: &'a Reading,
    /// The subject and the expected value of each check that the change adds, with its holders.
    arrivals: HashMap<(Atoms, Atoms), Vec<&'a str>>,
    /// The helpers of the changed files that assert, each with whether it is exact in anything.
    helpers: HashMap<&'a str, bool>,
}

impl<'a> Refuges<'a> {
    pub(super) fn new(
        reading: &'a Reading,
        comparisons: &[Comparison<'a>],
        added: &[Unit<'a>],
        helpers: &[Unit<'a>],
    ) -> Self {
        let mut arrivals: HashMap<_, Vec<_>> = HashMap::new();
        let gained = comparisons.iter().map(|it| (it.new.name, it.gained.clone()));
        for (name, checks) in gained.chain(added.iter().map(|it| (it.name, reading.new_checks(it))))
        {
            for Check { claim, .. } in checks.into_iter().filter(|it| it.is_edited && it.can_fail())
            {
                arrivals.entry((claim.subject, claim.expected)).or_default().push(name);
            }
        }
        let mut refuges = Self { reading, arrivals, helpers: HashMap::new() };
        for helper in helpers.iter().filter(|it| !it.body.assertions.is_empty()) {
            let checks = reading.new_checks(helper);
            let is_exact = checks.iter().any(|it| it.can_fail() && !it.claim.is_weak());
            *refuges.helpers.entry(helper.name).or_default() |= is_exact;
        }
        refuges
    }

    /// The weakenings of a test that nothing else in the change makes up for.
    pub(super) fn unexplained<'c>(&self, comparison: &'c Comparison<'a>) -> Vec<&'c Weakening<'a>> {
        let calls = self.new_calls(comparison);
        let is_explained = |it: &Weakening<'_>| {
            let is_replaced =
                it.new.as_ref().is_none_or(|new| new.claim.subject != it.old.claim.subject);
            match it.loss {
                Loss::Guarded(_) | Loss::Swallowed | Loss::Widened => false,
                Loss::AnyError => examines_the_error(comparison),
                _ if !is_replaced => false,
                _ if it.old.claim.demand == Demand::Succeeds => {
                    !self.is_discarded(comparison, &it.old)
                }
                _ => {
                    self.has_moved(comparison, &it.old)
                        || calls.iter().any(|&is_exact| is_exact || it.old.claim.is_weak())
                        || is_implied(comparison, &it.old)
                        || self.is_absorbed(comparison, &it.old)
                }
            }
        };
        comparison.weakenings.iter().filter(|it| !is_explained(it)).collect()
    }

    /// Whether the checking helpers that the test has begun to call are exact: some, none or both.
    fn new_calls(&self, comparison: &Comparison<'_>) -> HashSet<bool> {
        let (old, new) = (comparison.old.body, comparison.new.body);
        let mut known: Tally<_> = old.calls.iter().collect();
        let calls = new.calls.iter().filter(|name| known.is_new(name));
        let exactness = |name: &String| {
            let is_handed_the_test =
                new.delegations.iter().take(MOST_CANDIDATES).any(|it| it == name);
            let lowercase = name.to_ascii_lowercase();
            let may_check =
                is_handed_the_test || CHECKING_WORDS.iter().any(|it| lowercase.contains(it));
            self.helpers.get(name.as_str()).copied().or(may_check.then_some(true))
        };
        calls.filter_map(exactness).collect()
    }

    fn has_moved(&self, comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
        let holders = self.arrivals.get(&(old.claim.subject.clone(), old.claim.expected.clone()));
        holders.is_some_and(|names| names.iter().any(|&name| name != comparison.new.name))
    }

    /// Whether one new check stands for several old ones, as with a table or a whole object.
    fn is_absorbed(&self, comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
        let Some(file) = self.reading.file(&comparison.new) else { return false };
        let is_written = |atom: &&String| file.new.edited_atoms().contains(*atom);
        let (subject, expected) = (&old.claim.subject, &old.claim.expected);
        let is_still_written = || {
            (old.claim.expects_a_default() || expected.iter().all(|atom| is_written(&atom)))
                && subject.iter().filter(|it| *it != LENGTH).rev().take(2).any(|it| is_written(&it))
        };
        let mut gained = comparison.gained.iter().filter(|it| it.can_fail()).take(MOST_CANDIDATES);
        gained.any(|new| match &new.claim.demand {
            Demand::Unknown => comparison.has_new_matcher,
            Demand::Raises { .. } if old.assertion.setting.is_in_handler => !new.claim.is_weak(),
            Demand::Equal { .. }
                if subject.starts_with(&new.claim.subject) && *subject != new.claim.subject =>
            {
                true
            }
            _ => !new.claim.is_weak() && is_still_written(),
        })
    }

    /// Whether the step whose success was checked is still there, with its error thrown away.
    /// More often the check goes with the step, or the step can no longer fail.
    fn is_discarded(&self, comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
        let edit = self.reading.file(&comparison.old).and_then(|file| file.edit_of(old.assertion));
        edit.is_some_and(|[removed, added]| {
            let discards = |atoms: &[String]| {
                atoms.iter().filter(|it| DISCARDS.contains(&it.as_str())).count()
            };
            let is_same_step = added
                .iter()
                .all(|it| DISCARDS.contains(&it.as_str()) || it == "let" || removed.contains(it));
            discards(&added) > discards(&removed) && is_same_step
        })
    }
}

/// Whether the test would still fail without a check, or never needed it.
fn is_implied(comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
    let mut checks = comparison.checks.iter().filter(|it| it.can_fail()).take(MOST_CANDIDATES * 4);
    let silent =
        |unit: Unit<'_>| unit.body.assertions.iter().filter(|it| it.form == Form::Silent).count();
    match old.claim.demand {
        Demand::Raises { .. }
            if comparison.new.test.is_some_and(|it| it.criterion != Criterion::Body) =>
        {
            true
        }
        Demand::Present => {
            let whole =
                old.claim.subject.strip_suffix(&[LENGTH.to_owned()]).unwrap_or(&old.claim.subject);
            silent(comparison.new) > silent(comparison.old)
                || checks.any(|it| it.claim.subject.starts_with(whole) && !it.claim.is_weak())
        }
        _ if old.claim.is_truthiness()
            && checks.any(|it| {
                it.claim.subject.starts_with(&old.claim.subject)
                    && it.claim.subject != old.claim.subject
            }) =>
        {
            true
        }
        _ => is_repetition(comparison, old),
    }
}

/// Whether a check repeated another, with nothing but assertions between them.
fn is_repetition(comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
    let assertions = &comparison.old.body.assertions;
    let runs = assertions.chunk_by(|a, b| b.snippet.line <= a.last_line + 1);
    let mut run = runs
        .take(MOST_CANDIDATES)
        .find(|run| run.as_ptr_range().contains(&std::ptr::from_ref(old.assertion)))
        .into_iter()
        .flatten();
    run.any(|it| !std::ptr::eq(it, old.assertion) && it.form == old.assertion.form)
        && comparison.checks.iter().take(MOST_CANDIDATES * 4).any(|it| it.claim == old.claim)
}

/// Whether a test that now catches any error goes on to say which one it must be.
fn examines_the_error(comparison: &Comparison<'_>) -> bool {
    comparison.gained.iter().take(MOST_CANDIDATES).any(|it| {
        matches!(
            it.claim.demand,
            Demand::Equal { .. } | Demand::Contains | Demand::Type | Demand::Unknown
        ) && it.claim.subject.first().is_some_and(|name| {
            it.assertion.setting.is_in_handler || name.starts_with(['e', 'E']) || name == "thrown"
        })
    })
}
