//! Plain text or JSON, in an agent's request and in the reply to it.

use std::collections::BTreeMap;
use std::convert::Infallible;

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use holdbay_gateway::{Agent, Error};
use holdbay_reviewer::text::safe_line;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::api::v1::Worded;
use crate::auth::TaskHolder;
use crate::error::HttpError;
use crate::extract::{Body, Options};
use crate::git::{GitError, InOwnRepo};
use crate::{App, bodies};

/// Where a request came in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Door {
    Api,
    Clone,
}

/// How a request wants its reply.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Json,
    Text,
}

/// The holder of a live task token.
pub(super) struct Caller(pub(super) Agent);

/// A JSON body. At the clone's URL it may also be the bare message, with any ids in the query.
pub(super) struct Said<T>(pub(super) T);

impl Door {
    fn of(parts: &Parts) -> Self {
        parts.extensions.get().copied().unwrap_or(Self::Api)
    }

    /// Whether a header, or else the custom of this door, calls for JSON.
    fn has_json_in(parts: &Parts, header: HeaderName) -> bool {
        let is_json =
            |value: &HeaderValue| value.to_str().is_ok_and(|it| it.contains("application/json"));
        Self::of(parts) == Self::Api || parts.headers.get(header).is_some_and(is_json)
    }
}

impl Form {
    fn of(parts: &Parts) -> Self {
        if Door::has_json_in(parts, ACCEPT) { Self::Json } else { Self::Text }
    }

    pub(super) fn reply(
        self,
        outcome: Result<impl Worded + Serialize, impl Into<HttpError>>,
    ) -> Response {
        match (outcome, self) {
            (Ok(reply), Self::Json) => Json(reply).into_response(),
            (Ok(reply), Self::Text) => reply.text().to_owned().into_response(),
            (Err(error), _) => self.refusal(error.into()),
        }
    }

    pub(super) fn refusal(self, error: HttpError) -> Response {
        match self {
            Self::Json => error.into_response(),
            Self::Text => GitError(error).into_response(),
        }
    }
}

impl FromRequestParts<App> for Form {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let agent = match Door::of(parts) {
            Door::Api => TaskHolder::from_request_parts(parts, app).await.map(|it| it.0),
            Door::Clone => {
                InOwnRepo::from_request_parts(parts, app).await.map(|it| it.0).map_err(|it| it.0)
            }
        };
        agent.map(Self).map_err(|error| Form::of(parts).refusal(error))
    }
}

impl<T: DeserializeOwned> FromRequest<App> for Said<T> {
    type Rejection = Response;

    async fn from_request(request: Request, app: &App) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let (form, is_json) = (Form::of(&parts), Door::has_json_in(&parts, CONTENT_TYPE));
        let said = if is_json {
            Body::from_request(Request::from_parts(parts, body), app).await.map(|it| it.0)
        } else {
            bare_message(parts, body, app).await
        };
        said.map(Self).map_err(|error| form.refusal(error))
    }
}

async fn bare_message<T: DeserializeOwned>(
    mut parts: Parts,
    body: axum::body::Body,
    app: &App,
) -> Result<T, HttpError> {
    let unreadable = |cause: &dyn ToString| {
        Error::invalid(format!("cannot read this request: {}", safe_line(&cause.to_string())))
            .with_hint("The clone's URL, followed by /help, shows how to send it.")
    };
    let Options(ids) =
        Options::<BTreeMap<String, i64>>::from_request_parts(&mut parts, app).await?;
    let message = String::from_utf8(bodies::whole(app, body).await?).map_err(|_| {
        Error::invalid("the message is not UTF-8").with_hint("Convert it, as with iconv.")
    })?;
    let mut fields: Map<String, Value> =
        ids.into_iter().map(|(name, id)| (name, id.into())).collect();
    fields.insert("message".to_owned(), message.into());
    Ok(serde_json::from_value(fields.into()).map_err(|cause| unreadable(&cause))?)
}
