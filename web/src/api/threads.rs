//! A person's comments on a change. Drafts are shown only to their author.

use axum::extract::State;
use axum::routing::{get, patch, post};
use axum::{Json, Router};
use holdbay_gateway::model::{ChangeId, Column, Lines, PostId, ThreadId};
use holdbay_gateway::{Delivery, Error, Target, Viewer};

use super::{optional, v1};
use crate::App;
use crate::auth::{Decider, Reader};
use crate::error::ApiResult;
use crate::extract::{Body, Segment};
use crate::pages::markdown::{self, Author};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/changes/{id}/threads", get(list).post(comment))
        .route("/changes/{id}/threads/{thread}/reply", post(reply))
        .route("/changes/{id}/threads/{thread}/resolve", post(set_resolved::<true>))
        .route("/changes/{id}/threads/{thread}/reopen", post(set_resolved::<false>))
        .route("/changes/{id}/drafts/{comment}", patch(edit_draft).delete(delete_draft))
        .route("/changes/{id}/send-drafts", post(send_drafts))
        .route("/changes/{id}/send-finding", post(send_finding))
        .route("/preview", post(preview))
}

async fn list(
    State(app): State<App>,
    Reader(viewer): Reader,
    Segment(id): Segment<i64>,
) -> ApiResult<v1::Threads> {
    threads(&app, &viewer, id).await
}

async fn comment(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::NewThread>,
) -> ApiResult<v1::Thread> {
    let (target, delivery) = (target(&request)?, delivery(request.draft));
    let thread =
        app.gateway.comment(&person, ChangeId(id), target, &request.body, delivery).await?;
    Ok(Json((&thread).into()))
}

fn target(request: &v1::NewThread) -> Result<Option<Target>, Error> {
    let v1::NewThread { path, side, start_line, end_line, commit, .. } = request;
    let side = optional(side.as_deref())
        .map_err(|_| Error::invalid("a diff has no such side").with_hint("Name `old` or `new`."))?;
    let commit = optional(commit.as_deref())?;
    let lines =
        start_line.or(*end_line).map(|start| Lines { start, end: end_line.unwrap_or(start) });
    match path.clone() {
        Some(path) => Ok(Some(Target { commit, side: side.unwrap_or(Column::New), path, lines })),
        None if lines.is_none() && side.is_none() && commit.is_none() => Ok(None),
        None => Err(Error::invalid("lines, a side or a commit need a path")
            .with_hint("Add `path`, or leave them out to comment on the change as a whole.")),
    }
}

fn delivery(is_draft: bool) -> Delivery {
    if is_draft { Delivery::Draft } else { Delivery::AtOnce }
}

async fn reply(
    State(app): State<App>,
    Decider(person): Decider,
    Segment((id, thread)): Segment<(i64, i64)>,
    Body(request): Body<v1::NewReply>,
) -> ApiResult<v1::Thread> {
    let (id, thread, delivery) = (ChangeId(id), ThreadId(thread), delivery(request.draft));
    Ok(Json((&app.gateway.reply(&person, id, thread, &request.body, delivery).await?).into()))
}

async fn set_resolved<const IS_RESOLVED: bool>(
    State(app): State<App>,
    Decider(person): Decider,
    Segment((id, thread)): Segment<(i64, i64)>,
) -> ApiResult<v1::Thread> {
    let (id, thread) = (ChangeId(id), ThreadId(thread));
    Ok(Json((&app.gateway.set_resolved(&person, id, thread, IS_RESOLVED).await?).into()))
}

async fn edit_draft(
    State(app): State<App>,
    Decider(person): Decider,
    Segment((id, comment)): Segment<(i64, i64)>,
    Body(request): Body<v1::Markdown>,
) -> ApiResult<v1::Threads> {
    app.gateway.edit_draft(&person, ChangeId(id), PostId(comment), &request.body).await?;
    threads(&app, &person, id).await
}

async fn delete_draft(
    State(app): State<App>,
    Decider(person): Decider,
    Segment((id, comment)): Segment<(i64, i64)>,
) -> ApiResult<v1::Threads> {
    app.gateway.delete_draft(&person, ChangeId(id), PostId(comment)).await?;
    threads(&app, &person, id).await
}

async fn send_drafts(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
) -> ApiResult<v1::Threads> {
    app.gateway.send_drafts(&person, ChangeId(id)).await?;
    threads(&app, &person, id).await
}

async fn send_finding(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::SendFinding>,
) -> ApiResult<v1::ChangeDetail> {
    app.gateway.send_finding(&person, ChangeId(id), &request.fingerprint).await?;
    Ok(Json(app.gateway.change_detail(ChangeId(id)).await?.into()))
}

async fn preview(Body(request): Body<v1::Markdown>) -> Json<v1::Preview> {
    Json(v1::Preview { html: markdown::render(request.body.trim(), Author::Person).0 })
}

async fn threads(app: &App, viewer: &Viewer, id: i64) -> ApiResult<v1::Threads> {
    let change = app.gateway.change(ChangeId(id)).await?;
    let threads = app.gateway.threads(viewer, &change).await?;
    Ok(Json(v1::Threads { threads: threads.iter().map(Into::into).collect() }))
}
