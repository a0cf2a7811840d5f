//! The team, for its admins.

use axum::extract::State;
use axum::routing::{get, patch, post};
use axum::{Json, Router};
use holdbay_gateway::model::Role;
use holdbay_gateway::{ChangePerson, EmailChange, Error, INVITATION_TTL, NewPerson};
use holdbay_reviewer::text::safe_line;

use super::{lifetime, optional, v1};
use crate::App;
use crate::auth::Manager;
use crate::error::ApiResult;
use crate::extract::{Body, PublicUrl, Segment};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/people", get(list).post(invite))
        .route("/people/{name}", patch(change).delete(remove))
        .route("/people/{name}/invitation", post(invite_again).delete(revoke_invitation))
        .route("/people/{name}/reset", post(reset))
}

async fn list(State(app): State<App>, Manager(admin): Manager) -> ApiResult<v1::People> {
    let people = app.gateway.people(&admin).await?;
    Ok(Json(v1::People { people: people.into_iter().map(Into::into).collect() }))
}

async fn invite(
    State(app): State<App>,
    Manager(admin): Manager,
    PublicUrl(origin): PublicUrl,
    Body(request): Body<v1::NewPerson>,
) -> ApiResult<v1::Invitation> {
    let new = NewPerson {
        name: request.name.parse()?,
        role: role(&request.role)?,
        email: optional(request.email.as_deref())?,
    };
    let ttl = lifetime(request.ttl.as_deref())?.unwrap_or(INVITATION_TTL);
    Ok(Json(v1::Invitation::new(&origin, app.gateway.invite(&admin, new, ttl).await?)))
}

async fn invite_again(
    State(app): State<App>,
    Manager(admin): Manager,
    PublicUrl(origin): PublicUrl,
    Segment(name): Segment<String>,
    Body(request): Body<v1::NewInvitation>,
) -> ApiResult<v1::Invitation> {
    let ttl = lifetime(request.ttl.as_deref())?.unwrap_or(INVITATION_TTL);
    Ok(Json(v1::Invitation::new(&origin, app.gateway.invite_again(&admin, &name, ttl).await?)))
}

async fn revoke_invitation(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
) -> ApiResult<v1::Person> {
    Ok(Json(app.gateway.revoke_invitation(&admin, &name).await?.into()))
}

async fn change(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
    Body(request): Body<v1::PersonChange>,
) -> ApiResult<v1::Person> {
    let email = match request.email.as_deref() {
        None => None,
        Some("") => Some(EmailChange::Forget),
        Some(address) => Some(EmailChange::Name(address.parse()?)),
    };
    let change = ChangePerson { role: request.role.as_deref().map(role).transpose()?, email };
    Ok(Json(app.gateway.change_person(&admin, &name, change).await?.into()))
}

async fn reset(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
) -> ApiResult<v1::Person> {
    Ok(Json(app.gateway.reset_person(&admin, &name).await?.into()))
}

async fn remove(
    State(app): State<App>,
    Manager(admin): Manager,
    Segment(name): Segment<String>,
) -> ApiResult<v1::Person> {
    Ok(Json(app.gateway.remove_person(&admin, &name).await?.into()))
}

fn role(name: &str) -> Result<Role, Error> {
    name.parse().map_err(|_| {
        Error::invalid(format!("\"{}\" is not a role", safe_line(name)))
            .with_hint("Name viewer, reviewer or admin.")
    })
}
