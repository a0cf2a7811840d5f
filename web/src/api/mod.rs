//! The JSON API. `docs/api.md` describes it.

mod access;
mod account;
pub(crate) mod agent;
mod changes;
mod diff;
mod events;
mod notices;
mod people;
mod prune;
mod repos;
mod tasks;
mod threads;
pub mod v1;

use std::time::Duration;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router, middleware};
use holdbay_gateway::Error;
use holdbay_reviewer::text::safe_line;

pub(crate) use events::filter as event_filter;

use crate::App;
use crate::auth::{Decider, FitForMethod, Teammate};
use crate::error::{ApiResult, HttpError};
use crate::extract::Body;

pub(crate) fn routes(app: &App) -> Router<App> {
    let for_people = Router::new()
        .merge(access::routes())
        .merge(changes::routes())
        .merge(diff::routes())
        .merge(events::routes())
        .merge(threads::routes())
        .merge(notices::routes())
        .merge(people::routes())
        .merge(prune::routes())
        .merge(repos::routes())
        .merge(tasks::routes())
        .route("/identity", get(identity).post(set_identity))
        .fallback(unknown_route)
        // On the whole group, so that a new route cannot be left open, nor a new write to viewers.
        .layer(middleware::from_extractor_with_state::<FitForMethod, _>(app.clone()));
    let for_oneself = account::routes()
        .route_layer(middleware::from_extractor_with_state::<Teammate, _>(app.clone()));
    for_people.merge(for_oneself).merge(agent::routes()).route("/openapi.json", get(description))
}

/// A static file, and so open to all. A test writes it from the types, and keeps it true.
async fn description() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], include_str!("../../../docs/openapi.json"))
}

async fn identity(State(app): State<App>, Teammate(member): Teammate) -> ApiResult<v1::Identity> {
    Ok(Json(v1::Identity { identity: app.gateway.git_identity(&member).await?.to_string() }))
}

async fn set_identity(
    State(app): State<App>,
    Decider(person): Decider,
    Body(request): Body<v1::Identity>,
) -> ApiResult<v1::Identity> {
    let identity = request.identity.parse()?;
    app.gateway.set_git_identity(&person, &identity).await?;
    Ok(Json(v1::Identity { identity: identity.to_string() }))
}

async fn unknown_route() -> HttpError {
    Error::not_found("the API has no such route").with_hint("docs/api.md lists them.").into()
}

/// Parses a field that may be absent.
fn optional<T: std::str::FromStr>(text: Option<&str>) -> Result<Option<T>, T::Err> {
    text.map(str::parse).transpose()
}

/// Parses a `ttl` that may be absent.
fn lifetime(text: Option<&str>) -> Result<Option<Duration>, Error> {
    let parse = |text| {
        humantime::parse_duration(text).ok().filter(|ttl| !ttl.is_zero()).ok_or_else(|| {
            Error::invalid(format!("\"{}\" is not a length of time", safe_line(text)))
                .with_hint("Give a number and a unit, like 30m, 8h or 7d.")
        })
    };
    text.map(parse).transpose()
}
