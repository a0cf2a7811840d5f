//! Examples in documentation that ran as tests and no longer do.

use holdbay_config::Severity;

use super::observation;
use crate::review::{ChangedFile, Evidence, Observation};
use crate::rules::{Outcome, wording};
use crate::{Side, paths};

pub(super) fn switched_off(evidence: &Evidence<'_>) -> Outcome {
    let is_wanted = |path: &str| matches!(paths::extension(path), "py" | "rs");
    Ok(evidence.examine_files(is_wanted, examine)?.into_iter().flatten().collect())
}

fn examine(file: &ChangedFile<'_>) -> Vec<Observation> {
    let mut observations = Vec::new();
    // Both are in order, so one pass over the old lines serves all.
    let mut removed = file.removed_lines();
    let edits = &file.diff.edits;
    for (number, line) in file.added_lines() {
        let Some(running) = without_marker(line.trim()) else { continue };
        let edit = &edits[edits.partition_point(|edit| edit.new.end < number)];
        if edit.old.len() != edit.new.len() {
            continue;
        }
        let old_number = edit.old.start + (number - edit.new.start);
        let old = removed.find(|&(at, _)| at == old_number).map(|(_, old)| old.trim());
        if old.is_some_and(|old| old.trim_end_matches("rust") == running) {
            let text = line.trim();
            let message = format!("a doctest no longer runs: {}", wording::shortened(text));
            let place = file.place(Side::New, number);
            observations.push(observation(
                Severity::Warn,
                place,
                String::new(),
                text.into(),
                message,
            ));
        }
    }
    observations
}

/// The line as it would be if the example ran, if it keeps one from running.
fn without_marker(line: &str) -> Option<&str> {
    if line.starts_with(">>>") {
        let (code, directives) = line.rsplit_once('#')?;
        return directives.contains("+SKIP").then_some(code.trim_end());
    }
    let fence_end = line.find("```").filter(|_| line.starts_with("//"))? + 3;
    let is_off = line[fence_end..].split(',').any(|it| matches!(it.trim(), "ignore" | "no_run"));
    is_off.then_some(&line[..fence_end])
}
