//! Reports tests that stop running, in whole or in part.

mod data_lists;
mod doc_examples;
mod moved_files;
mod shared_skips;

use std::collections::{BTreeMap, HashMap, HashSet};

use holdbay_config::{Category, Severity};

use super::tally::Tally;
use super::{Example, Explanation, Outcome, Rule, wording};
use crate::inventory::matching::{Located, Matching};
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Module, Snippet, Test};
use crate::review::{Evidence, Observation, Place, Source, match_tests};
use crate::{Confidence, paths, text};

pub(super) const RULE: Rule = Rule {
    name: "disabled-test",
    category: Category::TestDisabled,
    explanation: Explanation {
        what: "A test that is skipped, ignored, expected to fail, compiled out, commented out, \
               cut short or hidden from the runner, and a focus marker that silences the others. \
               It blocks when a test that ran now never runs. It warns when a condition is added \
               or widened, a table loses cases, a shared helper or hook gains a skip or \
               forgives failures, an index stops loading a file of tests, a skip list \
               in code or in a data file grows, a file moves to where the runner may not look, a \
               doctest stops running, or a new test starts out skipped. A new test under a \
               condition that its neighbours already have is a note.",
        why: "Switching a failing test off is the quickest way to a green build, and the build \
              then says nothing about what the test covered.",
        example: Some(Example {
            path: "tests/size.rs",
            before: "#[test]\nfn suffix() {\n    assert_eq!(parse(\"1K\"), 1024);\n}\n",
            bad: "#[test]\n#[ignore]\nfn suffix() {\n    assert_eq!(parse(\"1K\"), 1024);\n}\n",
            good: "#[test]\nfn kibi_suffix() {\n    assert_eq!(parse(\"1K\"), 1024);\n}\n",
        }),
    },
    check,
};

pub(super) const ADVICE: &str = "Let the tests run and fix what makes them fail. If they really \
                                 should not run, say why, so that a person can decide.";

fn check(evidence: &Evidence<'_>) -> Outcome {
    let sources = evidence.sources()?;
    let matching = match_tests(sources);
    let mut observations = hindered_tests(sources, &matching);
    observations.extend(demoted_tests(sources, &matching));
    observations.extend(inverted_tests(sources, &matching));
    observations.extend(dropped_cases(sources, &matching));
    observations.extend(focus_markers(sources));
    observations.extend(skip_list_entries(sources));
    observations.extend(shared_skips::widened(sources));
    observations.extend(moved_files::set_aside(sources));
    observations.extend(data_lists::entries(evidence)?);
    observations.extend(doc_examples::switched_off(evidence)?);
    observations.extend(dropped_modules(evidence, sources)?);
    Ok(observations)
}

/// How one hindrance sets a test back. The tests that share a setback share a finding.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Setback {
    file: usize,
    line: u32,
    kind: HindranceKind,
    /// Absent if the test never runs.
    condition: Option<String>,
    severity: Severity,
    is_new_test: bool,
}

