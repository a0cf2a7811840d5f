//! A change's page: the verdict, the findings, the diff, and the buttons that decide.

mod checks;
pub(super) mod conversation;
mod evidence;
mod files;
mod findings;
mod forge;
mod lines;
mod links;
mod model;
pub(super) mod more;
mod scope;
mod tests_table;
mod tree;
mod verdict;

use askama::Template;
use axum::extract::State;
use holdbay_gateway::diff::{Commit, Diff, View};
use holdbay_gateway::model::{ChangeId, ChangeSummary, Identity, Revision, Route, TaskStatus};
use holdbay_gateway::{ChangeDetail, Columns, Error, Reading, Viewer};
use holdbay_reviewer::text::safe_lines;

use super::exposure::ExposureSection;
use super::{Checked, Page, pulse, render, words};
use crate::App;
use crate::auth::Reader;
use crate::error::HttpError;
use crate::extract::{Options, Segment};
use crate::scope::ScopeQuery;
use checks::CheckRow;
use conversation::Conversation;
use evidence::EvidenceSection;
use files::{FileSection, Setting, Size};
use findings::FindingCard;
use forge::WayForm;
use links::Links;
use model::ModelSection;
use scope::ScopeBar;
use tests_table::TestsTable;
use tree::Tree;
use verdict::{MainAction, Offers, Verdict};

#[derive(Template)]
#[template(path = "change/page.html")]
struct ChangePage<'a> {
    viewer: &'a Viewer,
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
    exposure: ExposureSection<'a>,
    conversation: Conversation<'a>,
    model: Option<ModelSection<'a>>,
    /// Each finding, and whether the diff shows it on its line.
    findings: Vec<(&'a FindingCard<'a>, bool)>,
    tests: TestsTable<'a>,
    evidence: Option<EvidenceSection<'a>>,
    commits: &'a [Commit],
    /// `None` where there is no diff.
    scope: Option<ScopeBar<'a>>,
    /// The revision that the diff shows, if it is not the newest.
    replaced: Option<i64>,
    files: &'a [FileSection<'a>],
    /// Why there is no diff, if there is none.
    missing_diff: Option<String>,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    id: Checked<Segment<i64>>,
    asked: Checked<Options<ScopeQuery>>,
) -> Page {
    let (Reader(viewer), Segment(id), Options(asked)) = (reader?, id?, asked?);
    let detail = app.gateway.change_detail(ChangeId(id)).await?;
    let (change, role) = (&detail.change, viewer.role());
    let compared = async {
        let (view, last_reviewed) =
            scope::chosen_view(&app.gateway, &viewer, &detail, &asked).await?;
        let (diff, reading) =
            tokio::join!(app.gateway.diff(change, view), app.gateway.reading(&viewer, change));
        Ok((Some((view, last_reviewed)), diff?, reading?))
    };
    // Without a diff the page is still needed, to say why and to close the change.
    let ((chosen, diff, reading), missing_diff) = match compared.await {
        Ok(compared) => (compared, None),
        Err(error) => ((None, Diff::default(), Reading::default()), Some(explain(error))),
    };
    let shown = chosen.map(|(view, _): (View, _)| view.revision.number);
    let replaced = shown.filter(|&number| number != change.summary.revision);
    let offers = Offers::on(&detail, role, shown == Some(change.summary.revision));
    let columns = chosen.map_or(Columns::of(&change.facts.revision), |(view, _)| Columns {
        old: diff.sides.old_commit,
        new: view.new_commit(),
    });
    let conversation = Conversation::load(&app.gateway, &viewer, change, columns).await?;
    let links = Links::new(change, chosen.map(|(view, _)| view), &diff.files);
    let cards = FindingCard::all(change, role, &links);
    let placed = files::placed_findings(&diff.files);
    let setting =
        chosen.map(|(view, _)| Setting { change: ChangeId(id), view, cards: &cards, role });
    let sections = setting.map(|it| FileSection::all(&diff.files, it)).unwrap_or_default();
    render(&ChangePage {
        viewer: &viewer,
        stamp: pulse::change_stamp(change, detail.agent_summary.as_ref()),
        detail: &detail,
        summary: &change.summary,
        revision: &change.facts.revision,
        description: safe_lines(detail.task.description.trim()),
        verdict: Verdict::on(&detail, role),
        way: WayForm::on(&detail),
        acts_as: match (detail.repo.acts_as(), &detail.repo.account) {
            (Identity::Bot, Some(account)) => format!("as {account}"),
            (Identity::Bot, None) => "as the bot".to_owned(),
            (Identity::Person, _) if viewer.is_owner() => {
                "as you, with your own git credentials".to_owned()
            }
            (Identity::Person, _) => "with the git credentials of the server's owner".to_owned(),
        },
        checks: CheckRow::all(change),
        exposure: ExposureSection { exposure: &detail.exposure },
        conversation,
        model: detail.model_review.as_ref().map(|it| ModelSection::new(it, &links, &reading)),
        findings: (0..).zip(&cards).map(|(index, card)| (card, placed.contains(&index))).collect(),
        tests: TestsTable { tests: &detail.tests, links: &links },
        evidence: detail.test_evidence.as_ref().map(|evidence| EvidenceSection {
            evidence,
            summary: &change.summary,
            links: &links,
            reading: &reading,
        }),
        commits: &diff.commits,
        scope: chosen.map(|(view, last_reviewed)| ScopeBar {
            detail: &detail,
            view,
            diff: &diff,
            reading: &reading,
            last_reviewed,
            role,
        }),
        replaced,
        files: &sections,
        offers,
        missing_diff,
    })
}

fn explain(error: Error) -> String {
    let problem = HttpError::from(error).problem;
    format!("{}. {}", words::sentence(&problem.message), problem.hint.unwrap_or_default())
}
