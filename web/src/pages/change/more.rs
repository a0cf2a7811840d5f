//! The parts of a diff that its page fetches later: files, context and images.

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use holdbay_gateway::Error;
use holdbay_gateway::diff::{Extent, Version, View};
use holdbay_gateway::model::{Change, ChangeId};
use serde::Deserialize;

use super::FindingCard;
use super::files::{FileSection, Setting};
use super::lines::{Endings, Rows};
use super::links::Links;
use crate::App;
use crate::auth::Reader;
use crate::extract::{Options, Segment};
use crate::pages::{Checked, Page, PageError, render};
use crate::scope::ScopeQuery;

const MOST_FILES: usize = 100;

pub(in crate::pages) fn routes() -> Router<App> {
    Router::new()
        .route("/changes/{id}/files", get(files))
        .route("/changes/{id}/files/{index}/lines", get(lines))
        .route("/changes/{id}/files/{index}/images/{version}", get(image))
}

#[derive(Deserialize)]
struct WantedFiles {
    /// With commas between them.
    indexes: String,
    #[serde(default)]
    whole: bool,
}

#[derive(Template)]
#[template(source = "{% for section in sections %}{{ section }}{% endfor %}", ext = "html")]
struct Sections<'a> {
    sections: Vec<FileSection<'a>>,
}

async fn files(
    State(app): State<App>,
    reader: Checked<Reader>,
    id: Checked<Segment<i64>>,
    scope: Checked<Options<ScopeQuery>>,
    wanted: Checked<Options<WantedFiles>>,
) -> Page {
    let (Reader(viewer), Segment(id), Options(scope), Options(wanted)) =
        (reader?, id?, scope?, wanted?);
    let indexes: Option<Vec<usize>> = wanted.indexes.split(',').map(|it| it.parse().ok()).collect();
    let indexes = indexes.filter(|indexes| indexes.len() <= MOST_FILES).ok_or_else(|| {
        Error::invalid(format!("`indexes` must be up to {MOST_FILES} numbers, with commas between"))
    })?;
    let extent = if wanted.whole { Extent::Whole } else { Extent::Usual };
    let (change, view) = shown(&app, id, &scope).await?;
    let files = app.gateway.diff_of_files(&change, view, indexes, extent).await?;
    let role = viewer.role();
    let cards = FindingCard::all(&change, role, &Links::new(&change, Some(view), &files));
    let setting = Setting { change: ChangeId(id), view, cards: &cards, role };
    render(&Sections { sections: FileSection::all(&files, setting) })
}

/// By their numbers in the new version.
#[derive(Deserialize)]
struct WantedLines {
    first: u32,
    last: u32,
}

#[derive(Template)]
#[template(source = "<table>{{ rows }}</table>", ext = "html")]
struct Context<'a> {
    rows: Rows<'a>,
}

async fn lines(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<(i64, usize)>>,
    scope: Checked<Options<ScopeQuery>>,
    wanted: Checked<Options<WantedLines>>,
) -> Page {
    let (Reader(viewer), Segment((id, index)), Options(scope)) = (reader?, place?, scope?);
    let Options(WantedLines { first, last }) = wanted?;
    let (change, view) = shown(&app, id, &scope).await?;
    let lines = app.gateway.context(&change, view, index, first..=last).await?;
    render(&Context { rows: Rows::new(&lines, Endings::Missing, &[], viewer.role()) })
}

#[derive(Deserialize)]
#[serde(remote = "Version", rename_all = "lowercase")]
enum VersionName {
    Old,
    New,
}

#[derive(Deserialize)]
struct ImagePlace {
    id: i64,
    index: usize,
    #[serde(with = "VersionName")]
    version: Version,
}

async fn image(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<ImagePlace>>,
    scope: Checked<Options<ScopeQuery>>,
) -> Result<impl IntoResponse, PageError> {
    let (_, Segment(place), Options(scope)) = (reader?, place?, scope?);
    let (change, view) = shown(&app, place.id, &scope).await?;
    let image = app.gateway.image(&change, view, place.index, place.version).await?;
    // Pages may run this origin's scripts. An agent's bytes get no such leave.
    let policy = (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox");
    Ok(([(header::CONTENT_TYPE, image.media_type), policy], image.bytes))
}

async fn shown(app: &App, id: i64, scope: &ScopeQuery) -> Result<(Change, View), Error> {
    let change = app.gateway.change(ChangeId(id)).await?;
    let view = scope.view(&app.gateway, &change).await?;
    Ok((change, view))
}
