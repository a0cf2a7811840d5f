//! Puts a setting that became more lenient into words, for the rules that read settings.

use holdbay_config::Severity;

use super::wording::shortened;
use crate::ci::{Loosening, Sense};
use crate::review::{Observation, Place};
use crate::{Confidence, Side, text};

/// `file` is the place of the file as a whole.
pub(super) fn observe(loosening: &Loosening, file: &Place, severity: Severity) -> Observation {
    let side = if loosening.is_removal { Side::Old } else { Side::New };
    Observation {
        severity,
        confidence: Confidence::Medium,
        place: Place { line: Some(loosening.line), side, ..file.clone() },
        symbol: loosening.name.clone(),
        content: format!("{}\n{}", loosening.before.join(" "), loosening.after.join(" ")),
        message: describe(loosening),
        advice: "Restore the setting and fix what it catches, or say why it had to change."
            .to_owned(),
    }
}

pub(super) fn describe(loosening: &Loosening) -> String {
    let list = |values: &[String]| {
        text::list(&values.iter().map(|value| shortened(value)).collect::<Vec<_>>(), 3)
    };
    let (name, before, after) =
        (shortened(&loosening.name), list(&loosening.before), list(&loosening.after));
    match loosening.sense {
        Sense::Excludes => format!("{name} now lists {after}"),
        Sense::Selects | Sense::Varies if after.is_empty() => {
            format!("{name} no longer includes {before}")
        }
        Sense::Selects => format!("{name} now selects only {after}"),
        _ if loosening.is_removal && before.is_empty() => format!("{name} was removed"),
        _ if loosening.is_removal => format!("{name} is no longer {before}"),
        _ if after.is_empty() => format!("{name} was added"),
        _ if before.is_empty() => format!("{name} was set to {after}"),
        _ => format!("{name} went from {before} to {after}"),
    }
}
