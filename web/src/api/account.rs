//! A person's own tokens, sessions and sign-in links: all that a viewer may write.

use axum::extract::State;
use axum::routing::{delete, get, post};
use axum::{Json, Router};

use super::{lifetime, v1};
use crate::App;
use crate::auth::Teammate;
use crate::error::ApiResult;
use crate::extract::{Body, PublicUrl, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/me", get(me))
        .route("/sessions", delete(sign_out_everywhere))
        .route("/sign-in-links", post(sign_in_link))
        .route("/tokens", get(list).post(create))
        .route("/tokens/{name}", delete(revoke))
}

async fn me(Teammate(member): Teammate) -> Json<v1::Me> {
    Json(member.into())
}

async fn sign_out_everywhere(
    State(app): State<App>,
    Teammate(member): Teammate,
) -> ApiResult<v1::Me> {
    app.gateway.sign_out_everywhere(&member).await?;
    Ok(Json(member.into()))
}

async fn sign_in_link(
    State(app): State<App>,
    Teammate(member): Teammate,
    PublicUrl(origin): PublicUrl,
) -> ApiResult<v1::SignInLink> {
    Ok(Json(v1::SignInLink::new(&origin, &app.gateway.sign_in_link(&member).await?)))
}

async fn list(State(app): State<App>, Teammate(member): Teammate) -> ApiResult<v1::PersonalTokens> {
    let tokens = app.gateway.personal_tokens(&member).await?;
    Ok(Json(v1::PersonalTokens { tokens: tokens.into_iter().map(Into::into).collect() }))
}

async fn create(
    State(app): State<App>,
    Teammate(member): Teammate,
    Body(request): Body<v1::NewToken>,
) -> ApiResult<v1::CreatedToken> {
    let (name, ttl) = (request.name.parse()?, lifetime(request.ttl.as_deref())?);
    let (about, token) = app.gateway.new_personal_token(&member, name, ttl).await?;
    Ok(Json(v1::CreatedToken { about: about.into(), token: token.expose().to_owned() }))
}

async fn revoke(
    State(app): State<App>,
    Teammate(member): Teammate,
    Segment(name): Segment<String>,
) -> ApiResult<v1::PersonalToken> {
    Ok(Json(app.gateway.revoke_personal_token(&member, &name.parse()?).await?.into()))
}
