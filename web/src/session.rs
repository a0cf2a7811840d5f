//! Signing a browser in and out.

use std::net::Ipv4Addr;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cookie::{Cookie, SameSite};
use holdbay_gateway::{Arrival, Error, Session, Token};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::App;
use crate::auth::Teammate;
use crate::error::{ApiResult, HttpError};
use crate::extract::Body;

/// The page to which the provider sends a browser back. Its script posts what it brought.
pub(crate) const CALLBACK: &str = "/login/callback";
/// Those whose credential is in the body of a POST.
pub(crate) const SIGN_IN_ROUTES: [&str; 3] = ["/login", "/join", CALLBACK];
const KEY_HEADER: &str = "x-holdbay-key";

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/login", post(sign_in))
        .route("/login/provider", get(provider).post(depart))
        .route(CALLBACK, post(arrive))
        .route("/join", post(invitee))
        .route("/logout", post(sign_out))
}

#[derive(Deserialize)]
struct Link {
    token: String,
}

#[derive(Deserialize)]
struct Callback {
    attempt: String,
    state: String,
    code: String,
    invitation: Option<String>,
}

async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Body(link): Body<Link>,
) -> Result<Response, HttpError> {
    hand_over(&app, &headers, &app.gateway.sign_in(&link.token.as_str().into()).await?).await
}

async fn invitee(State(app): State<App>, Body(link): Body<Link>) -> ApiResult<Value> {
    let person = app.gateway.invitee(&link.token.as_str().into()).await?;
    Ok(Json(json!({ "name": person.name, "role": person.role.to_string() })))
}

async fn provider(State(app): State<App>) -> Json<Value> {
    Json(json!({ "name": app.gateway.sign_in_provider(), "callback": callback_url(&app) }))
}

async fn depart(State(app): State<App>) -> ApiResult<Value> {
    let departure = app.gateway.depart_for_provider(&callback_url(&app)).await?;
    Ok(Json(json!({ "url": departure.url, "attempt": departure.attempt.expose() })))
}

async fn arrive(
    State(app): State<App>,
    headers: HeaderMap,
    Body(callback): Body<Callback>,
) -> Result<Response, HttpError> {
    let arrival = Arrival {
        attempt: callback.attempt.as_str().into(),
        state: callback.state,
        code: callback.code.as_str().into(),
        invitation: callback.invitation.as_deref().map(Token::from),
    };
    let session = app.gateway.arrive_from_provider(&callback_url(&app), arrival).await?;
    hand_over(&app, &headers, &session).await
}

/// Never from the request's `Host`. Some providers take any port of a loopback address, and a
/// caller who could name its own port would be sent the code of whoever is signed in there.
fn callback_url(app: &App) -> String {
    let mut address = app.address;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    match app.gateway.public_url() {
        Some(url) => format!("{url}{CALLBACK}"),
        None => format!("http://{address}{CALLBACK}"),
    }
}

/// The only reply that ever holds the browser's key. No cookie has a part in earning it.
async fn hand_over(
    app: &App,
    headers: &HeaderMap,
    session: &Session,
) -> Result<Response, HttpError> {
    if let Some(replaced) = held_session(app, headers) {
        app.gateway.end_replaced_session(&replaced).await?;
    }
    let mut cookie = cookie(app, session.cookie.expose());
    cookie.set_max_age(cookie::time::Duration::try_from(Session::LIFE).map_err(Error::internal)?);
    let key = Json(json!({ "key": session.key.expose() }));
    Ok(([(header::SET_COOKIE, cookie.to_string())], key).into_response())
}

async fn sign_out(
    State(app): State<App>,
    Teammate(member): Teammate,
    headers: HeaderMap,
) -> Result<impl IntoResponse, HttpError> {
    if let Some(token) = session_cookie(&app, &headers) {
        app.gateway.sign_out(&member, &token).await?;
    }
    let mut cookie = cookie(&app, "");
    cookie.make_removal();
    Ok(([(header::SET_COOKIE, cookie.to_string())], Json(json!({}))))
}

/// The cookie and the key, if a request shows both.
pub(crate) fn held_session(app: &App, headers: &HeaderMap) -> Option<Session> {
    let key = Token::from(headers.get(KEY_HEADER)?.to_str().ok()?);
    Some(Session { cookie: session_cookie(app, headers)?, key })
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
    let is_encrypted = app.gateway.public_url().is_some_and(|url| url.starts_with("https:"));
    cookie.path("/").http_only(true).secure(is_encrypted).same_site(SameSite::Lax).build()
}

/// Cookies ignore ports, so two gateways on one host would sign each other out. The nodes behind
/// one public address must agree on the name, wherever each listens.
fn cookie_name(app: &App) -> String {
    let public = app.gateway.public_url().and_then(|url| Url::parse(url).ok());
    let port = public.and_then(|url| url.port_or_known_default());
    format!("holdbay_{}", port.unwrap_or(app.address.port()))
}
