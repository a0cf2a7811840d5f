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
/// What tests call an error that they have caught.
const ERROR_NAMES: &[&str] = &["e", "err", "error", "ex", "exc", "exception", "excinfo", "thrown"];
/// What code has that throws an error away.
const DISCARDS: &[&str] = &["_", "ok", "unwrap_or_default", "unwrap_or", "drop"];

pub(super) struct Refuges<'a> {
    reading: &'a Reading,
    /// The subject and the expected value of each check that the change adds, with its holders.
    arrivals: HashMap<(Atoms, Atoms), HashSet<&'a str>>,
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
        let mut arrivals: HashMap<_, HashSet<_>> = HashMap::new();
        let gained = comparisons.iter().map(|it| (it.new.name, it.gained.clone()));
        for (name, checks) in gained.chain(added.iter().map(|it| (it.name, reading.new_checks(it))))
        {
            for Check { claim, .. } in checks.into_iter().filter(Check::can_fail) {
                arrivals.entry((claim.subject, claim.expected)).or_default().insert(name);
            }
        }
        let mut refuges = Self { reading, arrivals, helpers: HashMap::new() };
        for helper in helpers.iter().filter(|it| !it.body.assertions.is_empty()) {
            let checks = reading.new_checks(helper);
            // A bare failure, as after polling, and a call to another helper may demand anything.
            let is_exact = checks.iter().any(|it| it.can_fail() && !it.claim.is_weak())
                || helper.body.assertions.iter().any(|it| it.form == Form::Silent)
                || helper.body.calls.iter().any(|name| suggests_a_check(name));
            *refuges.helpers.entry(helper.name).or_default() |= is_exact;
        }
        refuges
    }

    /// The weakenings of a test that nothing else in the change makes up for.
    pub(super) fn unexplained<'c>(&self, comparison: &'c Comparison<'a>) -> Vec<&'c Weakening<'a>> {
        let (calls, remains) = (self.new_calls(comparison), Remains::of(comparison));
        let is_explained = |it: &Weakening<'_>| {
            let is_replaced =
                it.new.as_ref().is_none_or(|new| new.claim.subject != it.old.claim.subject);
            match it.loss {
                Loss::Guarded(_) | Loss::Swallowed | Loss::Echoed => false,
                Loss::Widened => self.follows_an_input(comparison, it),
                Loss::AnyError => examines_the_error(comparison, &it.old),
                _ if !is_replaced => false,
                _ if it.old.claim.demand == Demand::Succeeds => {
                    !self.is_discarded(comparison, &it.old)
                }
                _ => {
                    self.has_moved(comparison, &it.old)
                        || calls.iter().any(|&is_exact| is_exact || it.old.claim.is_weak())
                        || remains.imply(&it.old)
                        || self.is_absorbed(comparison, it)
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
            let may_check = is_handed_the_test || suggests_a_check(name);
            self.helpers.get(name.as_str()).copied().or(may_check.then_some(true))
        };
        calls.filter_map(exactness).collect()
    }

    /// Whether a bound only changed together with the size that the test asks for.
    fn follows_an_input(&self, comparison: &Comparison<'_>, it: &Weakening<'_>) -> bool {
        let (Some(file), Some(new)) = (self.reading.file(&comparison.new), &it.new) else {
            return false;
        };
        it.old.claim.expected != new.claim.expected
            && file.old.edits_input_of(&it.old)
            && file.new.edits_input_of(new)
    }

    fn has_moved(&self, comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
        let holders = self.arrivals.get(&(old.claim.subject.clone(), old.claim.expected.clone()));
        holders.is_some_and(|names| names.iter().any(|&name| name != comparison.new.name))
    }

    /// Whether one new check stands for several old ones, as with a table or a whole object.
    fn is_absorbed(&self, comparison: &Comparison<'_>, weakening: &Weakening<'_>) -> bool {
        let Weakening { old, new: heir, .. } = weakening;
        let Some(file) = self.reading.file(&comparison.new) else { return false };
        let is_written = |atom: &&String| file.new.edited_atoms().contains(*atom);
        let (subject, expected) = (&old.claim.subject, &old.claim.expected);
        let is_still_written = || {
            (old.claim.expects_a_default() || expected.iter().all(|atom| is_written(&atom)))
                && subject.iter().filter(|it| *it != LENGTH).rev().take(2).any(|it| is_written(&it))
        };
        let is_heir = |new: &Check<'_>| heir.as_ref().is_some_and(|heir| heir.claim == new.claim);
        let mut gained = comparison.gained.iter().filter(|it| it.can_fail()).take(MOST_CANDIDATES);
        gained.any(|new| match &new.claim.demand {
            Demand::Unknown => comparison.has_new_matcher,
            Demand::Raises { .. } if old.assertion.setting.is_in_handler => !new.claim.is_weak(),
            // A check of an error's message may become a part of the demand for that error.
            Demand::Raises { .. } if !new.claim.expected.is_empty() => {
                subject.first().is_some_and(|it| names_an_error(it))
            }
            Demand::Equal { .. }
                if subject.starts_with(&new.claim.subject) && *subject != new.claim.subject =>
            {
                true
            }
            // The looser check is no excuse for itself, unless it looks for the value in a
            // larger whole.
            _ if is_heir(new) && new.claim.demand != Demand::Contains => false,
            _ => !new.claim.is_weak() && is_still_written(),
        })
    }

    /// Whether the step whose success was checked is still there, with its error thrown away
    /// or only logged.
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
            (discards(&added) > discards(&removed) && is_same_step)
                || is_only_logged(old, &removed, &added)
        })
    }
}

