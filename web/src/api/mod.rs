//! The JSON API. `docs/api.md` describes it.

mod agent;
mod changes;
mod diff;
mod notices;
mod repos;
mod tasks;
mod threads;
pub mod v1;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use holdbay_gateway::Error;
use serde::Deserialize;

use crate::App;
use crate::auth::Decider;
use crate::error::{ApiResult, HttpError};
use crate::extract::{Body, Host, Options};

pub(crate) fn routes(app: &App) -> Router<App> {
    let for_people = Router::new()
        .merge(changes::routes())
        .merge(diff::routes())
        .merge(threads::routes())
        .merge(notices::routes())
        .merge(repos::routes())
        .merge(tasks::routes())
        .route("/events", get(events))
        .route("/identity", get(identity).post(set_identity))
        .route("/sign-in-links", post(sign_in_link))
        .fallback(unknown_route)
        // On the whole group, so that a new route cannot be left open.
        .layer(middleware::from_extractor_with_state::<Decider, _>(app.clone()));
    for_people.merge(agent::routes())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Newest {
    limit: Option<u32>,
}

async fn events(State(app): State<App>, Options(newest): Options<Newest>) -> ApiResult<v1::Events> {
    let events = app.gateway.recent_events(newest.limit.unwrap_or(100)).await?;
    Ok(Json(v1::Events { events: events.into_iter().map(Into::into).collect() }))
}

async fn identity(State(app): State<App>, Decider(person): Decider) -> ApiResult<v1::Identity> {
    Ok(Json(v1::Identity { identity: app.gateway.git_identity(&person).await?.to_string() }))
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

async fn sign_in_link(
    State(app): State<App>,
    Decider(person): Decider,
    Host(host): Host,
) -> ApiResult<v1::SignInLink> {
    let token = app.gateway.sign_in_link(&person).await?;
    Ok(Json(v1::SignInLink::new(&format!("http://{host}"), &token)))
}

async fn unknown_route() -> HttpError {
    Error::not_found("the API has no such route").with_hint("docs/api.md lists them.").into()
}

/// Parses a field that may be absent.
fn optional<T: std::str::FromStr>(text: Option<&str>) -> Result<Option<T>, T::Err> {
    text.map(str::parse).transpose()
}
