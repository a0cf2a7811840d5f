//! Credentials in a request. A handler names the kind of caller that it needs among its arguments.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use holdbay_gateway::{Admin, Agent, Error, ErrorKind, Member, Person, Token, Viewer, Waiter};

use crate::App;
use crate::error::HttpError;
use crate::session::{held_session, session_cookie};

/// A person of any role: a bearer token, or the session's cookie together with its key.
///
/// The cookie alone is not enough, since browsers send it to every port of the host.
#[derive(Clone)]
pub(crate) struct Teammate(pub(crate) Member);

/// A [`Teammate`] who may review and decide.
pub(crate) struct Decider(pub(crate) Person);

/// A [`Teammate`] who may manage repos and people.
pub(crate) struct Manager(pub(crate) Admin);

/// The least that the API asks: any role to read, and a [`Decider`] for all else.
pub(crate) struct FitForMethod;

/// A person who may read pages, for which the cookie alone will do.
pub(crate) struct Reader(pub(crate) Viewer);

/// The holder of a task token.
pub(crate) struct TaskHolder(pub(crate) Agent);

/// The same, even if the token has ended.
pub(crate) struct TaskWaiter(pub(crate) Waiter);

impl FromRequestParts<App> for Teammate {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let member = match (bearer(&parts.headers), held_session(app, &parts.headers)) {
            (Some(token), _) => app.gateway.member_with_token(&token).await?,
            (None, Some(session)) => app.gateway.member_with_session(&session).await?,
            (None, None) => return Err(no_credential().into()),
        };
        parts.extensions.insert(Self(member.clone()));
        Ok(Self(member))
    }
}

impl FromRequestParts<App> for Decider {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        Ok(Self(Teammate::from_request_parts(parts, app).await?.0.into_person()?))
    }
}

impl FromRequestParts<App> for Manager {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        Ok(Self(Teammate::from_request_parts(parts, app).await?.0.into_admin()?))
    }
}

impl FromRequestParts<App> for FitForMethod {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        let Teammate(member) = Teammate::from_request_parts(parts, app).await?;
        if !parts.method.is_safe() {
            member.into_person()?;
        }
        Ok(Self)
    }
}

impl FromRequestParts<App> for Reader {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        Self::with(&parts.headers, app).await
    }
}

impl Reader {
    pub(crate) async fn with(headers: &HeaderMap, app: &App) -> Result<Self, HttpError> {
        Ok(Self(match (bearer(headers), session_cookie(app, headers)) {
            (Some(token), _) => app.gateway.member_with_token(&token).await?.into(),
            (None, Some(cookie)) => app.gateway.viewer_with_cookie(&cookie).await?,
            (None, None) => return Err(no_credential().into()),
        }))
    }
}

impl FromRequestParts<App> for TaskHolder {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        Ok(Self(app.gateway.agent_with_token(&task_token(&parts.headers)?).await?))
    }
}

impl FromRequestParts<App> for TaskWaiter {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, HttpError> {
        Ok(Self(app.gateway.waiter_with_token(&task_token(&parts.headers)?).await?))
    }
}

pub(crate) fn task_token(headers: &HeaderMap) -> Result<Token, Error> {
    bearer_or_basic(headers).ok_or_else(|| {
        Error::new(ErrorKind::Unauthenticated, "this needs a task token")
            .with_hint("Use the URL that `holdbay task new` printed.")
    })
}

pub(crate) fn no_credential() -> Error {
    Error::new(ErrorKind::Unauthenticated, "you are not signed in")
        .with_hint("Run `holdbay open` for a sign-in link, or send `Authorization: Bearer TOKEN`.")
}

fn bearer(headers: &HeaderMap) -> Option<Token> {
    authorization(headers, "bearer").map(Token::from)
}

/// Git sends a URL's credentials as Basic. The token may stand for the password or the name.
pub(crate) fn bearer_or_basic(headers: &HeaderMap) -> Option<Token> {
    bearer(headers).or_else(|| {
        let decoded = BASE64_STANDARD.decode(authorization(headers, "basic")?).ok()?;
        let (name, password) = str::from_utf8(&decoded).ok()?.split_once(':')?;
        Some(Token::from(if password.is_empty() { name } else { password }))
    })
}

fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, value) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| value.trim())
}
