//! Reports the files that the other rules could not read.

use std::collections::HashSet;

use holdbay_config::{Category, Severity};

use super::{Explanation, Outcome, Rule};
use crate::change::{Mode, SIZE_LIMIT};
use crate::review::{Evidence, Gap, GapCause, Observation, Place};
use crate::{Confidence, Side};

pub(super) const RULE: Rule = Rule {
    name: "unread-file",
    category: Category::Unchecked,
    explanation: Explanation {
        what: "A file that the rules could not read: it is over 32 MiB, it is source code over \
               8 MiB or nested too deeply to analyse, it unpacks to over 32 MiB or to over \
               256 KiB and 100 times its size, or its object is damaged.",
        why: "If such a file passed in silence, padding a file would hide what is in it.",
        example: None,
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    record_oversized(evidence)?;
    let files = &evidence.change.files;
    let in_head: HashSet<_> = files.iter().filter_map(|file| file.new.as_ref()).collect();
    let mut reported = HashSet::new();
    let coverage = evidence.coverage();
    let gaps = coverage.gaps.iter().filter(|gap| reported.insert(&gap.entry));
    let observe = |Gap { entry, commit, cause }: &Gap| Observation {
        severity: Severity::Block,
        confidence: Confidence::High,
        place: Place {
            path: Some(entry.path.clone()),
            line: None,
            side: match commit {
                _ if in_head.contains(entry) => Side::New,
                Some(_) => Side::History,
                None => Side::Old,
            },
            commit: *commit,
        },
        symbol: String::new(),
        content: entry.id.to_string(),
        message: format!("not checked: {cause}"),
        advice: "Keep the file out of the branch's history, or have a person read it and waive \
                 this."
            .to_owned(),
    };
    Ok(gaps.map(observe).collect())
}

/// A rule that reads text takes such a file for an empty one, and may be the only rule that ran.
fn record_oversized(evidence: &Evidence<'_>) -> Result<(), git2::Error> {
    let odb = evidence.repo.odb()?;
    let entries = evidence.change.files.iter().filter_map(|file| file.new.as_ref());
    for entry in entries.filter(|entry| entry.mode != Mode::Submodule) {
        let cause = match odb.read_header(entry.id).map(|(size, _)| size as u64) {
            Ok(size) if size <= SIZE_LIMIT => continue,
            Ok(size) => GapCause::TooLarge { size, limit: SIZE_LIMIT },
            Err(error) => error.into(),
        };
        if evidence.admits(&entry.path) {
            evidence.record_gap(Gap { entry: entry.clone(), commit: None, cause });
        }
    }
    Ok(())
}
