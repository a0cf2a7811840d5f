//! Repos.

use std::convert::Infallible;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, patch, post};
use axum::{Json, Router};
use holdbay_gateway::{AddRepo, ChangeRepo, CredentialChange, Error, Person, Token};
use tokio::sync::mpsc;

use super::{optional, v1};
use crate::App;
use crate::auth::Decider;
use crate::error::{ApiResult, HttpError};
use crate::extract::{Body, Options, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/repos", get(list).post(add))
        .route("/repos/{name}", patch(change).delete(remove))
        .route("/repos/{name}/sync", post(sync))
}

async fn list(State(app): State<App>) -> ApiResult<v1::Repos> {
    let repos = app.gateway.repos().await?;
    Ok(Json(v1::Repos { repos: repos.into_iter().map(Into::into).collect() }))
}

async fn add(
    State(app): State<App>,
    Decider(person): Decider,
    headers: HeaderMap,
    Body(request): Body<v1::NewRepo>,
) -> Result<Response, HttpError> {
    let forge = optional(request.forge.as_deref()).map_err(|_| {
        Error::invalid("Holdbay has no adapter for that kind of forge")
            .with_hint("Leave the kind out: plain git works with every host.")
    })?;
    let new = AddRepo {
        name: request.name.parse()?,
        url: request.url,
        forge: forge.unwrap_or_default(),
        token: request.token.as_deref().map(Token::from),
        branch_pattern: optional(request.branch_pattern.as_deref())?.unwrap_or_default(),
    };
    if headers.get(header::ACCEPT).is_some_and(|accept| accept == v1::JSON_LINES) {
        return Ok(add_with_progress(app, person, new));
    }
    let repo = app.gateway.add_repo(&person, new, |_| {}).await?;
    Ok(Json(v1::Repo::from(repo)).into_response())
}

fn add_with_progress(app: App, person: Person, new: AddRepo) -> Response {
    let (sender, mut receiver) = mpsc::channel(64);
    tokio::spawn(async move {
        // A slow reader misses some progress, and never the outcome.
        let report = |line: &str| drop(sender.try_send(v1::AddStep::Progress(line.to_owned())));
        let outcome = tokio::select! {
            outcome = app.gateway.add_repo(&person, new, report) => outcome,
            () = sender.closed() => return,
        };
        let last = match outcome {
            Ok(repo) => v1::AddStep::Repo(repo.into()),
            Err(error) => v1::AddStep::Error(HttpError::from(error).problem),
        };
        sender.send(last).await.ok();
    });
    let lines = futures_util::stream::poll_fn(move |context| {
        let line =
            |step: v1::AddStep| Ok::<_, Infallible>(format!("{}\n", serde_json::json!(step)));
        receiver.poll_recv(context).map(|step| step.map(line))
    });
    ([(header::CONTENT_TYPE, v1::JSON_LINES)], axum::body::Body::from_stream(lines)).into_response()
}

async fn change(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(name): Segment<String>,
    Body(request): Body<v1::RepoChange>,
) -> ApiResult<v1::Repo> {
    let credential = match (request.token.as_deref(), request.forget_token) {
        (Some(_), true) => return Err(Error::invalid("give a token or forget it, not both").into()),
        (Some(token), false) => Some(CredentialChange::BotToken(token.into())),
        (None, true) => Some(CredentialChange::PersonsOwn),
        (None, false) => None,
    };
    let change = ChangeRepo {
        url: request.url,
        credential,
        default_branch: optional(request.default_branch.as_deref())?,
        branch_pattern: optional(request.branch_pattern.as_deref())?,
    };
    Ok(Json(app.gateway.change_repo(&person, &name.parse()?, change).await?.into()))
}

async fn remove(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(name): Segment<String>,
    Options(removal): Options<v1::Removal>,
) -> ApiResult<v1::Repo> {
    Ok(Json(app.gateway.remove_repo(&person, &name.parse()?, removal.force).await?.into()))
}

async fn sync(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(name): Segment<String>,
) -> ApiResult<v1::Repo> {
    Ok(Json(app.gateway.sync_repo(&person, &name.parse()?).await?.into()))
}