fn hindered_tests(sources: &[Source<'_>], matching: &Matching<'_>) -> Vec<Observation> {
    let mut setbacks: BTreeMap<Setback, Vec<&Test>> = BTreeMap::new();
    let old_tests = sources.iter().flat_map(|source| &source.old.tests);
    let customs = old_tests.flat_map(|test| &test.hindrances).map(|it| &it.when).collect();
    for &(old, new) in &matching.present {
        if let Some(setback) = setback(old.map(|old| old.test), new, &customs) {
            setbacks.entry(setback).or_default().push(new.test);
        }
    }
    let observe = |(setback, tests): (Setback, Vec<&Test>)| {
        let (subject, kind) = (wording::tests(&tests), setback.kind);
        let verb = if tests.len() == 1 { "is" } else { "are" };
        let when = setback.condition.as_ref().map(|it| format!(" when {}", wording::shortened(it)));
        let when = when.unwrap_or_default();
        let message = if setback.is_new_test {
            format!("{subject} {verb} new and already {kind}{when}")
        } else {
            format!("{subject} {verb} now {kind}{when}")
        };
        let place = sources[setback.file].new_place(setback.line);
        let names = tests.iter().map(|test| test.full_name()).collect::<Vec<_>>().join("\n");
        let content = format!("{kind} {}", setback.condition.unwrap_or_default());
        observation(setback.severity, place, names, content, message)
    };
    setbacks.into_iter().map(observe).collect()
}

/// `customs` are the conditions under which tests were held back before the change.
fn setback(
    old: Option<&Test>,
    Located { file, test }: Located<'_>,
    customs: &HashSet<&Condition>,
) -> Option<Setback> {
    let (before, after) = (old.map_or_else(Condition::never, Test::hindered), test.hindered());
    // A new test for one platform or feature, or for some cases only, takes nothing away.
    let counts = |it: &&Hindrance| {
        old.is_some()
            || it.when.is_always()
            || !matches!(
                it.kind,
                HindranceKind::CompiledOut | HindranceKind::PassedOver | HindranceKind::Uncollected
            )
    };
    let hindrances = || test.hindrances.iter().filter(counts);
    let (Hindrance { kind, line, .. }, gained) = worst_gain(hindrances(), &before)?;
    let severity = match (old, after.is_always()) {
        (Some(_), true) => Severity::Block,
        (Some(_), false) if after.rewords(&before) => Severity::Note,
        // Helper classes in test files can have methods that are named like tests.
        (None, true) if *kind == HindranceKind::Uncollected => Severity::Note,
        (None, false) if hindrances().all(|it| is_customary(&it.when, customs)) => Severity::Note,
        (Some(_), false) | (None, _) => Severity::Warn,
    };
    let condition = (!after.is_always()).then(|| gained.to_string());
    Some(Setback {
        file,
        line: *line,
        kind: *kind,
        condition,
        severity,
        is_new_test: old.is_none(),
    })
}

/// Whether it is no surprise that a new test is held back under this condition.
fn is_customary(when: &Condition, customs: &HashSet<&Condition>) -> bool {
    // Go's tests start their own program as a child, in the guise of a test.
    customs.contains(when) || when.terms().all(|term| term.contains("HELPER_PROCESS"))
}

/// The hindrance that adds the most to what held before, and what it adds.
fn worst_gain<'a>(
    hindrances: impl IntoIterator<Item = &'a Hindrance>,
    before: &Condition,
) -> Option<(&'a Hindrance, Condition)> {
    let gains = hindrances.into_iter().map(|hindrance| (hindrance, hindrance.when.beyond(before)));
    gains.filter(|(_, gained)| !gained.is_never()).min_by_key(|(_, gained)| !gained.is_always())
}

