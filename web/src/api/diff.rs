//! A change's diff, the files of it that a person has viewed, and the secrets that it masks.

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use holdbay_gateway::Tick;
use holdbay_gateway::diff::{SecretPlace, WantedSecret};
use holdbay_gateway::model::ChangeId;

use super::v1::{self, Reveal, Revealed, SetViewed, Viewed};
use crate::App;
use crate::auth::Decider;
use crate::error::ApiResult;
use crate::extract::{Body, Options, Segment};
use crate::scope::ScopeQuery;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/changes/{id}/diff", get(diff))
        .route("/changes/{id}/viewed", get(viewed).post(set_viewed))
        .route("/changes/{id}/reveal", post(reveal))
}

async fn diff(
    State(app): State<App>,
    Segment(id): Segment<i64>,
    Options(scope): Options<ScopeQuery>,
) -> ApiResult<v1::Diff> {
    let change = app.gateway.change(ChangeId(id)).await?;
    let patch = app.gateway.patch(&change, scope.view(&app.gateway, &change).await?).await?;
    Ok(Json(v1::Diff {
        commit: patch.commit.to_string(),
        merge_base: patch.merge_base.to_string(),
        patch: patch.text,
    }))
}

async fn viewed(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
) -> ApiResult<Viewed> {
    let change = app.gateway.change(ChangeId(id)).await?;
    let reading = app.gateway.reading(&person, &change).await?;
    Ok(Json(Viewed { required: reading.is_required, files: reading.files }))
}

async fn set_viewed(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<SetViewed>,
) -> ApiResult<SetViewed> {
    let (base, head) = (request.merge_base.parse()?, request.commit.parse()?);
    let tick = Tick { path: request.path.clone(), base, head };
    app.gateway.set_viewed(&person, ChangeId(id), tick, request.viewed).await?;
    Ok(Json(request))
}

async fn reveal(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(id): Segment<i64>,
    Body(request): Body<Reveal>,
) -> ApiResult<Revealed> {
    let wanted = match request {
        Reveal::Reported { fingerprint } => WantedSecret::Reported(fingerprint),
        Reveal::At { commit, path, line, index } => {
            WantedSecret::At(SecretPlace { commit: commit.parse()?, path, line, index })
        }
    };
    Ok(Json(Revealed { secret: app.gateway.reveal(&person, ChangeId(id), wanted).await? }))
}
