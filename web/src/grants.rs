//! `/grants/NAME/…`, where an agent calls a service with its task token in place of the key.

use std::io;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::any;
use futures_util::{StreamExt, TryStreamExt};
use holdbay_gateway::{Error, ErrorKind, Token};
use url::form_urlencoded;

use crate::auth::bearer_or_basic;
use crate::error::HttpError;
use crate::extract::ReachedUrl;
use crate::{App, bodies};

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/{*call}", any(call))
}

async fn call(
    State(app): State<App>,
    ReachedUrl(own_url): ReachedUrl,
    request: Request,
) -> Result<Response, HttpError> {
    let token = token_in(&request).ok_or_else(|| {
        Error::new(ErrorKind::Unauthenticated, "this needs a task token")
            .with_hint("Send it where the service's own key would go.")
    })?;
    let request = request.map(|body| bodies::chunks(&app, body).map_err(io::Error::other).boxed());
    Ok(app.gateway.call_grant(&token, &own_url, request).await?.map(Body::from_stream))
}

/// Each service's SDK has its own place for a key: some header, or the query.
fn token_in(request: &Request) -> Option<Token> {
    let values = request.headers().values().filter_map(|value| value.to_str().ok());
    let in_headers = values.flat_map(|value| value.split([' ', '='])).map(Token::from);
    let query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let in_query = query.map(|(_, value)| Token::from(&*value));
    let mut candidates =
        bearer_or_basic(request.headers()).into_iter().chain(in_headers).chain(in_query);
    candidates.find(Token::is_for_a_task)
}
