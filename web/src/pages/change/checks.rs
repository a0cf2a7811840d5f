//! A revision's checks, and what a person can do about each.

use holdbay_gateway::model::{Change, CheckRecord};
use holdbay_reviewer::CheckStatus;

use crate::pages::words::{Badge, check_badge, sentence};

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
            Self {
                record,
                badge: check_badge(status),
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
