//! Repos.

use std::convert::Infallible;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, patch, post};
use axum::{Json, Router};
use holdbay_gateway::model::ForgeKind;
use holdbay_gateway::{
    AddRepo, Admin, ChangeRepo, Credential, CredentialChange, Error, PromotionChange, Token,
};
use tokio::sync::mpsc;

use super::{optional, v1};
use crate::App;
use crate::auth::{Decider, Manager};
use crate::error::{ApiResult, HttpError};
use crate::extract::{Body, Options, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/repos", get(list).post(add))
        .route("/repos/{name}", patch(change).delete(remove))
        .route("/repos/{name}/sync", post(sync))
        .route("/repos/{name}/webhook", post(webhook))
}

async fn list(State(app): State<App>) -> ApiResult<v1::Repos> {
    let repos = app.gateway.repos().await?;
    Ok(Json(v1::Repos { repos: repos.into_iter().map(Into::into).collect() }))
}

async fn add(
    State(app): State<App>,
    Manager(admin): Manager,
    headers: HeaderMap,
    Body(request): Body<v1::NewRepo>,
) -> Result<Response, HttpError> {
    let new = AddRepo {
        name: request.name.parse()?,
        url: request.url,
        forge: forge_kind(request.forge.as_deref())?,
        credential: credential(request.token.as_deref(), request.token_source)?,
        promotion: promotion_change(request.promotion)?,
        branch_pattern: optional(request.branch_pattern.as_deref())?.unwrap_or_default(),
    };
    if headers.get(header::ACCEPT).is_some_and(|accept| accept == v1::JSON_LINES) {
        return Ok(add_with_progress(app, admin, new));
    }
    let repo = app.gateway.add_repo(&admin, new, |_| {}).await?;
    Ok(Json(v1::Repo::from(repo)).into_response())
}

fn add_with_progress(app: App, admin: Admin, new: AddRepo) -> Response {
    let (sender, mut receiver) = mpsc::channel(64);
    tokio::spawn(async move {
        // A slow reader misses some progress, and never the outcome.
        let report = |line: &str| drop(sender.try_send(v1::AddStep::Progress(line.to_owned())));
        let outcome = tokio::select! {
            outcome = app.gateway.add_repo(&admin, new, report) => outcome,
            () = sender.closed() => return,
        };
        let last = match outcome {
            Ok(repo) => v1::AddStep::Repo(Box::new(repo.into())),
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
    Manager(admin): Manager,
    Segment(name): Segment<String>,
    Body(request): Body<v1::RepoChange>,
) -> ApiResult<v1::Repo> {
    let bot = credential(request.token.as_deref(), request.token_source)?;
    let credential = match (bot, request.forget_token) {
        (Some(_), true) => return Err(Error::invalid("give a token or forget it, not both").into()),
        (Some(bot), false) => Some(CredentialChange::Bot(bot)),
        (None, true) => Some(CredentialChange::PersonsOwn),
        (None, false) => None,
    };
    let change = ChangeRepo {
        url: request.url,
        forge: forge_kind(request.forge.as_deref())?,
        credential,
        promotion: promotion_change(request.promotion)?,
        default_branch: optional(request.default_branch.as_deref())?,
        branch_pattern: optional(request.branch_pattern.as_deref())?,
    };
    Ok(Json(app.gateway.change_repo(&admin, &name.parse()?, change).await?.into()))
}

async fn remove(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
    Options(removal): Options<v1::Removal>,
) -> ApiResult<v1::Repo> {
    Ok(Json(app.gateway.remove_repo(&admin, &name.parse()?, removal.force).await?.into()))
}

async fn sync(
    State(app): State<App>,
    Decider(person): Decider,
    Segment(name): Segment<String>,
) -> ApiResult<v1::Repo> {
    Ok(Json(app.gateway.sync_repo(&person, &name.parse()?).await?.into()))
}

async fn webhook(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
    Body(request): Body<v1::NewWebhook>,
) -> ApiResult<v1::Webhook> {
    let name = name.parse()?;
    let hook = app.gateway.webhook(&admin, &name, request.url.as_deref()).await?;
    if !request.by_hand {
        let token = request.token.as_deref().map(Token::from);
        app.gateway.register_webhook(&admin, &name, &hook, token).await?;
    }
    let secret = request.by_hand.then(|| hook.secret.expose().to_owned());
    Ok(Json(v1::Webhook { url: hook.url, registered: !request.by_hand, secret }))
}

fn forge_kind(name: Option<&str>) -> Result<Option<ForgeKind>, Error> {
    optional(name).map_err(|_| {
        Error::invalid("Holdbay has no adapter for that kind of forge")
            .with_hint("Name github, gitlab or gitea, or git, which works with every host.")
    })
}

fn credential(
    token: Option<&str>,
    source: Option<v1::TokenSource>,
) -> Result<Option<Credential>, Error> {
    Ok(Some(match (token, source) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => return Err(Error::invalid("give a token or its source, not both")),
        (Some(token), None) => Credential::Token(token.into()),
        (None, Some(v1::TokenSource::Env(name))) => Credential::Variable(name),
        (None, Some(v1::TokenSource::Command(line))) => Credential::Command(line.as_str().into()),
        (None, Some(v1::TokenSource::GithubApp { id, private_key })) => {
            Credential::GitHubApp { id, private_key: private_key.as_str().into() }
        }
    }))
}

fn promotion_change(change: v1::PromotionChange) -> Result<PromotionChange, Error> {
    Ok(PromotionChange {
        squash: change.squash,
        sign_off: change.sign_off,
        draft: change.draft,
        fast_forward: change.fast_forward,
        fork: change.fork,
        signing_key: change.sign_key,
        committer: optional(change.committer.as_deref())?,
    })
}
