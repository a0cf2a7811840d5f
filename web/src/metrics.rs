//! `/metrics`, in the OpenMetrics text format, and the count of requests that goes into it.
//!
//! No label takes its value from a request's own words, so nobody can add a series or a text.

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use holdbay_gateway::{Durations, Error, Presence};
use holdbay_reviewer::text::safe_line;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::time::Instant;

use crate::App;
use crate::auth::Teammate;
use crate::client_address::ClientAddress;
use crate::error::HttpError;

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const USUAL_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const OTHER: &str = "other";

#[derive(Debug, Default)]
pub(crate) struct Traffic {
    requests: Family<Answered, Counter>,
    durations: Durations<[(&'static str, String); 1]>,
    connections: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    route: String,
    method: &'static str,
    status: u16,
}

impl Traffic {
    pub(crate) fn connection(&self) -> Presence {
        Presence::in_gauge(&self.connections)
    }

    fn register(&self, registry: &mut Registry) {
        let Self { requests, durations, connections } = self;
        registry.register("holdbay_http_requests", "Requests answered", requests.clone());
        registry.register(
            "holdbay_http_request_duration_seconds",
            "Time from a request's head to its reply's head",
            durations.family(),
        );
        registry.register("holdbay_http_connections", "Open connections", connections.clone());
    }
}

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/metrics", get(scrape))
}

async fn scrape(State(app): State<App>, Teammate(member): Teammate) -> Result<Response, HttpError> {
    let mut registry = app.gateway.metrics(&member).await?;
    app.traffic.register(&mut registry);
    let mut body = String::new();
    text::encode(&mut body, &registry).map_err(Error::internal)?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], body).into_response())
}

/// Counts, times and logs each request.
pub(crate) async fn observe(
    State(app): State<App>,
    ClientAddress(client): ClientAddress,
    request: Request,
    next: Next,
) -> Response {
    let (start, method, uri) = (Instant::now(), label(request.method()), request.uri().clone());
    let route = request.extensions().get().map_or(OTHER, MatchedPath::as_str).to_owned();
    let response = next.run(request).await;
    let status = response.status().as_u16();
    tracing::debug!(%method, path = safe_line(uri.path()), status, %client, "answered");
    app.traffic.durations.observe(&[("route", route.clone())], start.elapsed());
    app.traffic.requests.get_or_create(&Answered { route, method, status }).inc();
    response
}

fn label(method: &Method) -> &'static str {
    USUAL_METHODS.into_iter().find(|usual| *usual == method.as_str()).unwrap_or(OTHER)
}
