//! Reading changes and deciding on them. A decision replies with the change as it then stands.

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use holdbay_gateway::check_name;
use holdbay_gateway::model::{ChangeId, Choices, CommentId, Destination};
use holdbay_gateway::{Approval, Error, PromotionRequest};

use super::{optional, v1};
use crate::App;
use crate::auth::Decider;
use crate::error::ApiResult;
use crate::extract::{Body, Options, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/changes", get(list))
        .route("/changes/{id}", get(show))
        .route("/changes/{id}/revisions/{number}/transcript", get(transcript))
        .route("/changes/{id}/revisions/{number}/checks/{check}/log", get(check_log))
        .route("/changes/{id}/approve", post(approve))
        .route("/changes/{id}/promote", post(promote))
        .route("/changes/{id}/request-changes", post(request_changes))
        .route("/changes/{id}/forward", post(forward))
        .route("/changes/{id}/waive", post(waive))
        .route("/changes/{id}/override", post(override_check))
        .route("/changes/{id}/recheck", post(recheck))
        .route("/changes/{id}/close", post(close))
        .route("/changes/{id}/reopen", post(reopen))
}

type Reply = ApiResult<v1::ChangeDetail>;

async fn list(
    State(app): State<App>,
    Options(which): Options<v1::Which>,
) -> ApiResult<v1::Changes> {
    let changes = app.gateway.changes_with_outlooks(which.all).await?;
    let stuck_tasks = app.gateway.stuck_tasks().await?;
    Ok(Json(v1::Changes {
        changes: changes.into_iter().map(Into::into).collect(),
        stuck_tasks: stuck_tasks.into_iter().map(Into::into).collect(),
    }))
}

async fn show(State(app): State<App>, Segment(id): Segment<i64>) -> Reply {
    detail(&app, id).await
}

async fn transcript(
    State(app): State<App>,
    Segment((id, revision)): Segment<(i64, i64)>,
) -> ApiResult<v1::Transcript> {
    Ok(Json(app.gateway.transcript(ChangeId(id), revision).await?.into()))
}

async fn check_log(
    State(app): State<App>,
    Segment((id, revision, check)): Segment<(i64, i64, String)>,
) -> ApiResult<v1::CheckLog> {
    Ok(Json(app.gateway.check_log(ChangeId(id), revision, check_name(&check)?).await?.into()))
}

async fn approve(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Approve>,
) -> Reply {
    let approval = Approval {
        commit: request.commit.parse()?,
        merge_base: optional(request.merge_base.as_deref())?,
        acknowledges_ci: request.acknowledge_ci,
        choices: choices(&request.way)?,
    };
    app.gateway.approve(&person, ChangeId(id), approval).await?;
    detail(&app, id).await
}

async fn promote(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Promote>,
) -> ApiResult<v1::Promotion> {
    let request = PromotionRequest {
        commit: request.commit.parse()?,
        destination: if request.new_branch {
            Destination::NewBranch
        } else {
            Destination::OwnBranch
        },
        choices: choices(&request.way)?,
        acknowledges_ci: request.acknowledge_ci,
        title: request.title,
        description: request.description,
        is_draft: request.draft,
    };
    Ok(Json(app.gateway.promote(&person, ChangeId(id), request).await?.into()))
}

fn choices(way: &v1::Choices) -> Result<Choices, Error> {
    let route = optional(way.to.as_deref()).map_err(|_| {
        Error::invalid("a promotion cannot go there").with_hint("Name branch, fork or target.")
    })?;
    Ok(Choices { route, squash: way.squash, sign_off: way.sign_off, sign: way.sign })
}

async fn forward(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Forward>,
) -> Reply {
    let comments: Vec<CommentId> = request.comments.into_iter().map(CommentId).collect();
    app.gateway.forward_comments(&person, ChangeId(id), &comments).await?;
    detail(&app, id).await
}

async fn request_changes(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::RequestChanges>,
) -> Reply {
    app.gateway.request_changes(&person, ChangeId(id), &request.message, request.revision).await?;
    detail(&app, id).await
}

async fn waive(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Waive>,
) -> Reply {
    app.gateway.waive(&person, ChangeId(id), &request.fingerprint, &request.reason).await?;
    detail(&app, id).await
}

async fn override_check(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Override>,
) -> Reply {
    let check = check_name(&request.check)?;
    let commit = request.commit.parse()?;
    app.gateway.override_check(&person, ChangeId(id), commit, check, &request.reason).await?;
    detail(&app, id).await
}

async fn recheck(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Recheck>,
) -> Reply {
    let only = request.check.as_deref().map(check_name).transpose()?;
    app.gateway.recheck(&person, ChangeId(id), only).await?;
    detail(&app, id).await
}

async fn close(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<v1::Close>,
) -> Reply {
    app.gateway.close(&person, ChangeId(id), request.keep_pull_request).await?;
    detail(&app, id).await
}

async fn reopen(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
) -> Reply {
    app.gateway.reopen(&person, ChangeId(id)).await?;
    detail(&app, id).await
}

async fn detail(app: &App, id: i64) -> Reply {
    Ok(Json(app.gateway.change_detail(ChangeId(id)).await?.into()))
}