/// Whether an edit has Go log the error that used to fail the test.
fn is_only_logged(old: &Check<'_>, removed: &[String], added: &[String]) -> bool {
    let logs =
        |atoms: &[String]| atoms.iter().filter(|it| matches!(&***it, "Log" | "Logf")).count();
    let stops = |atom: &String| {
        matches!(&**atom, "Error" | "Errorf" | "Fatal" | "Fatalf" | "NoError" | "Skip" | "Skipf")
    };
    logs(added) > logs(removed)
        && !added.iter().any(stops)
        && old.claim.subject.iter().all(|atom| added.contains(atom))
}

fn names_an_error(name: &str) -> bool {
    ERROR_NAMES.contains(&name.split('_').next().unwrap_or(name))
}

fn suggests_a_check(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    CHECKING_WORDS.iter().any(|word| name.contains(word))
}

/// What one test has after the change that can make a check of its own needless.
struct Remains<'c> {
    comparison: &'c Comparison<'c>,
    snippets: HashSet<&'c str>,
    /// Whether it has more steps that can fail it, such as an `unwrap`.
    has_new_steps: bool,
}

impl<'c> Remains<'c> {
    fn of(comparison: &'c Comparison<'c>) -> Self {
        let steps =
            |unit: Unit<'_>| unit.body.assertions.iter().filter(|it| !it.is_telling()).count();
        Self {
            comparison,
            snippets: comparison.checks.iter().map(|it| &*it.assertion.snippet.text).collect(),
            has_new_steps: steps(comparison.new) > steps(comparison.old),
        }
    }

    /// Whether the test would still fail without a check.
    fn imply(&self, old: &Check<'_>) -> bool {
        let Comparison { new, checks, gained, .. } = self.comparison;
        let subject = &old.claim.subject[..];
        let whole = subject.strip_suffix(&[LENGTH.to_owned()]).unwrap_or(subject);
        let checks = checks.iter().take(MOST_CANDIDATES * 4).filter(|it| it.can_fail());
        let mut parts = checks.map(|it| &it.claim).filter(|it| it.subject.starts_with(whole));
        match old.claim.demand {
            _ if old.is_repeated && self.snippets.contains(&*old.assertion.snippet.text) => true,
            Demand::Raises { .. } => new.test.is_some_and(|it| it.criterion != Criterion::Body),
            Demand::Present => self.has_new_steps || parts.any(|it| !it.is_weak()),
            // Go's `ok` says that a cast went well, and goes when what follows needs no cast.
            _ if subject == ["ok"] => !gained.is_empty(),
            _ => old.claim.is_truthiness() && parts.any(|it| it.subject != subject),
        }
    }
}

/// Whether a test that now catches any error goes on to say which one it must be.
fn examines_the_error(comparison: &Comparison<'_>, old: &Check<'_>) -> bool {
    let says_more = |it: &&Check<'_>| {
        it.claim.demand == Demand::Type
            || !(it.claim.is_weak() || matches!(it.claim.demand, Demand::Raises { .. }))
    };
    comparison.gained.iter().take(MOST_CANDIDATES).filter(says_more).any(|it| {
        it.assertion.setting.is_in_handler
            || it.claim.subject.first().is_some_and(|name| names_an_error(name))
            || it.claim.expected.iter().any(|atom| old.claim.expected.contains(atom))
    })
}
