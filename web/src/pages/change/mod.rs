//! A change's page: the verdict, the findings, the diff, and the buttons that decide.

mod checks;
mod files;
mod findings;
mod forge;
mod model;
mod verdict;

use askama::Template;
use axum::extract::State;
use holdbay_gateway::diff::{Commit, Diff};
use holdbay_gateway::model::{ChangeId, ChangeSummary, Identity, Revision, Route};
use holdbay_gateway::{ChangeDetail, Error, ErrorKind};
use holdbay_reviewer::text::safe_lines;
use serde::Deserialize;

use super::{Checked, Page, pulse, render, words};
use crate::App;
use crate::auth::Reader;
use crate::error::HttpError;
use crate::extract::{Options, Segment};
use checks::CheckRow;
use files::FileSection;
use findings::FindingCard;
use forge::WayForm;
use model::ModelSection;
use verdict::{MainAction, Offers, Verdict};

#[derive(Template)]
#[template(path = "change/page.html")]
struct ChangePage<'a> {
    viewer: &'a str,
    stamp: String,
    detail: &'a ChangeDetail,
    summary: &'a ChangeSummary,
    revision: &'a Revision,
    description: String,
    verdict: Verdict<'a>,
    offers: Offers,
    way: WayForm,
    acts_as: String,
    checks: Vec<CheckRow<'a>>,
    model: Option<ModelSection<'a>>,
    /// Each finding, and whether the diff shows it on its line.
    findings: Vec<(&'a FindingCard<'a>, bool)>,
    commits: &'a [Commit],
    files: Vec<FileSection<'a>>,
    unloaded_files: usize,
    /// Why there is no diff, if there is none.
    missing_diff: Option<String>,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    id: Checked<Segment<i64>>,
) -> Page {
    let (Reader(viewer), Segment(id)) = (reader?, id?);
    let detail = app.gateway.change_detail(ChangeId(id)).await?;
    let change = &detail.change;
    // Without a diff the page is still needed, to say why and to close the change.
    let (diff, missing_diff) = match app.gateway.diff(change).await {
        Ok(diff) => (diff, None),
        Err(error) => (Diff::default(), Some(explain(error))),
    };
    let offers = Offers::on(&detail, missing_diff.is_none());
    let cards = FindingCard::all(change);
    let placed = files::placed_findings(&diff.files);
    let section = |(index, file)| FileSection::new(index, file, &cards);
    render(&ChangePage {
        viewer: viewer.name(),
        stamp: pulse::change_stamp(change),
        detail: &detail,
        summary: &change.summary,
        revision: &change.facts.revision,
        description: safe_lines(detail.task.description.trim()),
        verdict: Verdict::on(&detail),
        way: WayForm::on(&detail),
        acts_as: match (detail.repo.acts_as(), &detail.repo.account) {
            (Identity::Bot, Some(account)) => format!("as {account}"),
            (Identity::Bot, None) => "as the bot".to_owned(),
            (Identity::Person, _) => "as you, with your own git credentials".to_owned(),
        },
        checks: CheckRow::all(change),
        model: detail.model_review.as_ref().map(|review| ModelSection::new(review, &diff.files)),
        findings: (0..).zip(&cards).map(|(index, card)| (card, placed.contains(&index))).collect(),
        commits: &diff.commits,
        files: diff.files.iter().enumerate().map(section).collect(),
        unloaded_files: diff.files.iter().filter(|file| file.body.is_none()).count(),
        offers,
        missing_diff,
    })
}

/// The diff that the asking page shows.
#[derive(Deserialize)]
pub(super) struct Shown {
    commit: String,
    merge_base: String,
}

/// One file's section, for a page that left it out.
pub(super) async fn file(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<(i64, usize)>>,
    shown: Checked<Options<Shown>>,
) -> Page {
    let (_, Segment((id, index)), Options(shown)) = (reader?, place?, shown?);
    let change = app.gateway.change_detail(ChangeId(id)).await?.change;
    let revision = &change.facts.revision;
    // One page must never mix the files of two diffs.
    if revision.commit_id != shown.commit.parse()?
        || revision.merge_base != Some(shown.merge_base.parse()?)
    {
        let outdated = "the diff has changed since this page was loaded; load it again";
        return Err(Error::new(ErrorKind::Refused, outdated).into());
    }
    let file = app.gateway.diff_of_file(&change, index).await?;
    render(&FileSection::new(index, &file, &FindingCard::all(&change)))
}

fn explain(error: Error) -> String {
    let problem = HttpError::from(error).problem;
    format!("{}. {}", words::sentence(&problem.message), problem.hint.unwrap_or_default())
}
