//! What the task's agent had from outside.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::model::{Exposure, Injection};

use super::words::{self, Badge};

/// A longer list starts out folded.
const MOST_UNFOLDED: usize = 5;

#[derive(Template)]
#[template(path = "exposure.html")]
pub(super) struct ExposureSection<'a> {
    pub(super) exposure: &'a Exposure,
}

impl HtmlSafe for ExposureSection<'_> {}

impl ExposureSection<'_> {
    fn badge(&self) -> Badge {
        match self.exposure.injection() {
            Injection::Possible => Badge { label: "Read from outside", tone: "caution" },
            Injection::ModelOnly => Badge { label: "Only its model", tone: "quiet" },
            Injection::NothingFromOutside => Badge { label: "Nothing from outside", tone: "good" },
            Injection::Unknown => Badge { label: "Not known", tone: "quiet" },
        }
    }

    fn calls(&self) -> i64 {
        self.exposure.calls.iter().map(|call| call.times).sum()
    }

    fn denials(&self) -> i64 {
        let listed: i64 = self.exposure.denials.iter().map(|denial| denial.times).sum();
        listed + self.exposure.unlisted_denials
    }
}
