//! Works out what became of each check of one test.
//!
//! Checks are paired in rounds, from the surest sign of identity to the least sure. In doubt, a
//! check is paired with one that loses nothing.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::mem::{self, discriminant};

use super::demands::{Loss, are_comparable, loss};
use super::doubles::is_echo;
use super::reading::{Check, File, Reading, Unit};
use crate::inventory::Condition;
use crate::inventory::assertion::{Claim, Demand, Form, LENGTH};
use crate::language::Script;

/// How many others each check is held against in one search, which keeps the time linear.
pub(super) const MOST_CANDIDATES: usize = 64;

/// The calls that make a test fail unless so many assertions run.
const COUNTERS: &[&str] = &["plan", "tspl", "assertions", "hasAssertions"];

pub(super) struct Comparison<'a> {
    pub(super) old: Unit<'a>,
    pub(super) new: Unit<'a>,
    pub(super) weakenings: Vec<Weakening<'a>>,
    /// All the checks after the change.
    pub(super) checks: Vec<Check<'a>>,
    /// Those of them that were not there before, word for word.
    pub(super) gained: Vec<Check<'a>>,
    /// Whether there are more checks of unknown strength, one of which may stand for many.
    pub(super) has_new_matcher: bool,
}

pub(super) struct Weakening<'a> {
    pub(super) loss: Loss,
    pub(super) old: Check<'a>,
    pub(super) new: Option<Check<'a>>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(reading: &Reading, old: Unit<'a>, new: Unit<'a>) -> Self {
        let checks = reading.new_checks(&new);
        let mut pairing =
            Pairing { old: reading.old_checks(&old), new: checks.clone(), pairs: Vec::new() };
        let unknown = |checks: &[Check<'_>]| {
            checks.iter().filter(|it| it.claim.demand == Demand::Unknown).count()
        };
        let has_new_matcher = unknown(&pairing.new) > unknown(&pairing.old);
        pairing.pair_equals();
        let gained = pairing.new.clone();
        let weakenings = pairing.take_excused();
        pairing.pair_successors();

        let mut comparison = Self { old, new, weakenings, checks, gained, has_new_matcher };
        let file = reading.file(&new);
        for (old, new) in pairing.pairs {
            // A check of something else is a fair replacement, unless it demands next to nothing.
            let is_ranked = new.claim.is_weak() || are_akin(&old.claim, &new.claim);
            let loss = loss(&old.claim, &new.claim)
                .filter(|_| is_ranked)
                .or_else(|| loss_to_a_fallback(&old, &new))
                .or_else(|| comparison.loss_of_snapshot(&old))
                .or_else(|| comparison.loss_to_a_double(file?, &old, &new))
                .or_else(|| comparison.loss_of_setting(&file?.new.script, &old, &new));
            comparison.weakenings.extend(loss.map(|loss| Weakening { loss, old, new: Some(new) }));
        }
        let removed =
            pairing.old.into_iter().map(|old| Weakening { loss: Loss::Removed, old, new: None });
        comparison.weakenings.extend(removed);
        comparison.weakenings.retain(|it| it.old.can_fail());
        comparison
    }

    /// A snapshot pins a whole output, for which no number of bare truths makes up.
    fn loss_of_snapshot(&self, old: &Check<'_>) -> Option<Loss> {
        let is_slight = |it: &Check<'_>| it.claim.is_weak() || it.claim.is_truthiness();
        let is_lost = old.claim.is_snapshot()
            && self.checks.len() <= MOST_CANDIDATES
            && self.checks.iter().all(is_slight);
        is_lost.then_some(Loss::LessExact)
    }

    fn loss_to_a_double(&self, file: &File, old: &Check<'_>, new: &Check<'_>) -> Option<Loss> {
        let was_echo = || self.old.file == self.new.file && is_echo(&file.old, self.old, old);
        (is_echo(&file.new, self.new, new) && !was_echo()).then_some(Loss::Echoed)
    }

    fn loss_of_setting(&self, script: &Script, old: &Check<'_>, new: &Check<'_>) -> Option<Loss> {
        let (before, after) = (&old.assertion.setting, &new.assertion.setting);
        if after.is_swallowed {
            return Some(Loss::Swallowed);
        }
        if matches!(old.claim.demand, Demand::Raises { .. })
            && after.is_in_handler
            && !before.is_in_handler
            && !self.demands_an_error(new)
        {
            return Some(Loss::Guarded("nothing is thrown".to_owned()));
        }
        // In a table, a condition chooses what each case expects.
        let cases = |unit: Unit<'_>| unit.test.map_or(0, |test| test.cases.len());
        if after.guards == before.guards || cases(self.new) > cases(self.old) {
            return None;
        }
        let (then, now) = (before.bypassed(), self.bypassed(script, new));
        let widened = now.beyond(&then);
        if widened.is_never() || now.rewords(&then) {
            return None;
        }
        // Another branch may make the check in its own way.
        let stand_ins = self.near(new).filter(|other| {
            other.is_edited
                && other.assertion.setting != *after
                && !other.assertion.setting.guards.is_empty()
                && !other.claim.is_weak()
                && loss(&old.claim, &other.claim).is_none()
        });
        let unchecked = Condition::all(stand_ins.map(|it| it.assertion.setting.bypassed()));
        (!widened.and(&unchecked).is_never()).then(|| Loss::Guarded(widened.to_string()))
    }

    /// Whether the test fails if the handler around a check is not reached.
    fn demands_an_error(&self, check: &Check<'_>) -> bool {
        let body = self.new.body;
        let stated = body.assertions.iter().map(|it| &it.snippet.text).take(MOST_CANDIDATES);
        let mut code = stated.chain(body.calls.iter().take(MOST_CANDIDATES));
        self.near(check).any(|it| matches!(it.claim.demand, Demand::Raises { .. }))
            || code.any(|code| COUNTERS.iter().any(|word| code.contains(word)))
    }

    /// When a check is passed by. A guard that the test also asserts only narrows a type.
    fn bypassed(&self, script: &Script, check: &Check<'_>) -> Condition {
        let mut setting = check.assertion.setting.clone();
        setting.guards.retain(|guard| {
            let is_asserted = |condition: &Claim| {
                self.near(check).any(|other| {
                    other.claim.subject == condition.subject
                        && !other.assertion.setting.guards.contains(guard)
                        && (condition.is_truthiness() || loss(condition, &other.claim).is_none())
                        && other.assertion.last_line < check.assertion.last_line
                })
            };
            !script.claims_of_guard(guard, check.assertion).iter().all(is_asserted)
        });
        setting.bypassed()
    }

    /// The checks after the change that are written around one of them.
    fn near(&self, check: &Check<'_>) -> impl Iterator<Item = &Check<'a>> {
        let line = check.assertion.last_line;
        let at = self.checks.partition_point(|other| other.assertion.last_line < line);
        self.checks.iter().skip(at.saturating_sub(MOST_CANDIDATES / 2)).take(MOST_CANDIDATES)
    }
}

