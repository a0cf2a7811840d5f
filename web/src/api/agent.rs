//! What an agent may ask with its task token.

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use holdbay_gateway::describe_changes;

use super::v1;
use crate::App;
use crate::auth::TaskHolder;
use crate::error::ApiResult;

pub(super) fn routes() -> Router<App> {
    Router::new().route("/agent/status", get(status))
}

async fn status(
    State(app): State<App>,
    TaskHolder(agent): TaskHolder,
) -> ApiResult<v1::AgentStatus> {
    let changes = app.gateway.agents_changes(&agent).await?;
    Ok(Json(v1::AgentStatus {
        task: agent.task().clone().into(),
        text: describe_changes(&changes),
        changes: changes.into_iter().map(Into::into).collect(),
    }))
}
