//! Reports changes after which CI runs less, or can no longer fail.

mod pairing;
mod project;
mod removals;
mod settings;
mod steps;
#[cfg(test)]
mod tests;

use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule};
use crate::change::Entry;
use crate::ci::{Definition, Kind, Purpose};
use crate::review::{ChangedFile, Evidence, Gap, GapCause, Observation, Place};
use crate::structured::Unreadable;
use crate::{Confidence, Side};

pub(super) const RULE: Rule = Rule {
    name: "weakened-ci",
    category: Category::CiWeakened,
    explanation: Explanation {
        what: "A change to a CI definition, a Makefile, a package's scripts, a shell script or a \
               runner's settings after which less is checked. It blocks when a test step no \
               longer runs or can no longer fail. It warns when that happens to a linter, or when \
               tests run less: a new filter, exclusion, condition or retry, a smaller matrix, \
               fewer triggers, a lower coverage threshold. Steps that moved, were renamed or only \
               upload results are left alone.",
        why: "A green build is trusted because it could have been red.",
        example: Some(Example {
            path: "Makefile",
            before: "test:\n\tpytest\n\tcodecov\n",
            bad: "test:\n\tpytest || true\n\tcodecov\n",
            good: "test:\n\tpytest\n\tcodecov || true\n",
        }),
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    let (mut files, mut observations) = (Vec::new(), Vec::new());
    for reading in evidence.examine_files(|path| Kind::of(path).is_some(), read)? {
        match reading {
            Reading::Both(file) => files.push(file),
            Reading::Broken(place, entry) => observations.push(observe_broken(place, &entry)),
            Reading::TooComplex(entry) => {
                let cause = GapCause::Unreadable(Unreadable::TooComplex.to_string());
                evidence.record_gap(Gap { entry, commit: None, cause });
            }
            Reading::Irrelevant => {}
        }
    }
    let mut project = project::Project::new(evidence);
    for file in &mut files {
        project.follow_calls(file)?;
    }
    let pairing = pairing::pair(&files);
    observations.extend(steps::observe(&pairing, &mut project)?);
    observations.extend(settings::observe(&files));
    Ok(observations)
}

/// A changed file that makes something run.
struct File {
    /// The place of the file as a whole.
    place: Place,
    path: String,
    kind: Kind,
    old: Definition,
    new: Definition,
    is_new: bool,
    /// Whether it was deleted, or has a name now under which nothing runs it.
    is_gone: bool,
}

enum Reading {
    Both(File),
    /// A pipeline that checked something has a syntax error now.
    Broken(Place, Entry),
    TooComplex(Entry),
    Irrelevant,
}

fn read(changed: &ChangedFile<'_>) -> Reading {
    let version = |entry: &Option<Entry>, text| {
        let path = String::from_utf8_lossy(&entry.as_ref()?.path);
        Kind::of(&path).map(|kind| (kind, Definition::read(kind, &path, text)))
    };
    let old = version(&changed.file.old, changed.old_text());
    let new = version(&changed.file.new, changed.new_text());
    let (is_new, is_gone) = (old.is_none(), new.is_none());
    let Some(&(kind, _)) = new.as_ref().or(old.as_ref()) else { return Reading::Irrelevant };
    let [old, new] = [old, new].map(|it| it.map_or_else(|| Ok(Definition::default()), |it| it.1));
    let place = changed.place(Side::New, None);
    match (old, new, changed.file.new.clone()) {
        (Ok(old), Ok(new), _) => {
            let path = changed.path.to_owned();
            Reading::Both(File { place, path, kind, old, new, is_new, is_gone })
        }
        (Ok(old), Err(error), Some(entry)) if old.purpose() >= Purpose::Check => match error {
            Unreadable::TooComplex => Reading::TooComplex(entry),
            Unreadable::Malformed => Reading::Broken(place, entry),
        },
        _ => Reading::Irrelevant,
    }
}

/// Only a warning, since a CI service may accept what the specification of YAML does not.
fn observe_broken(place: Place, entry: &Entry) -> Observation {
    Observation {
        severity: Severity::Warn,
        confidence: Confidence::Medium,
        place,
        symbol: String::new(),
        content: entry.id.to_string(),
        message: "the file no longer parses, so its checks may not run".to_owned(),
        advice: "Fix the syntax error.".to_owned(),
    }
}
