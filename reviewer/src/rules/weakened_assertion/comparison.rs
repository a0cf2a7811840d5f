//! Works out what became of each check of one test.
//!
//! Checks are paired in rounds, from the surest sign of identity to the least sure. In doubt, a
//! check is paired with one that loses nothing.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::mem::{self, discriminant};

use super::demands::{Loss, are_comparable, loss};
use super::reading::{Check, Reading, Unit};
use crate::inventory::Condition;
use crate::inventory::assertion::{Claim, Demand, LENGTH};
use crate::language::Script;

/// How many others each check is held against in one search, which keeps the time linear.
pub(super) const MOST_CANDIDATES: usize = 64;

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
        pairing.pair_successors();

        let mut comparison =
            Self { old, new, weakenings: Vec::new(), checks, gained, has_new_matcher };
        let script = reading.file(&new).map(|file| &file.new.script);
        for (old, new) in pairing.pairs {
            let loss = (loss(&old.claim, &new.claim)
                .filter(|_| are_akin(&old.claim, &new.claim) || new.claim.is_weak()))
            .or_else(|| comparison.loss_of_setting(script?, &old, &new));
            comparison.weakenings.extend(loss.map(|loss| Weakening { loss, old, new: Some(new) }));
        }
        let removed =
            pairing.old.into_iter().map(|old| Weakening { loss: Loss::Removed, old, new: None });
        comparison.weakenings.extend(removed);
        comparison.weakenings.retain(|it| it.old.can_fail());
        comparison
    }

    fn loss_of_setting(&self, script: &Script, old: &Check<'_>, new: &Check<'_>) -> Option<Loss> {
        let (before, after) = (&old.assertion.setting, &new.assertion.setting);
        if after.is_swallowed {
            return Some(Loss::Swallowed);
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

impl Pairing<'_> {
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
