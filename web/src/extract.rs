//! Parts of a request, with errors in the same form as all our others.

use std::convert::Infallible;
use std::error::Error as _;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::header;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use holdbay_gateway::{DOOR_HEADER, Error};
use holdbay_reviewer::text::safe_line;
use serde::de::DeserializeOwned;

use crate::error::HttpError;
use crate::server::Peer;
use crate::{App, bodies};

/// A JSON body, whatever its content type says. An empty one reads as `{}`.
pub(crate) struct Body<T>(pub(crate) T);

/// The route's parameters.
pub(crate) struct Segment<T>(pub(crate) T);

/// The query string.
pub(crate) struct Options<T>(pub(crate) T);

/// The host and port that the caller reached us by, for links that must work from where it is.
struct Host(String);

/// The same with its scheme, which is that of `public_url` for a caller who came that way.
///
/// For a caller in a sandbox, it is the address of the door.
pub(crate) struct ReachedUrl(pub(crate) String);

/// Where people reach us, for links that are passed on: `public_url`, or else as the caller did.
pub(crate) struct PublicUrl(pub(crate) String);

impl<T: DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, app: &App) -> Result<Self, HttpError> {
        let bytes = bodies::whole(app, request.into_body()).await?;
        let json = if bytes.is_empty() { b"{}" } else { &bytes[..] };
        serde_json::from_slice(json).map(Self).map_err(|cause| unreadable("JSON body", &cause))
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Segment<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        let Path(value) = Path::from_request_parts(parts, app)
            .await
            .map_err(|_| Error::not_found("there is nothing at this address"))?;
        Ok(Self(value))
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Options<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, HttpError> {
        let Query(value) = Query::try_from_uri(&parts.uri)
            .map_err(|it| unreadable("query", &it.source().unwrap_or(&it)))?;
        Ok(Self(value))
    }
}

impl FromRequestParts<App> for Host {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let named = authority_in(parts, header::HOST.as_str());
        Ok(Self(named.map_or_else(|| app.address.to_string(), |host| host.to_string())))
    }
}

impl FromRequestParts<App> for ReachedUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        if let Some(door) = authority_in(parts, DOOR_HEADER) {
            return Ok(Self(format!("http://{door}")));
        }
        let Host(host) = Host::from_request_parts(parts, app).await?;
        let is_proxied = ["forwarded", "x-forwarded-for", "x-forwarded-proto"]
            .iter()
            .any(|name| parts.headers.contains_key(*name));
        let is_encrypted = parts.extensions.get::<Peer>().is_some_and(|peer| peer.is_encrypted);
        let scheme = if is_encrypted { "https" } else { "http" };
        let public = (app.gateway.public_url())
            .filter(|url| is_proxied || url.split('/').nth(2) == Some(&host));
        Ok(Self(public.map_or_else(|| format!("{scheme}://{host}"), str::to_owned)))
    }
}

impl FromRequestParts<App> for PublicUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let Host(host) = Host::from_request_parts(parts, app).await?;
        Ok(Self(app.gateway.public_url().map_or_else(|| format!("http://{host}"), str::to_owned)))
    }
}

fn authority_in(parts: &Parts, header: &str) -> Option<Authority> {
    Authority::try_from(parts.headers.get(header)?.as_bytes()).ok()
}

fn unreadable(part: &str, cause: &impl ToString) -> HttpError {
    Error::invalid(format!("cannot read the request's {part}: {}", safe_line(&cause.to_string())))
        .with_hint("docs/api.md describes each route.")
        .into()
}
