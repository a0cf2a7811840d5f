//! Where forges deliver their events. The signature on each delivery is its credential.

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use holdbay_gateway::{Error, ErrorKind, Receipt};

use crate::error::HttpError;
use crate::extract::Segment;
use crate::{App, bodies};

/// Only a push of thousands of commits makes a larger one, and polling finds that too.
const LARGEST_DELIVERY: u64 = 5 << 20;

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/hooks/{repo}", post(deliver))
}

async fn deliver(
    State(app): State<App>,
    Segment(repo): Segment<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str), HttpError> {
    let body = bodies::at_most(&app, body, LARGEST_DELIVERY).await?.ok_or_else(|| {
        Error::new(ErrorKind::TooLarge, "a delivery may have at most 5 MiB")
            .with_hint("Nothing is lost: polling reads the same from the forge.")
    })?;
    Ok(match app.gateway.receive_webhook(&repo, &headers, &body).await? {
        Receipt::Accepted => (StatusCode::ACCEPTED, "accepted\n"),
        Receipt::Repeated => (StatusCode::OK, "already received\n"),
    })
}
