//! The bar above the diff: what is compared, what that leaves out, and how far the person has read.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::diff::{Commit, Diff, Part, Scope, View};
use holdbay_gateway::model::Role;
use holdbay_gateway::{ChangeDetail, Gateway, Reading, Result, Viewer};

use crate::pages::words;
use crate::scope::ScopeQuery;

#[derive(Template)]
#[template(path = "change/scope.html")]
pub(super) struct ScopeBar<'a> {
    pub(super) detail: &'a ChangeDetail,
    pub(super) view: View,
    pub(super) diff: &'a Diff,
    pub(super) reading: &'a Reading,
    pub(super) last_reviewed: Option<i64>,
    pub(super) role: Role,
}

impl HtmlSafe for ScopeBar<'_> {}

impl ScopeBar<'_> {
    fn newest(&self) -> i64 {
        self.detail.change.summary.revision
    }

    fn shown(&self) -> i64 {
        self.view.revision.number
    }

    fn since(&self) -> Option<i64> {
        match self.view.part {
            Part::Since(earlier) => Some(earlier.number),
            Part::Whole | Part::Commit(_) => None,
        }
    }

    /// The commit that is shown alone, with its place among the others.
    fn commit(&self) -> Option<(usize, &Commit)> {
        self.diff.commits.iter().enumerate().find(|(_, it)| self.view.part == Part::Commit(it.id))
    }

    fn neighbour(&self, step: isize) -> Option<&Commit> {
        self.diff.commits.get(self.commit()?.0.checked_add_signed(step)?)
    }

    /// A tick is for a file's change as it now stands, which a commit or an old revision is not.
    fn takes_ticks(&self) -> bool {
        self.shown() == self.newest() && self.commit().is_none()
    }

    fn viewed_count(&self) -> usize {
        self.reading.files.values().filter(|&&is_viewed| is_viewed).count()
    }

    fn ticks_as_json(&self) -> String {
        serde_json::json!(self.reading.files).to_string()
    }
}

/// What was asked for, or else what is new since the person last reviewed.
pub(super) async fn chosen_view(
    gateway: &Gateway,
    viewer: &Viewer,
    detail: &ChangeDetail,
    asked: &ScopeQuery,
) -> Result<(View, Option<i64>)> {
    let change = &detail.change;
    let has_diff = |number: &i64| {
        detail.revisions.iter().any(|it| it.number == *number && it.merge_base.is_some())
    };
    let last_reviewed = gateway.last_reviewed(viewer, change.summary.id).await?.filter(has_diff);
    let view = match last_reviewed {
        // Once more would land than was pushed, "what is new" no longer covers what is unread.
        Some(earlier)
            if *asked == ScopeQuery::default()
                && earlier < change.summary.revision
                && change.facts.ending.is_none()
                && !detail.revisions.iter().any(|it| it.number == earlier && it.has_grown()) =>
        {
            gateway.view(change, Scope { revision: None, part: Part::Since(earlier) }).await?
        }
        _ => asked.view(gateway, change).await?,
    };
    Ok((view, last_reviewed))
}
