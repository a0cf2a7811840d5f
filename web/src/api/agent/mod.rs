//! What an agent may do with its task token, over HTTP and as MCP tools. `docs/agents.md` has both.
//!
//! The same routes are served twice: as JSON under `/api/v1/agent`, and as plain text under the
//! clone's own URL, for an agent that has only that and `curl`.

mod actions;
mod form;
mod mcp;

use axum::extract::State;
use axum::response::Response;
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use holdbay_gateway::{DEFAULT_WAIT, Error};
use holdbay_reviewer::text::safe_line;

use super::v1::{self, Patience};
use crate::App;
use crate::auth::TaskWaiter;
use crate::error::HttpError;
use crate::extract::Options;
use form::{Caller, Door, Form, Said};

pub(super) fn routes() -> Router<App> {
    Router::new().nest("/agent", actions())
}

/// Those outside `/api/v1`.
pub(crate) fn other_routes() -> Router<App> {
    let at_clone = actions()
        .route("/help", get(|_: Caller| async { include_str!("help.txt") }))
        .route("/{unknown}", any(unknown_action));
    Router::new()
        .nest("/git/{repo}", at_clone.layer(Extension(Door::Clone)))
        .route("/mcp", any(mcp::serve))
}

fn actions() -> Router<App> {
    Router::new()
        .route("/status", get(status))
        .route("/issue", get(issue))
        .route("/wait", get(wait))
        .route("/log", get(log))
        .route("/reply", post(reply))
        .route("/summary", post(summary))
        .route("/stuck", post(stuck))
}

/// Otherwise a slip would get the page that asks a person to sign in.
async fn unknown_action(form: Form, waiter: Result<TaskWaiter, HttpError>) -> Response {
    let unknown = Error::not_found("there is no such action")
        .with_hint("The clone's URL, followed by /help, lists them.");
    form.refusal(waiter.err().unwrap_or_else(|| unknown.into()))
}

async fn status(State(app): State<App>, form: Form, Caller(agent): Caller) -> Response {
    form.reply(actions::status(&app.gateway, &agent).await)
}

async fn issue(State(app): State<App>, form: Form, Caller(agent): Caller) -> Response {
    form.reply(actions::issue(&app.gateway, &agent).await)
}

async fn wait(
    State(app): State<App>,
    form: Form,
    waiter: Result<TaskWaiter, HttpError>,
    patience: Result<Options<Patience>, HttpError>,
) -> Response {
    let wait = async {
        let (TaskWaiter(waiter), Options(Patience { timeout })) = (waiter?, patience?);
        let timeout = timeout.map_or(Ok(DEFAULT_WAIT), |text| {
            v1::parse_timeout(&text).ok_or_else(|| {
                Error::invalid(format!("\"{}\" is not a length of time", safe_line(&text)))
                    .with_hint("Give seconds, or a time like 10m.")
            })
        })?;
        Ok::<_, HttpError>(actions::wait(&app.gateway, waiter, timeout).await?)
    };
    form.reply(wait.await)
}

async fn log(
    State(app): State<App>,
    form: Form,
    Caller(agent): Caller,
    asked: Result<Options<v1::AgentsCheck>, HttpError>,
) -> Response {
    let log = async { Ok::<_, HttpError>(actions::log(&app.gateway, &agent, asked?.0).await?) };
    form.reply(log.await)
}

async fn reply(
    State(app): State<App>,
    form: Form,
    Caller(agent): Caller,
    Said(said): Said<v1::AgentReply>,
) -> Response {
    form.reply(actions::reply(&app.gateway, &agent, said).await)
}

async fn summary(
    State(app): State<App>,
    form: Form,
    Caller(agent): Caller,
    Said(said): Said<v1::AgentMessage>,
) -> Response {
    form.reply(actions::summary(&app.gateway, &agent, said).await)
}

async fn stuck(
    State(app): State<App>,
    form: Form,
    Caller(agent): Caller,
    Said(said): Said<v1::AgentMessage>,
) -> Response {
    form.reply(actions::stuck(&app.gateway, &agent, said).await)
}
