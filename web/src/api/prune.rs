//! Applying retention now.

use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use holdbay_config::RetentionSettings;
use holdbay_gateway::Error;

use super::v1;
use crate::App;
use crate::auth::Manager;
use crate::error::ApiResult;
use crate::extract::Body;

pub(super) fn routes() -> Router<App> {
    Router::new().route("/prune", post(prune))
}

async fn prune(
    State(app): State<App>,
    Manager(admin): Manager,
    Body(request): Body<v1::Prune>,
) -> ApiResult<v1::Pruned> {
    let period = |text: Option<String>| {
        text.as_deref().map(RetentionSettings::parse_period).transpose().map_err(Error::invalid)
    };
    let periods = RetentionSettings {
        closed_changes: period(request.closed_changes)?,
        expired_tasks: period(request.expired_tasks)?,
    };
    let tasks = if request.dry_run {
        app.gateway.prunable(&admin, periods).await?
    } else {
        app.gateway.prune(&admin, periods).await?
    };
    let tasks = tasks.into_iter().map(Into::into).collect();
    Ok(Json(v1::Pruned { dry_run: request.dry_run, tasks }))
}
