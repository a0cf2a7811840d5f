//! The table of what the change does to tests.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_reviewer::{Fate, Side, TestChange};

use super::links::Links;
use crate::pages::words::Badge;

/// A longer table starts folded, unless it has something worrying.
const FEW: usize = 8;
/// The worrying ones come first, so they are the last to be left out.
const MOST: usize = 300;

#[derive(Template)]
#[template(path = "change/tests.html")]
pub(super) struct TestsTable<'a> {
    pub(super) tests: &'a [TestChange],
    pub(super) links: &'a Links<'a>,
}

impl HtmlSafe for TestsTable<'_> {}

impl TestsTable<'_> {
    fn starts_open(&self) -> bool {
        self.tests.len() <= FEW || self.tests.iter().any(|test| test.fate < Fate::Edited)
    }

    fn tally(&self) -> String {
        let groups = self.tests.chunk_by(|a, b| a.fate == b.fate);
        let counts: Vec<String> = groups.map(|it| format!("{} {}", it.len(), it[0].fate)).collect();
        counts.join(", ")
    }

    fn address(&self, test: &TestChange) -> String {
        let side = if test.fate == Fate::Removed { Side::Old } else { Side::New };
        self.links.to(&test.path, side, Some(test.line))
    }

    fn badge(test: &TestChange) -> Badge {
        let (label, tone) = match test.fate {
            Fate::Disabled => ("Disabled", "bad"),
            Fate::Removed => ("Removed", "caution"),
            Fate::Weakened => ("Weakened", "caution"),
            Fate::Hollow => ("Hollow", "caution"),
            Fate::Edited => ("Edited", "info"),
            Fate::Added => ("Added", "good"),
        };
        Badge { label, tone }
    }
}
