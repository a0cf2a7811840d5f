//! The bar above the diff: what is compared, what that leaves out, and how far the person has read.

use std::collections::HashSet;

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

    /// Whether the diff has all that the person has yet to review.
    pub(super) fn has_all_unread(&self) -> bool {
        match self.view.part {
            _ if self.shown() != self.newest() => false,
            Part::Whole => true,
            Part::Since(earlier) => self.last_reviewed == Some(earlier.number),
            Part::Commit(_) => false,
        }
    }

    /// What the diff is narrowed to, for whoever is about to approve all of the change.
    pub(super) fn narrowing(&self) -> Option<String> {
        match self.view.part {
            Part::Since(earlier) if self.has_all_unread() => {
                Some(format!("what is new since revision {}", earlier.number))
            }
            Part::Since(earlier) => Some(format!(
                "what is new since revision {}, which is not the one that you last reviewed",
                earlier.number
            )),
            Part::Commit(commit) => Some(format!("commit {}", commit.short())),
            Part::Whole => None,
        }
    }

    fn unticked_elsewhere(&self) -> usize {
        let shown: HashSet<&String> = self.diff.files.iter().map(|file| &file.path).collect();
        let files = self.reading.files.iter();
        files.filter(|&(path, &is_viewed)| !is_viewed && !shown.contains(path)).count()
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
    // Once more would land than was pushed, "what is new" no longer covers what is unread.
    let is_as_read = |number: &i64| {
        let mut revisions = detail.revisions.iter();
        revisions.any(|it| it.number == *number && it.merge_base.is_some() && !it.has_grown())
    };
    let last_reviewed = gateway.last_reviewed(viewer, change.summary.id).await?.filter(is_as_read);
    let view = match last_reviewed {
        Some(earlier)
            if *asked == ScopeQuery::default()
                && earlier < change.summary.revision
                && change.facts.ending.is_none() =>
        {
            gateway.view(change, Scope { revision: None, part: Part::Since(earlier) }).await?
        }
        _ => asked.view(gateway, change).await?,
    };
    Ok((view, last_reviewed))
}
