//! What a task may reach, and what it was seen to reach.

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use holdbay_config::AllowList;
use holdbay_gateway::Error;
use holdbay_gateway::model::{TaskAccess, TaskId};
use holdbay_reviewer::text::safe_line;
use serde_json::{Map, Value};

use super::v1;
use crate::App;
use crate::auth::Decider;
use crate::error::ApiResult;
use crate::extract::{Body, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{id}/access", get(access).post(widen))
        .route("/tasks/{id}/exposure", get(exposure).post(observe))
}

pub(super) fn wanted(
    allow: &[String],
    grants: &[String],
    issue: Option<i64>,
) -> Result<TaskAccess, Error> {
    let allow = AllowList::parse(allow).map_err(|problem| {
        Error::invalid(safe_line(&problem)).with_hint("docs/access.md describes the allow-list.")
    })?;
    Ok(TaskAccess { allow, grants: grants.iter().cloned().collect(), issue })
}

async fn access(State(app): State<App>, Segment(id): Segment<i64>) -> ApiResult<v1::Access> {
    Ok(Json(app.gateway.effective_access(TaskId(id)).await?.into()))
}

async fn widen(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(more): Body<v1::MoreAccess>,
) -> ApiResult<v1::Access> {
    let more = wanted(&more.allow, &more.grants, more.issue)?;
    app.gateway.widen_access(&person, TaskId(id), more).await?;
    access(State(app), Segment(id)).await
}

async fn exposure(State(app): State<App>, Segment(id): Segment<i64>) -> ApiResult<v1::Exposure> {
    Ok(Json(app.gateway.exposure(TaskId(id)).await?.into()))
}

async fn observe(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(seen): Body<v1::Observation>,
) -> ApiResult<Map<String, Value>> {
    app.gateway.observe(&person, TaskId(id), seen.into()).await?;
    Ok(Json(Map::new()))
}
