//! What one check's commands printed in their sandbox, for one revision.

use askama::Template;
use axum::extract::State;
use holdbay_gateway::model::{ChangeId, ChangeSummary, CheckLog};
use holdbay_gateway::{Viewer, check_name};
use holdbay_reviewer::CheckStatus;

use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::Segment;

#[derive(Template)]
#[template(path = "check_log.html")]
struct CheckLogPage<'a> {
    viewer: &'a Viewer,
    summary: &'a ChangeSummary,
    log: &'a CheckLog,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<(i64, i64, String)>>,
) -> Page {
    let (Reader(viewer), Segment((id, revision, check))) = (reader?, place?);
    let summary = &app.gateway.change(ChangeId(id)).await?.summary;
    let log = &app.gateway.check_log(ChangeId(id), revision, check_name(&check)?).await?;
    render(&CheckLogPage { viewer: &viewer, summary, log })
}
