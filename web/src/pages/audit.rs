//! The audit log, newest first.

use askama::Template;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use holdbay_gateway::Viewer;
use holdbay_gateway::model::{Action, ActorKind, Event, Repo};

use super::address::{Address, Pager};
use super::{Checked, Page, PageError, render};
use crate::api::{event_filter, v1};
use crate::auth::Reader;
use crate::extract::{Options, Segment};
use crate::{App, export};

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage<'a> {
    viewer: &'a Viewer,
    /// With the filters, and not the place in the log.
    address: &'a Address,
    events: &'a [Event],
    repos: &'a [Repo],
    actions: Vec<String>,
    pager: Pager,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    which: Checked<Options<v1::WhichEvents>>,
    uri: Uri,
) -> Page {
    let (Reader(viewer), Options(which)) = (reader?, which?);
    let events = app.gateway.page_of_events(&event_filter(&which)?).await?;
    let address = Address::of(&uri).without(&["before", "limit"]);
    let last = events.items.last().filter(|_| events.has_more);
    let mut actions: Vec<String> = Action::ALL.iter().map(ToString::to_string).collect();
    actions.sort();
    render(&AuditPage {
        viewer: &viewer,
        address: &address,
        events: &events.items,
        repos: &app.gateway.repos().await?,
        actions,
        // By id, since the log grows at its top and would shift numbered pages.
        pager: Pager {
            back: which.before.map(|_| ("Newest", address.clone())),
            position: String::new(),
            onward: last.map(|event| ("Older", address.with("before", event.id))),
        },
    })
}

/// As in the API, but a link can ask for it, with the cookie alone.
pub(super) async fn export_all(
    State(app): State<App>,
    reader: Checked<Reader>,
    format: Checked<Segment<String>>,
    which: Checked<Options<v1::WhichEvents>>,
) -> Result<Response, PageError> {
    let (_, Segment(format), Options(which)) = (reader?, format?, which?);
    Ok(export::events(&app, &format, &which)?)
}

fn time(event: &Event) -> String {
    event.at.to_string().replace('T', " ").replace('Z', "")
}
