//! What one row of the inbox says of a change's review.

use holdbay_gateway::{InboxEntry, Turn};
use holdbay_reviewer::CheckStatus;

use crate::pages::words::{Remark, count};

/// Only checks that ran can have found nothing.
pub(super) fn findings(entry: &InboxEntry) -> Vec<Remark> {
    let counts = [
        (entry.change.blocks, "block", "bad"),
        (entry.change.warnings, "warning", "caution"),
        (entry.notes, "note", "quiet"),
    ];
    let counts = counts.into_iter().filter(|(number, ..)| *number > 0);
    let counts: Vec<_> =
        counts.map(|(number, noun, tone)| Remark::new(count(number, noun), tone)).collect();
    if !counts.is_empty() {
        return counts;
    }
    let has = |status| entry.checks.iter().any(|check| check.status == status);
    let words = if has(CheckStatus::Running) || has(CheckStatus::Failed) {
        "Not fully checked"
    } else if has(CheckStatus::Flagged) {
        "No open findings"
    } else {
        "No findings"
    };
    vec![Remark::new(words, "quiet")]
}

/// Whether the change can go on only once its agent pushes, now or after an answer.
pub(super) fn needs_its_agent(entry: &InboxEntry) -> bool {
    Turn::of(&entry.change) == Turn::Agent || entry.change.stuck.is_some()
}

pub(super) fn checks(entry: &InboxEntry) -> Vec<Remark> {
    let remarks = entry.checks.iter().map(|check| {
        let (outcome, tone) = match check.status {
            CheckStatus::Running => ("running", "info"),
            CheckStatus::Passed => ("passed", "good"),
            CheckStatus::Flagged => ("flagged", "quiet"),
            CheckStatus::Failed => ("did not finish", "bad"),
            CheckStatus::NotConfigured => ("did not run", "quiet"),
        };
        Remark::new(format!("{} {outcome}", check.name), tone)
    });
    remarks.collect()
}
