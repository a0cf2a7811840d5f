//! The audit log.

use std::time::{Duration, UNIX_EPOCH};

use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use holdbay_config::nearest_name;
use holdbay_gateway::model::{Action, ChangeId, Timestamp};
use holdbay_gateway::{Error, EventFilter};
use holdbay_reviewer::text::safe_line;

use super::{optional, v1};
use crate::App;
use crate::error::{ApiResult, HttpError};
use crate::export;
use crate::extract::{Options, Segment};

const DEFAULT_LIMIT: u32 = 100;

pub(super) fn routes() -> Router<App> {
    Router::new().route("/events", get(list)).route("/events/export/{format}", get(export_all))
}

async fn list(
    State(app): State<App>,
    Options(which): Options<v1::WhichEvents>,
) -> ApiResult<v1::Events> {
    let limit = which.limit.unwrap_or(DEFAULT_LIMIT);
    let events = app.gateway.recent_events(&filter(&which)?, limit).await?;
    Ok(Json(v1::Events { events: events.into_iter().map(Into::into).collect() }))
}

async fn export_all(
    State(app): State<App>,
    Segment(format): Segment<String>,
    Options(which): Options<v1::WhichEvents>,
) -> Result<Response, HttpError> {
    Ok(export::events(&app, &format, &which)?)
}

pub(crate) fn filter(which: &v1::WhichEvents) -> Result<EventFilter, Error> {
    let (since, until) = (which.since.as_deref(), which.until.as_deref());
    Ok(EventFilter {
        repo: optional(which.repo.as_deref())?,
        actor: which.actor.as_deref().map(safe_line),
        action: which.action.as_deref().map(action).transpose()?,
        change: which.change.as_deref().map(change).transpose()?,
        since: since.map(|text| Ok::<_, Error>(span(text)?.0)).transpose()?,
        until: until
            .map(|text| span(text).map(|(start, length)| start.plus(length)))
            .transpose()?,
        before: which.before,
        search: optional(which.q.as_deref())?.unwrap_or_default(),
    })
}

fn action(name: &str) -> Result<Action, Error> {
    name.parse().map_err(|_| {
        let names: Vec<String> = Action::ALL.iter().map(ToString::to_string).collect();
        let hint = match nearest_name(name, names.iter().map(String::as_str)) {
            Some(nearest) => format!("Did you mean {nearest}?"),
            None => format!("Name one of: {}.", names.join(", ")),
        };
        Error::invalid(format!("there is no action named {}", safe_line(name))).with_hint(hint)
    })
}

fn change(number: &str) -> Result<ChangeId, Error> {
    number.trim_start_matches('#').parse().map(ChangeId).map_err(|_| {
        Error::invalid(format!("\"{}\" is not a change's number", safe_line(number)))
            .with_hint("Give digits, like 12.")
    })
}

/// The start and the length of the day or the second that a text names.
fn span(text: &str) -> Result<(Timestamp, Duration), Error> {
    let second = humantime::parse_rfc3339_weak(text).map(|start| (start, Duration::from_secs(1)));
    let day = |_| {
        humantime::parse_rfc3339(&format!("{text}T00:00:00Z"))
            .map(|start| (start, Duration::from_hours(24)))
    };
    let (start, length) = second.or_else(day).map_err(|_| {
        Error::invalid(format!("\"{}\" is not a day or a time", safe_line(text)))
            .with_hint("Write it in UTC, like 2026-03-14 or 2026-03-14T09:30:00Z.")
    })?;
    let start = start.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok((Timestamp::from_unix_seconds(0).plus(start), length))
}
