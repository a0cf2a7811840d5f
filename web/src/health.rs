//! What a load balancer or a supervisor asks. It needs no credential, so it says little.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;

use crate::App;

const OK: &str = "ok\n";

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/healthz", get(|| async { OK })).route("/readyz", get(readiness))
}

async fn readiness(State(app): State<App>) -> Result<&'static str, (StatusCode, String)> {
    match app.gateway.readiness().await {
        Ok(()) => Ok(OK),
        Err(cause) => Err((StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {cause}\n"))),
    }
}
