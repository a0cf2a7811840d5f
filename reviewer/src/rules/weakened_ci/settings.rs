//! Judges the settings of pipelines, runners and coverage tools.

use std::collections::HashSet;

use holdbay_config::Severity;

use super::File;
use crate::ci::{self, Definition, Kind, Loosening, Purpose, Sense, Setting};
use crate::paths;
use crate::review::Observation;
use crate::rules::loosened_setting;

pub(super) fn observe(files: &[File]) -> Vec<Observation> {
    let settings: Vec<[Vec<Setting>; 2]> = files.iter().map(comparable).collect();
    let versions: Vec<_> = settings.iter().map(|[old, new]| [&old[..], &new[..]]).collect();
    let mut observations = Vec::new();
    for (file, loosenings) in files.iter().zip(ci::loosenings_across(&versions)) {
        for loosening in loosenings.iter().filter(|loosening| counts(file, loosening)) {
            let disarms = loosening.sense == Sense::Disarms && !file.is_new;
            let severity = if disarms { Severity::Block } else { Severity::Warn };
            observations.push(loosened_setting::observe(loosening, &file.place, severity));
        }
    }
    observations
}

/// A pipeline's settings matter for the jobs that check something both before and after.
fn comparable(file: &File) -> [Vec<Setting>; 2] {
    let jobs: HashSet<&str> = &checking_jobs(&file.old) & &checking_jobs(&file.new);
    let matters = |it: &&Setting| {
        file.kind != Kind::Pipeline
            || jobs.contains(it.job.as_str())
            || file.is_new && it.sense == Sense::Guards
    };
    [&file.old, &file.new].map(|it| it.settings.iter().filter(matters).cloned().collect())
}

/// With the empty name, for the file as a whole, if there are any.
fn checking_jobs(definition: &Definition) -> HashSet<&str> {
    let steps = definition.steps.iter();
    let checks = steps.filter(|step| step.purpose >= Purpose::Check && step.is_effective());
    checks.flat_map(|step| [&*step.owner, ""]).collect()
}

/// A new file sets its own standard, unless it singles out tests that it will not run.
fn counts(file: &File, loosening: &Loosening) -> bool {
    let names_a_test = |value: &String| {
        paths::is_test_code(value)
            && paths::is_source(value)
            && !paths::file_name(value).contains('*')
    };
    match loosening.sense {
        _ if file.is_gone => false,
        _ if !file.is_new => true,
        Sense::Disarms => true,
        Sense::Excludes => loosening.after.iter().any(names_a_test),
        Sense::Floor => loosening.has_moved,
        _ => false,
    }
}
