//! Git LFS's batch API with basic transfers, as in git-lfs's `docs/api`. There are no locks.

use axum::body::Body;
use axum::extract::{FromRequestParts, OriginalUri, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use futures_util::TryStreamExt;
use holdbay_gateway::{Error, ErrorKind, LfsSource};
use holdbay_reviewer::lfs::Pointer;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::App;
use crate::error::HttpError;
use crate::extract::{self, Origin, Options, Segment};
use crate::git::{InOwnRepo, OfChange};

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// Ten times what git-lfs sends.
const LARGEST_BATCH: usize = 1000;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/{repo}/info/lfs/objects/batch", post(batch_for_task))
        .route("/{repo}/info/lfs/object", get(download_from_task).put(upload))
        .route("/{repo}/info/lfs/locks", any(refuse_locks))
        .route("/{repo}/info/lfs/locks/verify", any(refuse_locks))
        .route("/changes/{id}/info/lfs/objects/batch", post(batch_for_change))
        .route("/changes/{id}/info/lfs/object", get(download_from_change))
}
