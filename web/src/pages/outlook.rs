//! A change's size and conflicts: in a few words for the inbox, and in full for its own page.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::State;
use holdbay_gateway::model::{
    ChangeId, ChangeSummary, Conflicts, Extent, MergeStatus, Outlook, Size, Trials,
};

use super::words::{Badge, Remark, count};
use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::Segment;

const MOST_RIVALS_NAMED: usize = 3;

#[derive(Template)]
#[template(path = "change/outlook.html")]
pub(super) struct Panel<'a> {
    change: &'a ChangeSummary,
    outlook: &'a Outlook,
    /// The revision that the page around it shows.
    shown: i64,
}

impl HtmlSafe for Panel<'_> {}

pub(super) fn panel<'a>(change: &'a ChangeSummary, outlook: &'a Outlook) -> Panel<'a> {
    Panel { change, outlook, shown: change.revision }
}

/// The panel alone, for a page that keeps it up to date.
pub(super) async fn fresh_panel(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<(i64, i64)>>,
) -> Page {
    let (_, Segment((id, shown))) = (reader?, place?);
    let (change, outlook) = app.gateway.change_with_outlook(ChangeId(id)).await?;
    render(&Panel { change: &change, outlook: &outlook, shown })
}

#[derive(Template)]
#[template(
    source = r#"{{ words::count(size.files, "file") }} <span class="good">+{{ size.added }}</span> <span class="bad">−{{ size.removed }}</span>"#,
    ext = "html"
)]
pub(super) struct SizeLabel<'a> {
    size: &'a Size,
}

impl HtmlSafe for SizeLabel<'_> {}

pub(super) fn size(size: &Size) -> SizeLabel<'_> {
    SizeLabel { size }
}

pub(super) fn behind(change: &ChangeSummary, outlook: &Outlook) -> String {
    match outlook.behind {
        None => String::new(),
        Some(0) => format!("Up to date with {}", change.target),
        Some(commits) => format!("{} behind {}", count(commits, "commit"), change.target),
    }
}

pub(super) fn in_brief(change: &ChangeSummary, conflicts: &Conflicts) -> Remark {
    let (target, rivals) = (conflicts.target.status(), &conflicts.changes.found);
    match (target, conflicts.changes.status()) {
        (MergeStatus::Conflict, _) | (_, MergeStatus::Conflict) => {
            let is_with_target = target == MergeStatus::Conflict;
            let first = rivals.iter().take(MOST_RIVALS_NAMED).map(|it| format!("#{}", it.change));
            let names: Vec<_> = is_with_target
                .then(|| change.target.to_string())
                .into_iter()
                .chain(first)
                .collect();
            let more = if rivals.len() > MOST_RIVALS_NAMED { " and more" } else { "" };
            let tone = if is_with_target { "bad" } else { "caution" };
            Remark::new(format!("Conflicts with {}{more}", names.join(", ")), tone)
        }
        (MergeStatus::Clean, MergeStatus::Clean) => Remark::new("No conflicts", "quiet"),
        _ if conflicts.is_pending() => Remark::new("Checking for conflicts…", "info"),
        _ => Remark::new("Conflicts not fully known", "caution"),
    }
}

fn badge<T>(trials: &Trials<T>) -> Badge {
    let (label, tone) = match trials.status() {
        MergeStatus::Conflict => ("Conflicts", "bad"),
        MergeStatus::Pending => ("Checking…", "info"),
        MergeStatus::Unknown => ("Not known", "caution"),
        MergeStatus::Clean => ("No conflict", "good"),
    };
    Badge { label, tone }
}
