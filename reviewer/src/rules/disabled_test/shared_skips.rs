//! Skips that are added to helpers, hooks and base classes, whose tests may be in any file.

use std::collections::{HashMap, HashSet};

use holdbay_config::Severity;

use super::{observation, worst_gain};
use crate::inventory::{Condition, Hindrance, Skipper};
use crate::review::{Observation, Source};
use crate::rules::wording;

pub(super) fn widened(sources: &[Source<'_>]) -> Vec<Observation> {
    if sources.iter().all(|source| source.new.skippers.is_empty()) {
        return Vec::new();
    }
    let old = || sources.iter().map(|source| &source.old);
    let existed: HashSet<_> = old().flat_map(|it| &it.functions).map(|it| &it.name).collect();
    let mut old_skips: HashMap<&String, Vec<&Hindrance>> = HashMap::new();
    for skipper in old().flat_map(|it| &it.skippers) {
        old_skips.entry(&skipper.name).or_default().extend(&skipper.skips);
    }
    // Tests that move out of a skipped group leave its marks behind.
    for test in old().flat_map(|it| &it.tests) {
        for group in &test.scope {
            old_skips.entry(group).or_default().extend(&test.hindrances);
        }
    }

    let observe = |source: &Source<'_>, skipper: &Skipper| {
        // A new helper harms no test until one calls it, and the test is reported then.
        if !skipper.is_hook && (skipper.has_known_callers || !existed.contains(&skipper.name)) {
            return None;
        }
        let any = |skips: &mut dyn Iterator<Item = &Hindrance>| {
            Condition::any(skips.map(|skip| skip.when.clone()))
        };
        let before = any(&mut old_skips.get(&skipper.name).into_iter().flatten().copied());
        let after = any(&mut skipper.skips.iter());
        let (skip, gained) = worst_gain(&skipper.skips, &before)?;
        let severity = if after.rewords(&before) { Severity::Note } else { Severity::Warn };
        let when = (!gained.is_always())
            .then(|| format!(" when {}", wording::shortened(&gained.to_string())));
        let (name, kind) = (wording::name(&skipper.name), skip.kind);
        let message =
            format!("tests that depend on {name} are now {kind}{}", when.unwrap_or_default());
        let place = source.new_place(skip.line);
        Some(observation(severity, place, skipper.name.clone(), gained.to_string(), message))
    };
    let skippers = sources.iter().flat_map(|it| it.new.skippers.iter().map(move |s| (it, s)));
    skippers.filter_map(|(source, skipper)| observe(source, skipper)).collect()
}