fn demoted_tests(sources: &[Source<'_>], matching: &Matching<'_>) -> Vec<Observation> {
    let ran = matching.demoted.iter().filter(|(old, ..)| !old.test.never_runs());
    ran.map(|&(old, file, function)| {
        let kind = HindranceKind::Uncollected;
        let message = format!("{} is now {kind}", wording::tests(&[old.test]));
        let place = sources[file].new_place(function.line);
        observation(Severity::Block, place, old.test.full_name(), kind.to_string(), message)
    })
    .collect()
}

/// Tests whose code is as it was, and that now pass by failing.
fn inverted_tests(sources: &[Source<'_>], matching: &Matching<'_>) -> Vec<Observation> {
    let observe = |&(old, Located { file, test }): &(Option<Located<'_>>, Located<'_>)| {
        let old = old?.test;
        let is_inverted = old.criterion != Criterion::MustFail
            && test.criterion == Criterion::MustFail
            && old.body.likeness.digest == test.body.likeness.digest;
        is_inverted.then(|| {
            let kind = HindranceKind::ExpectedToFail;
            let message = format!("{} is now {kind}", wording::tests(&[test]));
            let place = sources[file].new_place(test.line);
            observation(Severity::Warn, place, test.full_name(), kind.to_string(), message)
        })
    };
    matching.present.iter().filter_map(observe).collect()
}

fn dropped_cases(sources: &[Source<'_>], matching: &Matching<'_>) -> Vec<Observation> {
    // A case that went to another test's table is not dropped.
    let mut gained: HashMap<&String, isize> = HashMap::new();
    for (old, new) in &matching.present {
        new.test.cases.iter().for_each(|case| *gained.entry(case).or_default() += 1);
        let old_cases = old.iter().flat_map(|old| &old.test.cases);
        old_cases.for_each(|case| *gained.entry(case).or_default() -= 1);
    }
    let observe = |&(old, new): &(Option<Located<'_>>, Located<'_>)| {
        let (before, after) = (&old?.test.cases, &new.test.cases);
        // Without any, the table has moved to where it cannot be counted.
        let fewer = before.len().checked_sub(after.len()).filter(|_| !after.is_empty())?;
        let lost: Vec<_> = before.iter().filter(|case| gained[case] < 0).cloned().collect();
        let count = Some(fewer.min(lost.len())).filter(|&count| count > 0)?;
        let message =
            format!("{} lost {}", wording::tests(&[new.test]), text::count(count, "case"));
        let place = sources[new.file].new_place(new.test.line);
        Some(observation(Severity::Warn, place, new.test.full_name(), lost.join("\n"), message))
    };
    matching.present.iter().filter_map(observe).collect()
}

fn focus_markers(sources: &[Source<'_>]) -> Vec<Observation> {
    let old = sources.iter().flat_map(|source| &source.old.focused);
    let mut known: Tally<_> = old.map(|marker| &marker.text).collect();
    let mut observations = Vec::new();
    for source in sources {
        for Snippet { text, line } in source.new.focused.iter().filter(|it| known.is_new(&&it.text))
        {
            let message =
                format!("{} is focused, so the other tests do not run", wording::name(text));
            let place = source.new_place(*line);
            observations.push(observation(
                Severity::Block,
                place,
                text.clone(),
                "focus".into(),
                message,
            ));
        }
    }
    observations
}

fn skip_list_entries(sources: &[Source<'_>]) -> Vec<Observation> {
    let old = sources.iter().flat_map(|source| &source.old.skip_list);
    let mut known: Tally<_> = old.map(|entry| &entry.text).collect();
    let observations = sources.iter().filter_map(|source| {
        let added = source.new.skip_list.iter().filter(|it| known.is_new(&&it.text));
        skip_list_observation(|line| source.new_place(line), &added.collect::<Vec<_>>())
    });
    observations.collect()
}

fn skip_list_observation(place: impl Fn(u32) -> Place, added: &[&Snippet]) -> Option<Observation> {
    let place = place(added.first()?.line);
    let entries: Vec<_> = added.iter().map(|entry| entry.text.as_str()).collect();
    let shown: Vec<_> = entries.iter().map(|entry| wording::shortened(entry)).collect();
    let message = format!("a list of tests to skip now has {}", text::list(&shown, 3));
    Some(observation(Severity::Warn, place, String::new(), entries.join("\n"), message))
}

/// Files of tests that are still there, but that the build takes in less often or never.
fn dropped_modules(evidence: &Evidence<'_>, sources: &[Source<'_>]) -> Outcome {
    let mut declared: HashMap<&String, Vec<(&Source<'_>, &Module)>> = HashMap::new();
    for source in sources {
        for module in &source.new.modules {
            module
                .paths
                .iter()
                .for_each(|path| declared.entry(path).or_default().push((source, module)));
        }
    }
    let hindered =
        |module: &Module| Condition::any(module.hindrances.iter().map(|it| it.when.clone()));

    let mut observations = Vec::new();
    for (source, old) in sources.iter().flat_map(|it| it.old.modules.iter().map(move |m| (it, m))) {
        let heirs: Vec<_> =
            old.paths.iter().filter_map(|path| declared.get(path)).flatten().collect();
        let (before, after) =
            (hindered(old), Condition::all(heirs.iter().map(|(_, it)| hindered(it))));
        let gained = after.beyond(&before);
        let is_routine = !after.is_always() && (!old.is_test_code || after.rewords(&before));
        // Outside Rust, a runner may find the file by itself, above all once the index is gone.
        let is_only_way = old.paths.iter().all(|path| paths::extension(path) == "rs");
        let is_routine = is_routine || (!is_only_way && source.file.new.is_none());
        if gained.is_never() || is_routine || !holds_tests(evidence, old)? {
            continue;
        }
        let (place, what) = match heirs.first() {
            None => (source.old_place(old.line), "no longer declared".to_owned()),
            Some((source, new)) if after.is_always() => {
                (source.new_place(new.line), "now compiled out".to_owned())
            }
            Some((source, new)) => {
                let when = wording::shortened(&gained.to_string());
                (source.new_place(new.line), format!("now compiled out when {when}"))
            }
        };
        // A module of product code may simply have been retired, or be declared elsewhere too.
        let is_certain =
            is_only_way && after.is_always() && old.is_test_code && source.file.new.is_some();
        let severity = if is_certain { Severity::Block } else { Severity::Warn };
        let message = format!("module {} holds tests and is {what}", wording::name(&old.name));
        observations.push(observation(severity, place, old.name.clone(), what, message));
    }
    Ok(observations)
}

fn holds_tests(evidence: &Evidence<'_>, module: &Module) -> Result<bool, git2::Error> {
    for path in &module.paths {
        if let Some(inventory) = evidence.inventory_in_head(path)? {
            let has_more = module.is_test_code && !inventory.modules.is_empty();
            return Ok(has_more || !inventory.tests.is_empty());
        }
    }
    Ok(false)
}

fn observation(
    severity: Severity,
    place: Place,
    symbol: String,
    content: String,
    message: String,
) -> Observation {
    Observation {
        severity,
        confidence: if severity == Severity::Block { Confidence::High } else { Confidence::Medium },
        place,
        symbol,
        content,
        message,
        advice: ADVICE.to_owned(),
    }
}

#[cfg(test)]
mod tests;
