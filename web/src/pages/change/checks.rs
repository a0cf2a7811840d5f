//! A revision's checks. Only one that ran and found nothing is drawn as passed.

use holdbay_gateway::model::{Change, CheckRecord};
use holdbay_reviewer::CheckStatus;

use crate::pages::words::{Badge, sentence};

pub(super) struct CheckRow<'a> {
    pub(super) record: &'a CheckRecord,
    pub(super) badge: Badge,
    pub(super) detail: String,
    pub(super) offers_override: bool,
    pub(super) suggests_recheck: bool,
}

impl<'a> CheckRow<'a> {
    pub(super) fn all(change: &'a Change) -> Vec<Self> {
        let row = |record: &'a CheckRecord| {
            let status = record.check.status;
            let (label, tone) = match status {
                CheckStatus::Running => ("Running", "quiet"),
                CheckStatus::Passed => ("Passed", "good"),
                CheckStatus::Flagged => ("Flagged", "caution"),
                CheckStatus::Failed => ("Could not finish", "bad"),
                CheckStatus::NotConfigured => ("Did not run", "quiet"),
            };
            Self {
                record,
                badge: Badge { label, tone },
                // A running check's begins with the model's name, which keeps its case.
                detail: match status {
                    CheckStatus::Running => record.check.detail.clone(),
                    _ => sentence(&record.check.detail),
                },
                suggests_recheck: change.facts.ending.is_none() && status == CheckStatus::Failed,
                offers_override: change.facts.ending.is_none()
                    && record.required
                    && record.overridden.is_none()
                    && matches!(status, CheckStatus::Failed | CheckStatus::NotConfigured),
            }
        };
        change.facts.checks.iter().map(row).collect()
    }
}