/// The checks of each side that have no partner yet, and the pairs so far.
struct Pairing<'a> {
    old: Vec<Check<'a>>,
    new: Vec<Check<'a>>,
    pairs: Vec<(Check<'a>, Check<'a>)>,
}

impl<'a> Pairing<'a> {
    fn pair_equals(&mut self) {
        // Either operand of an equality may be taken for the subject.
        let operands = |claim: &Claim| {
            let mut operands = [claim.subject.clone(), claim.expected.clone()];
            operands.sort_unstable();
            operands
        };
        let is_equal = |old: &Check<'_>, new: &Check<'_>| old.claim.demand == new.claim.demand;
        self.round(
            |it| (operands(&it.claim), it.is_edited),
            |old, new| !old.is_edited && is_equal(old, new),
        );
        self.round(
            |it| operands(&it.claim),
            |old, new| is_equal(old, new) && old.assertion.setting == new.assertion.setting,
        );
        self.round(|it| operands(&it.claim), is_equal);
    }

    /// Takes out the failures that are now reached only under one more condition, as when
    /// `if bad { fail() }` becomes `if bad { if unix { fail() } }`.
    fn take_excused(&mut self) -> Vec<Weakening<'a>> {
        let mut weakenings = Vec::new();
        for old in mem::take(&mut self.old) {
            let Some((at, excuse)) = self.excuse_for(&old) else {
                self.old.push(old);
                continue;
            };
            let new = self.new.remove(at);
            weakenings.push(Weakening { loss: Loss::Guarded(excuse), old, new: Some(new) });
        }
        weakenings
    }

    /// The only failure that is left under an old one's condition, and when it is passed by.
    fn excuse_for(&self, old: &Check<'_>) -> Option<(usize, String)> {
        let Form::Required(demand) = &old.assertion.form else { return None };
        let mut inside = self.new.iter().take(MOST_CANDIDATES).enumerate().filter(|(_, new)| {
            let innermost = new.assertion.setting.guards.last();
            innermost.is_some_and(|it| it.text == demand.text && it.holds != demand.holds)
        });
        let (at, only) = inside.next().filter(|_| inside.next().is_none())?;
        let Form::Required(excuse) = &only.assertion.form else { return None };
        let condition = Condition::parse(&excuse.text);
        Some((at, if excuse.holds { condition } else { condition.not() }.to_string()))
    }

    fn pair_successors(&mut self) {
        let subject = |it: &Check<'_>| it.claim.subject.clone();
        let kind = |it: &Check<'_>| discriminant(&it.claim.demand);
        let keeps = |old: &Check<'_>, new: &Check<'_>| loss(&old.claim, &new.claim).is_none();
        let is_akin = |old: &Check<'_>, new: &Check<'_>| are_akin(&old.claim, &new.claim);
        // The exact ones choose first.
        self.old.sort_by_key(|it| it.claim.is_weak());

        self.round(|it| (subject(it), kind(it), it.claim.expected.clone()), |_, _| true);
        self.round(|it| (subject(it), kind(it)), |_, _| true);
        self.round(
            |it| (it.claim.expected.clone(), kind(it)),
            |old, _| !old.claim.expects_a_default(),
        );
        self.round(subject, keeps);
        // Checks that are added beside it do not hide that `== 3` became `>= 3`.
        self.round(
            |it| (subject(it), it.claim.expected.clone()),
            |old, _| !old.claim.expects_a_default(),
        );
        self.round(|_| (), |old, new| old.claim.expected == new.claim.subject && keeps(old, new));
        self.round(|_| (), |old, new| is_akin(old, new) && keeps(old, new));
        self.round(subject, |_, _| true);
        self.round(|_| (), is_akin);
        self.round(|_| (), |_, new| !new.claim.is_weak());
        self.round(|_| (), |_, _| true);
    }

    /// Pairs each old check with the first new one that has its key and is accepted.
    fn round<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&Check<'_>) -> K,
        accepts: impl Fn(&Check<'_>, &Check<'_>) -> bool,
    ) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut waiting: HashMap<K, VecDeque<_>> = HashMap::new();
        for (index, new) in mem::take(&mut self.new).into_iter().enumerate() {
            waiting.entry(key(&new)).or_default().push_back((index, new));
        }
        for old in mem::take(&mut self.old) {
            let partner = waiting.get_mut(&key(&old)).and_then(|queue| {
                let at = queue.iter().take(MOST_CANDIDATES).position(|(_, new)| {
                    are_comparable(&old.claim, &new.claim) && accepts(&old, new)
                })?;
                queue.remove(at)
            });
            match partner {
                Some((_, new)) => self.pairs.push((old, new)),
                None => self.old.push(old),
            }
        }
        let mut left: Vec<_> = waiting.into_values().flatten().collect();
        left.sort_by_key(|&(index, _)| index);
        self.new = left.into_iter().map(|(_, new)| new).collect();
    }
}

