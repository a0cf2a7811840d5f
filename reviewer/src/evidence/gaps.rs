//! Says what the four runs could not compare, and why.

use super::Origin;
use super::trees::Sorting;
use super::trial::Trials;
use crate::text;

const NAMED_FILES: usize = 5;

/// Something that the runs leave open.
pub(super) struct Gap {
    /// `None` if it needs no finding of its own.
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

/// `only_adds_tests` is for new tests that were not expected to fail on the old code.
pub(super) fn all(trials: &Trials, sorting: &Sorting<'_>, only_adds_tests: bool) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let mut add = |cause, sentence| gaps.push(Gap { cause, sentence });
    if trials.revision.results().is_some() && trials.revision.roster().is_none() {
        add(None, "No test ran, since test files did not load.".to_owned());
    }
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
    if only_adds_tests {
        add(None, "No code changes, so the new tests are expected to pass without it.".to_owned());
    }
    gaps
}
