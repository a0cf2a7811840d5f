//! Says whether one claim accepts more than another.

use crate::inventory::assertion::{Claim, Demand, LENGTH, Quantity};

/// What an assertion lost. Each displays as the words that follow the test's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Loss {
    #[strum(to_string = "no longer checks")]
    Removed,
    #[strum(to_string = "has a check that can no longer fail")]
    AlwaysTrue,
    #[strum(to_string = "checks less exactly")]
    LessExact,
    #[strum(to_string = "has a wider bound or tolerance")]
    Widened,
    #[strum(to_string = "accepts more errors")]
    AnyError,
    /// With the condition under which it is now passed by.
    #[strum(to_string = "now passes over")]
    Guarded(String),
    #[strum(to_string = "now swallows a failure of")]
    Swallowed,
    #[strum(to_string = "now gets the answer from its own double in")]
    Echoed,
}

/// What is lost if `new` takes the place of `old`.
pub(super) fn loss(old: &Claim, new: &Claim) -> Option<Loss> {
    use Demand::{Bound, Contains, Equal, Near, Nothing, OneOf, Raises};
    match (&old.demand, &new.demand) {
        (Nothing, _) => None,
        (_, Nothing) => Some(Loss::AlwaysTrue),
        (Bound { .. }, Bound { .. }) => is_wider(&old.demand, &new.demand).then_some(Loss::Widened),
        (Near { tolerance: Some(before) }, Near { tolerance: Some(after) }) => {
            (after.excess_over(before)? > 0.0).then_some(Loss::Widened)
        }
        (Raises { kinds: before }, Raises { kinds: after }) => {
            let has_more_kinds = !before.is_empty()
                && (after.is_empty() || (after.len() > before.len() && includes(after, before)));
            let says_less =
                (new.expected.is_empty() && !old.expected.is_empty()) || has_looser_text(old, new);
            // A kind may be traded for a message, and a message for a kind.
            let is_traded = (old.expected.is_empty() && !new.expected.is_empty())
                || (before.is_empty() && !after.is_empty());
            ((has_more_kinds || says_less) && !is_traded).then_some(Loss::AnyError)
        }
        (Equal { .. } | Contains | Demand::Type, Raises { .. }) => {
            (new.is_weak() && old.expected != ["null"]).then_some(Loss::AnyError)
        }
        (OneOf { options: before }, OneOf { options: after }) => {
            (after > before).then_some(Loss::LessExact)
        }
        _ => is_less_exact(old, new).then_some(Loss::LessExact),
    }
}

fn is_less_exact(old: &Claim, new: &Claim) -> bool {
    use Demand::{Bound, Contains, Equal, Holds, Near, OneOf, Present, Succeeds, Type, Unknown};
    let only_counts = new.subject.split_last().is_some_and(|(last, rest)| {
        last == LENGTH && rest == old.subject && !old.expected.is_empty() && new.expected != ["0"]
    });
    let has_fewer_parts = old.subject == new.subject
        && new.expected.len() + 1 < old.expected.len()
        && includes(&old.expected, &new.expected);
    match (&old.demand, &new.demand) {
        // The old demand has become one alternative among others.
        (Present | Holds | Succeeds | Type | Unknown | Bound { .. }, OneOf { .. }) => {
            includes(&new.expected, &old.expected)
        }
        (Equal { .. }, Equal { .. }) if only_counts => true,
        (Holds | Equal { .. }, Holds | Equal { .. }) if asks_it_of_fewer(old, new) => true,
        (Equal { .. }, Type) if old.expected != ["null"] && old.subject == new.subject => true,
        (Equal { wildcards: before }, Equal { wildcards: after }) => {
            (after > before && !includes(&new.expected, &old.expected))
                || (*after > 0 && has_fewer_parts && after == before)
        }
        (Equal { .. }, Near { tolerance }) => *tolerance != Some(Quantity::known(0.0)),
        // From "nothing" to "something" is a new expectation, and `true` is all that is truthy.
        (Equal { .. }, Present | Holds | Contains | Type) if old.expects_a_default() => false,
        (Equal { .. }, Present) => old.expected != new.expected,
        (Equal { .. }, Contains | Bound { .. } | Type)
        | (Equal { .. } | Contains | Near { .. }, OneOf { .. })
        | (Type, Present) => true,
        (OneOf { .. }, Present | Succeeds | Type | Holds)
            if includes(&old.expected, &new.expected) && !new.expected.is_empty() =>
        {
            false
        }
        (Contains, Contains) => has_fewer_parts || has_looser_text(old, new),
        (Equal { .. } | Contains | Near { .. } | OneOf { .. } | Bound { .. }, _) => {
            new.is_weak() || (new.is_truthiness() && old.subject.starts_with(&new.subject))
        }
        // Whatever a matcher demands with its arguments, it is more than that the subject exists.
        (Unknown, _) => old.expected.len() > 1 && old.subject == new.subject && only_exists(new),
        _ => false,
    }
}

