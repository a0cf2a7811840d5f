//! Git LFS's batch API with basic transfers, as in git-lfs's `docs/api`. There are no locks.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::{FromRequestParts, OriginalUri, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use futures_util::TryStreamExt;
use holdbay_gateway::{Agent, Error, ErrorKind, LfsSource};
use holdbay_reviewer::lfs::Pointer;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::HttpError;
use crate::extract::{self, Options, ReachedUrl};
use crate::git::{GitError, InOwnRepo, InQuarantine};
use crate::{App, bodies};

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// Ten times what git-lfs sends.
const LARGEST_BATCH: usize = 1000;

pub(crate) fn routes() -> Router<App> {
    let for_either = Router::new()
        .route("/objects/batch", post(batch))
        .route("/objects/content", get(download).put(upload))
        .route("/locks", any(refuse_locks))
        .route("/locks/verify", any(refuse_locks));
    Router::new()
        .nest("/{repo}/info/lfs", for_either.clone())
        .nest("/changes/{id}/info/lfs", for_either.layer(Extension(AtChange)))
}

type LfsResult<T = Response> = Result<T, LfsError>;

#[derive(Deserialize)]
struct Batch {
    operation: Operation,
    objects: Vec<Object>,
    transfers: Option<Vec<String>>,
    hash_algo: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Download,
    Upload,
}

#[derive(Deserialize)]
struct Object {
    oid: String,
    size: u64,
}

async fn batch(
    State(app): State<App>,
    caller: Caller,
    links: Links,
    body: Result<extract::Body<Batch>, HttpError>,
) -> LfsResult {
    let extract::Body(batch) = body?;
    let pointers = batch.pointers()?;
    let actions: Vec<Result<Option<&str>, Error>> = match batch.operation {
        Operation::Download => {
            let offers = app.gateway.offer_lfs(&caller.source, &pointers).await;
            offers.into_iter().map(|offer| offer.map(|()| Some("download"))).collect()
        }
        Operation::Upload => {
            let needs = app.gateway.needs_lfs(caller.uploader()?, &pointers).await?.into_iter();
            needs.map(|need| need.map(|is_needed| is_needed.then_some("upload"))).collect()
        }
    };
    let objects = pointers.iter().zip(actions).map(|(pointer, action)| {
        let mut object = json!({ "oid": pointer.oid(), "size": pointer.size() });
        match action.map_err(LfsError::from) {
            Ok(None) => {}
            Ok(Some(action)) => {
                object["authenticated"] = true.into();
                object["actions"] = json!({ action: links.to(pointer) });
            }
            Err(error) => {
                object["error"] =
                    json!({ "code": error.status.as_u16(), "message": error.message });
            }
        }
        object
    });
    Ok(reply(&json!({ "transfer": "basic", "objects": objects.collect::<Vec<_>>() })))
}

async fn download(
    State(app): State<App>,
    caller: Caller,
    object: Result<Options<Object>, HttpError>,
) -> LfsResult {
    let pointer = object?.0.pointer()?;
    let content = app.gateway.download_lfs(&caller.source, &pointer).await?;
    let content = content.inspect_err(|error| tracing::warn!(%error, "an LFS download broke off"));
    let headers = [
        (header::CONTENT_TYPE, HeaderValue::from_static("application/octet-stream")),
        (header::CONTENT_LENGTH, pointer.size().into()),
    ];
    Ok((headers, Body::from_stream(content)).into_response())
}

async fn upload(
    State(app): State<App>,
    caller: Caller,
    object: Result<Options<Object>, HttpError>,
    body: Body,
) -> LfsResult<()> {
    let content = bodies::chunks(&app, body);
    Ok(app.gateway.receive_lfs(caller.uploader()?, &object?.0.pointer()?, content).await?)
}

/// On a 404, git-lfs pushes without asking again.
async fn refuse_locks(_: Caller) -> LfsError {
    Error::not_found("files cannot be locked here").into()
}

