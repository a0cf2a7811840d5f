//! What running the tests showed: the four runs, and the tests that stand out.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::Reading;
use holdbay_gateway::model::ChangeSummary;
use holdbay_reviewer::Side;
use holdbay_reviewer::evidence::{Evidence, Group, NamedTest, Verdict};

use super::links::Links;
use crate::pages::words;

/// A longer list starts folded.
const FEW: usize = 5;

#[derive(Template)]
#[template(path = "change/evidence.html")]
pub(super) struct EvidenceSection<'a> {
    pub(super) evidence: &'a Evidence,
    pub(super) summary: &'a ChangeSummary,
    pub(super) links: &'a Links<'a>,
    pub(super) reading: &'a Reading,
}

impl HtmlSafe for EvidenceSection<'_> {}

impl EvidenceSection<'_> {
    fn starts_open(group: &Group) -> bool {
        group.total <= FEW
    }

    fn tone(group: &Group) -> &'static str {
        match group.verdict {
            Verdict::Failing | Verdict::StillFailing => "bad",
            Verdict::Untried => "quiet",
            Verdict::Proven => "good",
            _ => "caution",
        }
    }

    fn place(test: &NamedTest) -> Option<String> {
        let line = test.line.map(|line| format!(":{line}")).unwrap_or_default();
        let side = if test.side == Side::Old { " (before)" } else { "" };
        test.path.as_ref().map(|path| format!("{path}{line}{side}"))
    }

    /// Its line in the diff, if the change touches its file.
    fn address(&self, test: &NamedTest) -> Option<String> {
        let is_changed =
            |path: &&String| self.links.shows(path) || self.reading.files.contains_key(*path);
        test.path.as_ref().filter(is_changed).map(|path| self.links.to(path, test.side, test.line))
    }
}
