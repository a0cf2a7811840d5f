//! The team's people, and a person's own tokens.

use askama::Template;
use axum::extract::State;
use holdbay_gateway::Viewer;
use holdbay_gateway::model::{PersonRecord, PersonalToken};

use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::PublicUrl;

#[derive(Template)]
#[template(path = "people.html")]
struct PeoplePage<'a> {
    viewer: &'a Viewer,
    present: Vec<PersonRecord>,
    removed: Vec<PersonRecord>,
    provider: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "tokens.html")]
struct TokensPage<'a> {
    viewer: &'a Viewer,
    tokens: Vec<PersonalToken>,
    origin: String,
}

pub(super) async fn people(State(app): State<App>, reader: Checked<Reader>) -> Page {
    let Reader(viewer) = reader?;
    let people = app.gateway.people(&viewer).await?;
    let (present, removed) = people.into_iter().partition(|person| person.removed_at.is_none());
    let provider = app.gateway.sign_in_provider();
    render(&PeoplePage { viewer: &viewer, present, removed, provider })
}

pub(super) async fn tokens(
    State(app): State<App>,
    reader: Checked<Reader>,
    PublicUrl(origin): PublicUrl,
) -> Page {
    let Reader(viewer) = reader?;
    let tokens = app.gateway.personal_tokens(&viewer).await?;
    render(&TokensPage { viewer: &viewer, tokens, origin })
}
