//! Holdbay over HTTP: pages, `/api/v1`, and git's smart protocol. It has no rules of its own.

pub mod api;
mod auth;
mod bodies;
mod error;
mod export;
mod extract;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod git;
mod grants;
mod lfs;
mod pages;
mod scope;
mod session;
mod webhook;

use std::io;
use std::net::SocketAddr;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use holdbay_gateway::Gateway;
use tokio::net::TcpListener;

pub use grants::serve_grants;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
     img-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; \
     frame-ancestors 'none'";

/// What every handler can reach.
#[derive(Clone, Debug)]
struct App {
    gateway: Gateway,
    address: SocketAddr,
}

/// Answers requests until `stop` completes and those under way have ended.
pub async fn serve(
    listener: TcpListener,
    gateway: Gateway,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let app = App { gateway: gateway.clone(), address: listener.local_addr()? };
    let stop = async move {
        stop.await;
        gateway.dismiss_waiters();
    };
    // Git's exchanges are short and in lockstep, so a delayed packet would stall each one.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    // Given the router itself, axum would copy every route for each connection.
    axum::serve(listener, router(app).into_make_service()).with_graceful_shutdown(stop).await
}

fn router(app: App) -> Router {
    Router::new()
        .route("/healthz", get(|| async { "ok\n" }))
        .nest("/api/v1", api::routes(&app))
        .nest("/git", git::routes().merge(lfs::routes()))
        .nest("/grants", grants::routes())
        .merge(api::agent::other_routes())
        .merge(webhook::routes())
        .merge(session::routes())
        .merge(pages::routes(&app))
        .layer(middleware::from_fn(finish_response))
        .with_state(app)
}

async fn finish_response(request: Request, next: Next) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let mut response = next.run(request).await;
    tracing::debug!(
        %method,
        path = holdbay_reviewer::text::safe_line(uri.path()),
        status = response.status().as_u16(),
        "answered"
    );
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
