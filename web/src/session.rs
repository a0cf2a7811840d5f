//! Signing a browser in and out.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use cookie::{Cookie, SameSite};
use holdbay_gateway::{Error, Session, Token};
use serde::Deserialize;
use serde_json::json;

use crate::App;
use crate::auth::Decider;
use crate::error::HttpError;
use crate::extract::Body;

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/login", post(sign_in)).route("/logout", post(sign_out))
}

#[derive(Deserialize)]
struct SignIn {
    token: String,
}

/// The only reply that ever holds the browser's key.
async fn sign_in(
    State(app): State<App>,
    Body(request): Body<SignIn>,
) -> Result<impl IntoResponse, HttpError> {
    let session = app.gateway.sign_in(&Token::from(request.token.as_str())).await?;
    let mut cookie = cookie(&app, session.cookie.expose());
    cookie.set_max_age(cookie::time::Duration::try_from(Session::LIFE).map_err(Error::internal)?);
    Ok(([(header::SET_COOKIE, cookie.to_string())], Json(json!({ "key": session.key.expose() }))))
}

async fn sign_out(
    State(app): State<App>,
    Decider(person): Decider,
    headers: HeaderMap,
) -> Result<impl IntoResponse, HttpError> {
    if let Some(token) = session_cookie(&app, &headers) {
        app.gateway.sign_out(&person, &token).await?;
    }
    let mut cookie = cookie(&app, "");
    cookie.make_removal();
    Ok(([(header::SET_COOKIE, cookie.to_string())], Json(json!({}))))
}

pub(crate) fn session_cookie(app: &App, headers: &HeaderMap) -> Option<Token> {
    let name = cookie_name(app);
    // Other programs on this host set cookies too, with whatever bytes they like.
    headers.get_all(header::COOKIE).iter().find_map(|line| {
        let mut cookies = Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| Token::from(cookie.value()))
    })
}

fn cookie(app: &App, value: &str) -> Cookie<'static> {
    let cookie = Cookie::build((cookie_name(app), value.to_owned()));
    cookie.path("/").http_only(true).same_site(SameSite::Lax).build()
}

/// Cookies ignore ports, so two gateways on one host would sign each other out.
fn cookie_name(app: &App) -> String {
    format!("holdbay_{}", app.address.port())
}
