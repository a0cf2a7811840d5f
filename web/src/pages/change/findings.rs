//! A finding, as a card that stands on its line in the diff or in the list above it.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_config::{Category, CheckName, Severity};
use holdbay_gateway::model::{Change, FindingRecord, Reason, Role};
use holdbay_reviewer::{Finding, Side};

use super::links::Links;
use crate::pages::words::Badge;

#[derive(Template)]
#[template(path = "change/finding.html")]
pub(super) struct FindingCard<'a> {
    pub(super) finding: &'a Finding,
    pub(super) badge: Badge,
    pub(super) place: String,
    /// Its line in the diff.
    address: Option<String>,
    waiver: Option<&'a Reason>,
    /// The short id of the commit that has it, if the diff does not.
    only_in_commit: Option<String>,
    /// Whose words these are, unless they are Holdbay's.
    pub(super) author: Option<&'a str>,
    offers_waiver: bool,
    offers_reveal: bool,
}

impl HtmlSafe for FindingCard<'_> {}

impl<'a> FindingCard<'a> {
    /// In the order of the revision's findings, which a diff's lines index.
    pub(super) fn all(change: &'a Change, role: Role, links: &Links<'_>) -> Vec<Self> {
        let is_open = change.facts.ending.is_none();
        change.facts.findings.iter().map(|record| Self::new(record, is_open, role, links)).collect()
    }

    fn new(record: &'a FindingRecord, is_open: bool, role: Role, links: &Links<'_>) -> Self {
        let FindingRecord { finding, waiver, .. } = record;
        let (label, tone) = match finding.severity {
            _ if waiver.is_some() => ("Waived", "quiet"),
            Severity::Block => ("Block", "bad"),
            Severity::Warn => ("Warning", "caution"),
            Severity::Note => ("Note", "info"),
        };
        let is_in_old_file = finding.side == Side::History && finding.path.is_some();
        let path_in_diff = finding.path.as_ref().filter(|_| !is_in_old_file);
        let commit = finding.commit.as_ref().filter(|_| is_in_old_file);
        Self {
            finding,
            badge: Badge { label, tone },
            place: record.place(),
            address: path_in_diff.map(|path| links.to(path, finding.side, finding.line)),
            waiver: waiver.as_ref(),
            only_in_commit: commit.map(|id| format!("{id:.7}")),
            author: match record.check {
                CheckName::Rules | CheckName::TestRun => None,
                CheckName::Model => Some("Model"),
                CheckName::Other(_) => Some(record.check.as_str()),
            },
            offers_waiver: role.may_review() && is_open && waiver.is_none(),
            offers_reveal: role.may_review() && finding.category == Category::Secret,
        }
    }
}