fn only_exists(claim: &Claim) -> bool {
    match &claim.expected[..] {
        [matcher] if claim.demand == Demand::Unknown => matcher.ends_with("document"),
        _ => claim.demand == Demand::Present,
    }
}

/// Whether what had to hold for all items now has to hold for one.
fn asks_it_of_fewer(old: &Claim, new: &Claim) -> bool {
    const QUANTIFIERS: &[(&str, &str)] =
        &[("all", "any"), ("every", "some"), ("All", "Any"), ("allMatch", "anyMatch")];
    let pairs = old.subject.iter().zip(&new.subject).map(|(a, b)| (a.as_str(), b.as_str()));
    let changes: Vec<_> = pairs.filter(|(a, b)| a != b).collect();
    old.expected == ["true"]
        && new.expected == ["true"]
        && matches!(changes[..], [only] if QUANTIFIERS.contains(&only))
}

fn is_wider(old: &Demand, new: &Demand) -> bool {
    let (
        Demand::Bound { is_upper, is_inclusive: was_inclusive, limit: before },
        Demand::Bound { is_inclusive, limit: after, .. },
    ) = (old, new)
    else {
        return false;
    };
    let growth = if *is_upper { after.excess_over(before) } else { before.excess_over(after) };
    growth.is_some_and(|growth| match (was_inclusive, is_inclusive) {
        (false, true) => growth >= 0.0,
        // For whole numbers, `<= 4` and `< 5` are the same.
        (true, false) => growth > 0.0 && (growth - 1.0).abs() > f64::EPSILON,
        _ => growth > 0.0,
    })
}

/// Whether the text to be found was cut to a fragment, or became a pattern with alternatives.
fn has_looser_text(old: &Claim, new: &Claim) -> bool {
    let ([before], [after]) = (&old.expected[..], &new.expected[..]) else { return false };
    let alternatives = |pattern: &str| pattern.matches('|').count();
    let is_fragment = before.split_once(after.as_str()).is_some_and(|(head, tail)| {
        !head.ends_with(char::is_alphanumeric) && !tail.starts_with(char::is_alphanumeric)
    });
    (is_fragment && after.len() * 2 <= before.len())
        || (alternatives(after) > alternatives(before)
            && after.split(['|', '(', ')']).any(|option| before.split('|').any(|it| it == option)))
}

fn includes(whole: &[String], part: &[String]) -> bool {
    part.iter().all(|atom| whole.contains(atom))
}

/// Whether the two could be versions of one claim. The two ends of a range cannot.
pub(super) fn are_comparable(old: &Claim, new: &Claim) -> bool {
    match (&old.demand, &new.demand) {
        (Demand::Bound { is_upper: a, .. }, Demand::Bound { is_upper: b, .. }) => a == b,
        // That a step does not fail says nothing about its result.
        (Demand::Succeeds, Demand::Succeeds) | (Demand::Present, _) => true,
        (_, Demand::Succeeds) => old.subject == new.subject,
        _ => true,
    }
}
