//! Sees each sign-in that fails, whichever route it came by, and answers 429 after too many.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use holdbay_gateway::{Limit, Token};

use crate::App;
use crate::auth::bearer_or_basic;
use crate::client_address::ClientAddress;
use crate::error::HttpError;
use crate::git::GitError;
use crate::session::SIGN_IN_ROUTES;

pub(crate) async fn count(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    request: Request,
    next: Next,
) -> Response {
    let signs_in =
        request.method() == Method::POST && SIGN_IN_ROUTES.contains(&request.uri().path());
    if signs_in && let Some(pause) = app.gateway.sign_in_lockout(address) {
        return refusal(&app, pause, true);
    }
    let token = bearer_or_basic(request.headers());
    let response = next.run(request).await;
    if response.status() != StatusCode::UNAUTHORIZED {
        return response;
    }
    let has_failed = match token {
        _ if signs_in => true,
        Some(token) => !is_known(&app, &token).await,
        // Git always asks once without its credential.
        None => false,
    };
    let content_type = response.headers().get(header::CONTENT_TYPE);
    let as_json = content_type.is_some_and(|it| it == "application/json");
    let pause = has_failed.then(|| app.gateway.note_failed_sign_in(address)).flatten();
    pause.map_or(response, |pause| refusal(&app, pause, as_json))
}

/// A task's token that has ended, or a person's at a task's route, is no guess and must hear why.
async fn is_known(app: &App, token: &Token) -> bool {
    app.gateway.waiter_with_token(token).await.is_ok()
        || app.gateway.member_with_token(token).await.is_ok()
}

fn refusal(app: &App, pause: Duration, as_json: bool) -> Response {
    let error = HttpError::from(Limit::FailedSignIns.passed(app.gateway.limits()));
    let mut response =
        if as_json { error.into_response() } else { GitError(error).into_response() };
    let seconds = pause.as_secs() + u64::from(pause.subsec_nanos() > 0);
    response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(seconds));
    response
}