impl Batch {
    fn pointers(&self) -> Result<Vec<Pointer>, Error> {
        if self.transfers.as_ref().is_some_and(|all| !all.iter().any(|name| name == "basic")) {
            Err(Error::invalid("only the basic transfer is offered"))
        } else if self.hash_algo.as_ref().is_some_and(|name| name != "sha256") {
            Err(Error::new(ErrorKind::Refused, "objects are named by sha256 only"))
        } else if self.objects.len() > LARGEST_BATCH {
            Err(Error::invalid(format!("a batch may name at most {LARGEST_BATCH} objects")))
        } else {
            self.objects.iter().map(Object::pointer).collect()
        }
    }
}

impl Object {
    fn pointer(&self) -> Result<Pointer, Error> {
        Pointer::new(&self.oid, self.size)
            .ok_or_else(|| Error::invalid("an object's id must be 64 lower-case hex digits"))
    }
}

/// An agent at its own repo's address, or a person at a change's.
struct Caller {
    source: LfsSource,
    agent: Option<Agent>,
}

/// Marks a request to a change's address.
#[derive(Clone)]
struct AtChange;

impl Caller {
    fn uploader(&self) -> Result<&Agent, Error> {
        let read_only = || Error::new(ErrorKind::Forbidden, "a change's objects are read-only");
        self.agent.as_ref().ok_or_else(read_only)
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = LfsError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> LfsResult<Self> {
        if parts.extensions.get::<AtChange>().is_some() {
            let InQuarantine(member, id) = InQuarantine::from_request_parts(parts, app).await?;
            return Ok(Self { source: app.gateway.changes_lfs(&member, id).await?, agent: None });
        }
        let InOwnRepo(agent) = InOwnRepo::from_request_parts(parts, app).await?;
        Ok(Self { source: app.gateway.agents_lfs(&agent), agent: Some(agent) })
    }
}

/// Links back to this server, as the caller reached it and with the credential that it sent.
struct Links {
    objects: String,
    authorization: String,
}

impl Links {
    fn to(&self, pointer: &Pointer) -> Value {
        let href = format!("{}content?oid={}&size={}", self.objects, pointer.oid(), pointer.size());
        json!({ "href": href, "header": { "Authorization": self.authorization } })
    }
}

impl FromRequestParts<App> for Links {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Self::Rejection> {
        let ReachedUrl(base) = ReachedUrl::from_request_parts(parts, app).await?;
        let OriginalUri(uri) = OriginalUri::from_request_parts(parts, app).await?;
        let authorization =
            parts.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        Ok(Self {
            objects: format!("{base}{}", uri.path().trim_end_matches("batch")),
            authorization: authorization.unwrap_or_default().to_owned(),
        })
    }
}

fn reply(body: &Value) -> Response {
    ([(header::CONTENT_TYPE, MEDIA_TYPE)], body.to_string()).into_response()
}

struct LfsError {
    status: StatusCode,
    message: String,
}

impl<E: Into<GitError>> From<E> for LfsError {
    fn from(error: E) -> Self {
        let GitError(HttpError { status, problem }) = error.into();
        let message = format!("Holdbay: {}. {}", problem.message, problem.hint.unwrap_or_default());
        // The protocol's status for a request that is not valid.
        let is_invalid = status == StatusCode::BAD_REQUEST;
        let status = if is_invalid { StatusCode::UNPROCESSABLE_ENTITY } else { status };
        Self { status, message: message.trim_end().to_owned() }
    }
}

impl IntoResponse for LfsError {
    fn into_response(self) -> Response {
        let mut response =
            (self.status, reply(&json!({ "message": self.message }))).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            let challenge = HeaderValue::from_static("Basic realm=\"Holdbay\"");
            response.headers_mut().insert("lfs-authenticate", challenge);
        }
        response
    }
}
