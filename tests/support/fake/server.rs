//! The one way into a fake, where faults are played and exchanges are checked.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::exchange::{Reply, Request};
use super::faults::Fault;
use super::site::{Grant, Site};
use super::{Dialect, git};

enum Ending {
    Reply(Response),
    Silence,
    HangUp,
}

pub(super) fn routes<D: Dialect>(site: Arc<Mutex<Site>>) -> Router {
    Router::new().fallback(answer::<D>).with_state(site)
}

async fn answer<D: Dialect>(
    State(site): State<Arc<Mutex<Site>>>,
    head: Parts,
    body: Bytes,
) -> Response {
    let work = move || match head.uri.path().strip_prefix(D::API) {
        Some(path) => answer_api::<D>(&mut site.lock().unwrap(), path, &head, &body),
        None => answer_git::<D>(&site, &head, &body),
    };
    match tokio::task::spawn_blocking(work).await.unwrap() {
        Ending::Reply(response) => response,
        Ending::Silence => std::future::pending().await,
        // Ends the connection's task, which is the only way for a handler to hang up.
        Ending::HangUp => std::panic::resume_unwind(Box::new(())),
    }
}

fn answer_git<D: Dialect>(site: &Mutex<Site>, head: &Parts, body: &[u8]) -> Ending {
    let fault = site.lock().unwrap().faults.for_git(head.uri.path());
    match fault {
        None => Ending::Reply(git::serve::<D>(site, head, body)),
        Some(Fault::Silence) => Ending::Silence,
        Some(Fault::Status(status, words)) => Ending::Reply(response(D::error(status, words))),
        Some(Fault::ReplyIsLost) => {
            git::serve::<D>(site, head, body);
            Ending::HangUp
        }
        Some(other) => panic!("git cannot meet {other:?}"),
    }
}

fn answer_api<D: Dialect>(site: &mut Site, path: &str, head: &Parts, body: &[u8]) -> Ending {
    let found = D::ROUTES.iter().find_map(|it| Some((it, it.places_in(&head.method, path)?)));
    let Some((route, places)) = found else {
        site.complaints.push(format!("it has no route for {} {path}", head.method));
        return Ending::Reply(response(D::error(404, "Not Found")));
    };
    let mut request = Request {
        method: head.method.clone(),
        url: format!("{}{}", site.url, head.uri.path_and_query().unwrap()).parse().unwrap(),
        headers: head.headers.clone(),
        body: parse_body(head, body),
        places,
        caller: Grant::default(),
        repo: 0,
    };
    site.requested.push(route);
    if site.grants.iter().any(|grant| request.url.as_str().contains(&grant.token)) {
        site.complaints.push(format!("{} had a token in its URL", route.name));
    }

    let fault = site.faults.next_for(route);
    let admission = D::admit(site, route, &mut request);
    let reply = match (site.faults.rate_limited::<D>(&mut site.complaints), fault) {
        (Some(reply), _) => reply,
        (_, Some(Fault::Silence)) => return Ending::Silence,
        (_, Some(Fault::Status(status, words))) => D::error(status, words),
        (_, Some(Fault::StaleList)) => request.page_of(&[], 1),
        (_, Some(Fault::TokenExpires)) => {
            site.expire(&request.caller.token);
            D::admit(site, route, &mut request).unwrap_err()
        }
        _ => admission.and_then(|()| (route.answer)(site, &request)).unwrap_or_else(|no| no),
    };
    let reply = D::stamp(&request, reply);
    site.complaints.extend(D::departures(route, &request, &reply));
    match fault {
        Some(Fault::ReplyIsLost) => Ending::HangUp,
        Some(Fault::ReplyNeverComes) => Ending::Silence,
        Some(Fault::ReplyIsBadGateway) => {
            Ending::Reply((StatusCode::BAD_GATEWAY, "<h1>502 Bad Gateway</h1>").into_response())
        }
        _ => Ending::Reply(response(reply)),
    }
}

fn parse_body(head: &Parts, body: &[u8]) -> Value {
    let is_form = (head.headers.get(header::CONTENT_TYPE))
        .is_some_and(|kind| kind == "application/x-www-form-urlencoded");
    if is_form {
        url::form_urlencoded::parse(body).collect()
    } else {
        serde_json::from_slice(body).unwrap_or_default()
    }
}

fn response(reply: Reply) -> Response {
    let mut response = Response::builder().status(reply.status);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    let body = if reply.body.is_null() { String::new() } else { reply.body.to_string() };
    response.header(header::CONTENT_TYPE, "application/json").body(body.into()).unwrap()
}