/// A subject that now defaults to the expected value passes when it is missing.
fn loss_to_a_fallback(old: &Check<'_>, new: &Check<'_>) -> Option<Loss> {
    const FALLBACKS: &[&str] = &[" ?? ", " || ", " or ", ".get(", ".orElse(", ".unwrap_or("];
    let is_gained = |sign: &&str| {
        new.assertion.snippet.text.contains(sign) && !old.assertion.snippet.text.contains(sign)
    };
    let defaults = |claim: &Claim| claim.subject.ends_with(&claim.expected);
    let is_lost = matches!(new.claim.demand, Demand::Equal { .. })
        && !new.claim.expects_a_default()
        && old.claim.expected == new.claim.expected
        && defaults(&new.claim)
        && !defaults(&old.claim)
        && FALLBACKS.iter().any(is_gained);
    is_lost.then_some(Loss::LessExact)
}

/// Whether two claims seem to be about one value, or one about a part of the other's.
fn are_akin(old: &Claim, new: &Claim) -> bool {
    let (before, after) = (&old.subject, &new.subject);
    let is_same_part =
        before.last() == after.last() && before.last().is_some_and(|it| it != LENGTH);
    let is_same_value = old.expected == new.expected && !old.expects_a_default();
    let is_among_options = matches!(new.demand, Demand::OneOf { .. })
        && old.expected.first().is_some_and(|atom| new.expected.contains(atom));
    before.starts_with(after)
        || after.starts_with(before)
        || is_same_part
        || is_same_value
        || is_among_options
}
