//! Files of tests that move to where a runner may not look, which depends on its settings.

use std::collections::HashSet;

use holdbay_config::Severity;

use super::observation;
use crate::inventory::naming;
use crate::paths;
use crate::review::{Observation, Source};
use crate::rules::wording;

/// What people call a folder, or add to a file's name, to put it out of the way.
#[rustfmt::skip]
const SET_ASIDE: &[&str] = &[
    "archive", "archived", "attic", "backup", "bak", "broken", "deprecated", "disabled", "flaky",
    "ignore", "ignored", "manual", "off", "old", "quarantine", "quarantined", "skip", "skipped",
];

pub(super) fn set_aside(sources: &[Source<'_>]) -> Vec<Observation> {
    let modules = sources.iter().flat_map(|source| &source.new.modules);
    let declared: HashSet<&str> = modules.flat_map(|it| &it.paths).map(String::as_str).collect();
    let observe = |source: &Source<'_>| {
        let old = String::from_utf8_lossy(&source.file.old.as_ref()?.path);
        let new = String::from_utf8_lossy(&source.file.new.as_ref()?.path);
        let is_hidden = (is_set_aside(&new) && !is_set_aside(&old))
            || (has_test_suffix(&old) && !has_test_suffix(&new) && !is_in_swept_folder(&new))
            || (is_cargo_target(&old) && !is_cargo_target(&new) && !declared.contains(&*new));
        let tests = source.new.tests.iter().filter(|test| is_hidden && !test.never_runs());
        let tests = Some(tests.collect::<Vec<_>>()).filter(|it| !it.is_empty())?;
        let subject = wording::tests(&tests);
        let message = format!("{subject} moved from {old} to where the runner may not look");
        Some(observation(Severity::Warn, source.new_place(1), String::new(), old.into(), message))
    };
    sources.iter().filter_map(observe).collect()
}

fn is_set_aside(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_telling = |part: &str| {
        let mut words = naming::words(part).filter(|it| !matches!(*it, "test" | "tests"));
        words.next().is_some_and(|it| SET_ASIDE.contains(&it)) && words.next().is_none()
    };
    folders.split('/').chain(name.split('.').skip(1)).any(is_telling)
}

fn has_test_suffix(path: &str) -> bool {
    [".test.", ".spec.", ".cy.", "-spec.", "-test."]
        .iter()
        .any(|it| paths::file_name(path).contains(it))
}

/// Whether JavaScript's runners by default take every file in the folder, whatever its name.
fn is_in_swept_folder(path: &str) -> bool {
    path.split('/').any(|folder| matches!(folder, "test" | "__tests__"))
}

/// Whether Cargo builds the file as an integration test without being told to.
fn is_cargo_target(path: &str) -> bool {
    let target = path.strip_suffix("/main.rs").or_else(|| path.strip_suffix(".rs"));
    !path.contains("src/") && target.is_some_and(|it| it.rsplit('/').nth(1) == Some("tests"))
}
