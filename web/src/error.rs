//! Errors as HTTP replies. A client gets words written for it; our own faults go to the log.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use holdbay_gateway::{Error, ErrorKind};

use crate::api::v1::{Failure, Problem};

pub(crate) type ApiResult<T> = Result<Json<T>, HttpError>;

/// Replies as JSON. Pages and git wrap it to reply in their own form.
#[derive(Debug)]
pub(crate) struct HttpError {
    pub(crate) status: StatusCode,
    pub(crate) problem: Problem,
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Refused => StatusCode::CONFLICT,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::TooMany => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Stalled => StatusCode::REQUEST_TIMEOUT,
            ErrorKind::Forge => StatusCode::BAD_GATEWAY,
            ErrorKind::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if matches!(error.kind(), ErrorKind::Internal | ErrorKind::DiskFull) {
            tracing::error!(error = error.to_string(), "a request failed");
        }
        let (message, hint) = if error.kind() == ErrorKind::Internal {
            ("the server hit a fault".to_owned(), Some("Its log has the cause. Then try again."))
        } else {
            (error.to_string(), error.hint())
        };
        let kind = <&str>::from(error.kind()).to_owned();
        Self { status, problem: Problem { kind, message, hint: hint.map(str::to_owned) } }
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, Json(Failure { error: self.problem })).into_response()
    }
}
