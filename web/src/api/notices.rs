//! Trying the receivers of notices.

use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};

use super::v1;
use crate::App;
use crate::auth::Manager;
use crate::error::{ApiResult, HttpError};
use crate::extract::Body;

pub(super) fn routes() -> Router<App> {
    Router::new().route("/notices/test", post(test))
}

async fn test(
    State(app): State<App>,
    Manager(admin): Manager,
    Body(request): Body<v1::TestNotice>,
) -> ApiResult<v1::Deliveries> {
    let outcomes = app.gateway.test_notices(&admin, request.receiver.as_deref()).await?;
    let deliveries = outcomes.into_iter().map(|(receiver, outcome)| v1::Delivery {
        receiver,
        error: outcome.err().map(|error| HttpError::from(error).problem),
    });
    Ok(Json(v1::Deliveries { deliveries: deliveries.collect() }))
}
