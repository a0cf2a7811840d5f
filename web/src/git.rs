//! Git's smart HTTP, as in `gitprotocol-http(5)`. Errors are plain text, which git shows.

use std::io;
use std::pin::Pin;

use async_compression::tokio::bufread::GzipDecoder;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, TryStreamExt, stream};
use holdbay_gateway::model::ChangeId;
use holdbay_gateway::{Agent, Error, ErrorKind, FetchSource, Member, ProtocolVersion};
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use crate::auth::{TaskHolder, bearer_or_basic, no_credential};
use crate::error::HttpError;
use crate::extract::{Options, Segment};
use crate::{App, bodies};

const UPLOAD_PACK: &str = "git-upload-pack";
const RECEIVE_PACK: &str = "git-receive-pack";
/// Clients compress only small requests, and a small one can inflate to any size.
const MOST_INFLATED: u64 = 64 << 20;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/{repo}/info/refs", get(advertise_task))
        .route("/{repo}/git-upload-pack", post(fetch_from_task))
        .route("/{repo}/git-receive-pack", post(push))
        .route("/changes/{id}/info/refs", get(advertise_change))
        .route("/changes/{id}/git-upload-pack", post(fetch_from_change))
}

type GitResult = Result<Response, GitError>;

#[derive(Deserialize)]
struct Service {
    service: Option<String>,
}

async fn advertise_task(
    State(app): State<App>,
    InOwnRepo(agent): InOwnRepo,
    Options(wanted): Options<Service>,
    headers: HeaderMap,
) -> GitResult {
    if wanted.service.as_deref() == Some(RECEIVE_PACK) {
        let refs = app.gateway.advertise_for_push(&agent).await?;
        let body = [banner(RECEIVE_PACK).into_bytes(), refs].concat();
        return Ok(reply(RECEIVE_PACK, "advertisement", body.into()));
    }
    app.gateway.advance_base(&agent).await?;
    advertise_for_fetch(&app, &app.gateway.agents_source(&agent), &wanted, &headers).await
}

async fn advertise_change(
    State(app): State<App>,
    InQuarantine(member, id): InQuarantine,
    Options(wanted): Options<Service>,
    headers: HeaderMap,
) -> GitResult {
    if wanted.service.as_deref() == Some(RECEIVE_PACK) {
        return Err(Error::new(ErrorKind::Forbidden, "a change's revisions are read-only").into());
    }
    advertise_for_fetch(&app, &app.gateway.changes_source(&member, id).await?, &wanted, &headers)
        .await
}

async fn advertise_for_fetch(
    app: &App,
    source: &FetchSource,
    wanted: &Service,
    headers: &HeaderMap,
) -> GitResult {
    if wanted.service.as_deref() != Some(UPLOAD_PACK) {
        return Err(Error::invalid("only git's smart protocol is served here").into());
    }
    let version = protocol_version(headers);
    let refs = app.gateway.advertise_for_fetch(source, version).await?;
    let banner = (version == ProtocolVersion::V0).then(|| Ok(Bytes::from(banner(UPLOAD_PACK))));
    Ok(reply(UPLOAD_PACK, "advertisement", Body::from_stream(stream::iter(banner).chain(refs))))
}

async fn fetch_from_task(
    State(app): State<App>,
    InOwnRepo(agent): InOwnRepo,
    headers: HeaderMap,
    body: Body,
) -> GitResult {
    fetch(&app, &app.gateway.agents_source(&agent), &headers, body).await
}

async fn fetch_from_change(
    State(app): State<App>,
    InQuarantine(member, id): InQuarantine,
    headers: HeaderMap,
    body: Body,
) -> GitResult {
    fetch(&app, &app.gateway.changes_source(&member, id).await?, &headers, body).await
}

async fn fetch(app: &App, source: &FetchSource, headers: &HeaderMap, body: Body) -> GitResult {
    let request = decoded(app, headers, body);
    let pack = app.gateway.serve_fetch(source, protocol_version(headers), request).await?;
    Ok(reply(UPLOAD_PACK, "result", Body::from_stream(pack)))
}

async fn push(
    State(app): State<App>,
    InOwnRepo(agent): InOwnRepo,
    headers: HeaderMap,
    body: Body,
) -> GitResult {
    let outcome = app.gateway.receive_push(agent, decoded(&app, &headers, body)).await?;
    Ok(reply(RECEIVE_PACK, "result", outcome.into()))
}

/// An agent, at the address of its own task's repo. The token alone selects the storage.
pub(crate) struct InOwnRepo(pub(crate) Agent);

impl FromRequestParts<App> for InOwnRepo {
    type Rejection = GitError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, GitError> {
        let TaskHolder(agent) = TaskHolder::from_request_parts(parts, app).await?;
        let Segment(named) = Segment::<String>::from_request_parts(parts, app).await?;
        let own = &agent.task().repo;
        if named.strip_suffix(".git").unwrap_or(&named) != own.as_str() {
            let problem = format!("this token is for {own}, and opens no other repo");
            return Err(Error::new(ErrorKind::Forbidden, problem).into());
        }
        Ok(Self(agent))
    }
}

/// A person with a token, at the address of one change's revisions.
pub(crate) struct InQuarantine(pub(crate) Member, pub(crate) ChangeId);

impl FromRequestParts<App> for InQuarantine {
    type Rejection = GitError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, GitError> {
        let token = bearer_or_basic(&parts.headers).ok_or_else(no_credential)?;
        let member = app.gateway.member_with_token(&token).await?;
        let Segment(named) = Segment::<String>::from_request_parts(parts, app).await?;
        let id = named.strip_suffix(".git").unwrap_or(&named).parse();
        let id = id.map_err(|_| Error::not_found("a change is at /git/changes/NUMBER.git"))?;
        Ok(Self(member, ChangeId(id)))
    }
}

fn protocol_version(headers: &HeaderMap) -> ProtocolVersion {
    let asked = headers.get("git-protocol").and_then(|value| value.to_str().ok());
    let wants_v2 = asked.is_some_and(|asked| asked.split(':').any(|part| part == "version=2"));
    if wants_v2 { ProtocolVersion::V2 } else { ProtocolVersion::V0 }
}

fn decoded(app: &App, headers: &HeaderMap, body: Body) -> Pin<Box<dyn AsyncRead + Send>> {
    let raw = StreamReader::new(bodies::chunks(app, body).map_err(io::Error::other));
    match headers.get(header::CONTENT_ENCODING).map(HeaderValue::as_bytes) {
        Some(b"gzip" | b"x-gzip") => Box::pin(GzipDecoder::new(raw).take(MOST_INFLATED)),
        _ => Box::pin(raw),
    }
}

fn banner(service: &str) -> String {
    let line = format!("# service={service}\n");
    format!("{:04x}{line}0000", line.len() + 4)
}

fn reply(service: &str, kind: &str, body: Body) -> Response {
    ([(header::CONTENT_TYPE, format!("application/x-{service}-{kind}"))], body).into_response()
}

pub(crate) struct GitError(pub(crate) HttpError);

impl<E: Into<HttpError>> From<E> for GitError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for GitError {
    fn into_response(self) -> Response {
        let HttpError { status, problem } = self.0;
        let text = format!("Holdbay: {}.\n{}", problem.message, problem.hint.unwrap_or_default());
        let mut response = (status, format!("{}\n", text.trim_end())).into_response();
        if status == StatusCode::UNAUTHORIZED {
            let challenge = HeaderValue::from_static("Basic realm=\"Holdbay\"");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
