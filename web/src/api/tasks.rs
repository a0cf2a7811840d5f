//! Tasks and their tokens.

use std::time::Duration;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use holdbay_gateway::model::{Task, TaskId};
use holdbay_gateway::{DEFAULT_TTL, Error, NewTask, Token};
use holdbay_reviewer::text::safe_line;

use super::{access, optional, v1};
use crate::App;
use crate::auth::Decider;
use crate::error::ApiResult;
use crate::extract::{Body, ReachedUrl, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/tasks", get(list).post(create))
        .route("/tasks/{id}", get(show))
        .route("/tasks/{id}/answer", post(answer))
        .route("/tasks/{id}/end-run", post(end_run))
        .route("/tasks/{id}/resume", post(resume))
        .route("/tasks/{id}/renew", post(renew))
        .route("/tasks/{id}/revoke", post(revoke))
}

async fn list(State(app): State<App>) -> ApiResult<v1::Tasks> {
    let tasks = app.gateway.tasks().await?;
    Ok(Json(v1::Tasks { tasks: tasks.into_iter().map(Into::into).collect() }))
}

async fn create(
    State(app): State<App>,
    Decider(person): Decider,
    ReachedUrl(base): ReachedUrl,
    Body(request): Body<v1::NewTask>,
) -> ApiResult<v1::CreatedTask> {
    let new = NewTask {
        repo: request.repo.parse()?,
        name: request.name.parse()?,
        base: optional(request.base.as_deref())?,
        description: request.description.unwrap_or_default(),
        access: access::wanted(&request.allow, &request.grants, request.issue)?,
        ttl: ttl(request.ttl.as_deref())?,
    };
    let (task, token) = app.gateway.new_task(&person, new).await?;
    Ok(Json(with_token(task, &token, &base)))
}

async fn show(State(app): State<App>, Segment(id): Segment<i64>) -> ApiResult<v1::TaskDetail> {
    Ok(Json(app.gateway.task_with_changes(TaskId(id)).await?.into()))
}

async fn end_run(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::EndRun>,
) -> ApiResult<v1::TaskDetail> {
    app.gateway.end_run(&person, TaskId(id), &request.token.as_str().into()).await?;
    Ok(Json(app.gateway.task_with_changes(TaskId(id)).await?.into()))
}

async fn resume(
    State(app): State<App>,
    Decider(person): Decider,
    ReachedUrl(base): ReachedUrl,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::RenewTask>,
) -> ApiResult<v1::CreatedTask> {
    let ttl = ttl(request.ttl.as_deref())?;
    let (task, token) = app.gateway.resume_task(&person, TaskId(id), ttl).await?;
    Ok(Json(with_token(task, &token, &base)))
}

fn with_token(task: Task, token: &Token, base: &str) -> v1::CreatedTask {
    let token = token.expose().to_owned();
    let base = base.replacen("://", &format!("://agent:{token}@"), 1);
    let clone_url = format!("{base}/git/{}.git", task.repo);
    v1::CreatedTask { prompt: holdbay_gateway::prompt(&task), task: task.into(), token, clone_url }
}

async fn answer(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::AnswerTask>,
) -> ApiResult<v1::Task> {
    Ok(Json(app.gateway.answer_task(&person, TaskId(id), &request.message).await?.into()))
}

async fn renew(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::RenewTask>,
) -> ApiResult<v1::Task> {
    let ttl = ttl(request.ttl.as_deref())?;
    Ok(Json(app.gateway.renew_task(&person, TaskId(id), ttl).await?.into()))
}

async fn revoke(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
) -> ApiResult<v1::Task> {
    Ok(Json(app.gateway.revoke_task(&person, TaskId(id)).await?.into()))
}

fn ttl(text: Option<&str>) -> Result<Duration, Error> {
    let Some(text) = text else { return Ok(DEFAULT_TTL) };
    humantime::parse_duration(text).map_err(|_| {
        Error::invalid(format!("\"{}\" is not a length of time", safe_line(text)))
            .with_hint("Give a number and a unit, like 30m, 8h or 7d.")
    })
}
