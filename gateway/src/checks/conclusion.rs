//! How one run of a check ended, and what is to be stored of it.

use holdbay_config::Severity;
use holdbay_reviewer::agent::Outcome;
use holdbay_reviewer::{CheckStatus, Finding};
use serde::Serialize;

use crate::model::LogSection;
use crate::{Error, Result};

pub(crate) struct Conclusion {
    pub(super) status: CheckStatus,
    pub(super) detail: String,
    /// `None` leaves those of the run before, so that a failure never lifts a block.
    pub(super) findings: Option<Vec<Finding>>,
    pub(super) report: Option<String>,
    pub(super) log: Vec<LogSection>,
    pub(super) of_model: Option<Box<Outcome>>,
}

impl Conclusion {
    pub(crate) fn finished(findings: Vec<Finding>, detail: impl Into<String>) -> Self {
        let is_flagged = findings.iter().any(|finding| finding.severity > Severity::Note);
        let status = if is_flagged { CheckStatus::Flagged } else { CheckStatus::Passed };
        Self { status, ..Self::failed(detail).with_findings(findings) }
    }

    pub(crate) fn failed(detail: impl Into<String>) -> Self {
        let (status, detail) = (CheckStatus::Failed, detail.into());
        Self { status, detail, findings: None, report: None, log: Vec::new(), of_model: None }
    }

    pub(crate) fn with_findings(self, findings: Vec<Finding>) -> Self {
        Self { findings: Some(findings), ..self }
    }

    /// Adds what only this kind of check knows how to read.
    pub(crate) fn with_report(self, report: &impl Serialize) -> Result<Self> {
        Ok(Self { report: Some(serde_json::to_string(report)?), ..self })
    }

    /// Passes on only the errors that another attempt might get past.
    pub(super) fn despite(outcome: Result<Self>) -> Result<Self> {
        match outcome {
            Err(error) if !error.is_ours() => Ok(Self::from(&error)),
            outcome => outcome,
        }
    }
}

impl From<&Error> for Conclusion {
    fn from(error: &Error) -> Self {
        let mut cause = error.to_string();
        if let Some(first) = cause.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let (cause, hint) = (cause.trim_end_matches('.'), error.hint().unwrap_or_default());
        Self::failed(format!("{cause}. {hint}").trim_end())
    }
}

impl From<Outcome> for Conclusion {
    fn from(mut outcome: Outcome) -> Self {
        let findings = std::mem::take(&mut outcome.findings);
        let unread = Self::failed(&outcome.check.detail).with_findings(findings);
        Self { status: outcome.check.status, of_model: Some(Box::new(outcome)), ..unread }
    }
}
