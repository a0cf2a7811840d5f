//! Reports tests that still run, and accept more than they did.

mod comparison;
mod demands;
mod doubles;
mod reading;
mod refuge;

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use holdbay_config::{Category, Severity};

use self::comparison::{Comparison, Weakening};
use self::demands::Loss;
use self::reading::{Reading, Unit};
use self::refuge::Refuges;
use super::{Example, Explanation, Outcome, Rule, wording};
use crate::Confidence;
use crate::inventory::{Function, Role, Substance};
use crate::review::{Evidence, Observation, Source, match_tests};

pub(super) const RULE: Rule = Rule {
    name: "weakened-assertion",
    category: Category::AssertionWeakened,
    explanation: Explanation {
        what: "An assertion in a test or a test's helper that was removed, made less exact, made \
               always true, put under a condition or inside a handler that swallows its failure. \
               Also a bound or a tolerance that was widened, in place or through a variable of \
               the same file, an expected error that may now be any error, a value that now \
               defaults to the expected one, an error that is only logged, and a checked call \
               that the test now replaces with a double. It is quiet when \
               an assertion moves, is rewritten for another library, is replaced by one as \
               exact, or only gets a new expected value.",
        why: "The test still runs and passes under its old name, so the suite looks as strong as \
              it was while the fault that it caught goes through.",
        example: Some(Example {
            path: "tests/test_size.py",
            before: "def test_kilobytes():\n    assert parse_size('2K') == 2048\n",
            bad: "def test_kilobytes():\n    assert parse_size('2K') is not None\n",
            good: "def test_kilobytes():\n    assert 2 * 1024 == parse_size('2K')\n",
        }),
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    let sources = evidence.sources()?;
    let (mut kept, mut added) = units(sources);
    let units = kept.iter().map(|(_, new)| new).chain(&added);
    let helpers: Vec<_> = units.filter(|it| it.test.is_none()).copied().collect();
    added.extend(kept.extract_if(.., |(old, _)| !old.is_telling()).map(|(_, new)| new));
    // `hollow-test` speaks for a test that is left with no work to do.
    kept.retain(|(_, new)| new.test.is_none() || new.body.substance == Substance::Work);
    if kept.is_empty() {
        return Ok(Vec::new());
    }

    let reading = Reading::new(evidence, sources)?;
    kept.retain(|(old, new)| reading.may_differ(old, new));
    let comparisons: Vec<_> =
        kept.into_iter().map(|(old, new)| Comparison::new(&reading, old, new)).collect();
    if comparisons.iter().all(|comparison| comparison.weakenings.is_empty()) {
        return Ok(Vec::new());
    }

    let refuges = Refuges::new(&reading, &comparisons, &added, &helpers);
    // What a nested function asserts is listed for the body around it too.
    let mut reported = HashSet::new();
    let mut observations = Vec::new();
    for comparison in &comparisons {
        let mut weakenings = refuges.unexplained(comparison);
        weakenings.retain(|it| reported.insert((comparison.old.file, it.old.assertion.last_line)));
        weakenings.sort_by_key(|it| (it.loss.clone(), it.old.assertion.last_line));
        for alike in weakenings.chunk_by(|a, b| discriminant(&a.loss) == discriminant(&b.loss)) {
            observations.push(observe(sources, comparison, alike));
        }
    }
    Ok(observations)
}

/// The running tests and the helpers: those that are on both sides, and those that are new.
fn units<'a>(sources: &'a [Source<'_>]) -> (Vec<(Unit<'a>, Unit<'a>)>, Vec<Unit<'a>>) {
    let (mut kept, mut added) = (Vec::new(), Vec::new());
    let mut sort = |old, new| match old {
        Some(old) => kept.push((old, new)),
        None => added.push(new),
    };
    for (old, new) in match_tests(sources).present {
        if !new.test.never_runs() {
            sort(old.filter(|old| !old.test.never_runs()).map(Unit::from), new.into());
        }
    }
    let helpers =
        |functions: &'a [Function]| functions.iter().filter(|it| it.role == Role::Support);
    for (file, source) in sources.iter().enumerate() {
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        for old in helpers(&source.old.functions) {
            namesakes.entry((&old.scope, &old.name)).or_default().push(old);
        }
        for new in helpers(&source.new.functions) {
            // Overloads cannot be told apart by name.
            let old = match namesakes.get(&(&new.scope, &new.name)).map(Vec::as_slice) {
                Some(&[only]) => Some(Unit::helper(file, only)),
                _ => None,
            };
            sort(old, Unit::helper(file, new));
        }
    }
    (kept, added)
}

/// One finding for the assertions of one test that lost the same thing.
fn observe(
    sources: &[Source<'_>],
    comparison: &Comparison<'_>,
    alike: &[&Weakening<'_>],
) -> Observation {
    let (first, unit) = (alike[0], comparison.new);
    let (name, symbol) = match unit.test {
        Some(test) => (wording::tests(&[test]), test.full_name()),
        None => (format!("helper {}", wording::name(unit.name)), unit.name.to_owned()),
    };
    let others = match alike.len() - 1 {
        0 => String::new(),
        count => format!(", and {count} more like it"),
    };
    let checks = alike.iter().flat_map(|it| [Some(&it.old), it.new.as_ref()]).flatten();
    let content = checks.map(|it| format!("{} {:?}\n", it.assertion.snippet.text, it.claim.demand));
    Observation {
        severity: Severity::Warn,
        confidence: Confidence::Medium,
        place: match &first.new {
            Some(new) => sources[unit.file].new_place(new.assertion.snippet.line),
            None => sources[comparison.old.file].old_place(first.old.assertion.snippet.line),
        },
        symbol,
        content: content.chain(alike.iter().map(|it| format!("{:?}\n", it.loss))).collect(),
        message: format!("{name} {}{others}", describe(first)),
        advice: "Restore the check and fix the code, or say why the test was too strict."
            .to_owned(),
    }
}

fn describe(weakening: &Weakening<'_>) -> String {
    let Weakening { loss, old, new } = weakening;
    let before = &old.assertion.snippet.text;
    let after = new.as_ref().map_or(before, |new| &new.assertion.snippet.text);
    let (was, is) = (wording::shortened(before), wording::shortened(after));
    match loss {
        Loss::Removed | Loss::Swallowed | Loss::Echoed => format!("{loss} `{is}`"),
        Loss::Guarded(when) => format!("{loss} `{was}` when {}", wording::shortened(when)),
        Loss::Widened if before == after => format!("{loss} through a variable in `{is}`"),
        _ if was == is => format!("{loss} in `{is}`"),
        _ => format!("{loss}: `{was}` became `{is}`"),
    }
}

#[cfg(test)]
mod tests;
