//! What the model says of a change, set apart from what Holdbay says.

use holdbay_gateway::Reading;
use holdbay_gateway::model::ModelReview;
use holdbay_reviewer::Side;
use holdbay_reviewer::agent::Pointer;

use super::links::Links;
use crate::pages::words::tokens;

pub(super) struct ModelSection<'a> {
    pub(super) review: &'a ModelReview,
    pub(super) spending: String,
    pub(super) pointers: Vec<PointerRow<'a>>,
}

pub(super) struct PointerRow<'a> {
    pub(super) place: String,
    /// Its line in the diff, if the change touches that file.
    pub(super) address: Option<String>,
    pub(super) reason: &'a str,
}

impl<'a> ModelSection<'a> {
    pub(super) fn new(review: &'a ModelReview, links: &Links<'_>, reading: &Reading) -> Self {
        let row = |Pointer { path, line, side, reason }: &'a Pointer| PointerRow {
            place: format!("{path}:{line}{}", if *side == Side::Old { " (before)" } else { "" }),
            address: (links.shows(path) || reading.files.contains_key(path))
                .then(|| links.to(path, *side, Some(*line))),
            reason,
        };
        let cost = review.cost.map(|cost| format!(", costing {cost:.4}")).unwrap_or_default();
        Self {
            review,
            spending: format!("{}{cost}", tokens(review.usage)),
            pointers: review.look_first.iter().map(row).collect(),
        }
    }

    /// An answer from the cache costs no tokens either, but has words.
    pub(super) fn is_silent(&self) -> bool {
        self.review.usage.total() == 0 && self.review.summary.is_empty() && self.pointers.is_empty()
    }
}
