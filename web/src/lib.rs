//! Holdbay over HTTP: pages, `/api/v1`, and git's smart protocol. It has no rules of its own.

pub mod api;
mod auth;
mod bodies;
mod client_address;
mod error;
mod export;
mod extract;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod git;
mod grants;
mod health;
mod lfs;
mod metrics;
mod pages;
mod scope;
mod server;
mod session;
mod sign_ins;
mod webhook;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware;
use axum::response::Response;
use holdbay_gateway::Gateway;

pub use server::{Certificate, Server};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
     img-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; \
     frame-ancestors 'none'";

/// What every handler can reach.
#[derive(Clone, Debug)]
struct App {
    gateway: Gateway,
    /// Of the listener in the clear.
    address: SocketAddr,
    traffic: Arc<metrics::Traffic>,
}

fn router(app: App) -> Router {
    let routes = on_every_node()
        .nest("/api/v1", api::routes(&app))
        .nest("/git", git::routes().merge(lfs::routes()))
        .merge(api::agent::other_routes())
        .merge(webhook::routes())
        .merge(session::routes())
        .merge(pages::routes(&app));
    finish(routes, app)
}

fn workers_router(app: App) -> Router {
    finish(on_every_node(), app)
}

/// The checks that a node runs call its grants.
fn on_every_node() -> Router<App> {
    health::routes().merge(metrics::routes()).nest("/grants", grants::routes())
}

fn finish(routes: Router<App>, app: App) -> Router {
    routes
        .layer(middleware::from_fn_with_state(app.clone(), sign_ins::count))
        .layer(middleware::map_response(add_usual_headers))
        .layer(middleware::from_fn_with_state(app.clone(), metrics::observe))
        .with_state(app)
}

async fn add_usual_headers(mut response: Response) -> Response {
    let defaults = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
        (header::HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
