//! The pages that people read. Each is a struct of values ready to show, bound to a template.
//!
//! Nothing here changes anything: a page's script calls the API, with the browser's key.

mod address;
mod assets;
mod audit;
mod change;
mod check_log;
mod error;
mod exposure;
mod inbox;
pub(crate) mod markdown;
mod outlook;
mod pulse;
mod repos;
mod tasks;
mod team;
mod transcript;
mod words;

use askama::Template;
use axum::response::Html;
use axum::routing::get;
use axum::{Router, middleware};
use holdbay_gateway::Error;

use crate::auth::Reader;
use crate::error::HttpError;
use crate::{App, session};
use error::PageError;

type Page = Result<Html<String>, PageError>;

/// An extractor whose refusal the handler turns into a page, where it would be JSON.
type Checked<T> = Result<T, HttpError>;

pub(crate) fn routes(app: &App) -> Router<App> {
    Router::new()
        .route("/", get(inbox::page))
        .route("/pulse", get(pulse::of_inbox))
        .route("/repos", get(repos::list))
        .route("/repos/{name}", get(repos::repo))
        .route("/tasks", get(tasks::list))
        .route("/tasks/new", get(tasks::new))
        .route("/tasks/{id}", get(tasks::task))
        .route("/audit", get(audit::page))
        .route("/audit/export/{format}", get(audit::export_all))
        .route("/changes/{id}", get(change::page))
        .route("/changes/{id}/conversation", get(change::conversation::section))
        .merge(change::more::routes())
        .route("/changes/{id}/pulse", get(pulse::of_change))
        .route("/changes/{id}/revisions/{number}/outlook", get(outlook::fresh_panel))
        .route("/changes/{id}/revisions/{number}/transcript", get(transcript::page))
        .route("/changes/{id}/revisions/{number}/checks/{check}/log", get(check_log::page))
        .route("/people", get(team::people))
        .route("/tokens", get(team::tokens))
        .route("/login", get(|| async { render(&LoginPage) }))
        .route(session::CALLBACK, get(|| async { render(&LoginPage) }))
        .route("/join", get(|| async { render(&JoinPage) }))
        .route("/assets/{*name}", get(assets::serve))
        .fallback(unknown_address)
        .layer(middleware::from_fn_with_state(app.clone(), error::show))
}

#[derive(Template)]
#[template(path = "login.html")]
struct LoginPage;

#[derive(Template)]
#[template(path = "join.html")]
struct JoinPage;

async fn unknown_address(reader: Checked<Reader>) -> Page {
    reader?;
    Err(Error::not_found("there is nothing at this address").into())
}

fn render(page: &impl Template) -> Page {
    Ok(Html(page.render().map_err(Error::internal)?))
}
