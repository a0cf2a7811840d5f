//! The one policy for requests to a forge: time and size limits, redirects, retries, rate limits.

use std::time::Duration;

use bytes::Bytes;
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use serde::de::DeserializeOwned;
use url::Url;

use super::fault::{Fault, Outcome, quotable};
use super::rate_limit::{self, Pause, Pauses};
use super::retry::Backoff;
use crate::http_client::causes;
use crate::model::Timestamp;
use crate::{Error, ErrorKind};

const LARGEST_REPLY: usize = 16 << 20;
const MOST_REDIRECTS: usize = 5;
/// How long one request waits for rate limits in all. A pause of a minute must fit.
const PATIENCE: Duration = Duration::from_secs(65);
const MOST_PAUSES: u32 = 5;

#[derive(Clone)]
pub(crate) struct Transport {
    client: reqwest::Client,
    time_limit: Duration,
    pauses: Pauses,
}

impl Transport {
    /// The `client` must follow no redirect by itself. The `time_limit` is for one attempt.
    pub(crate) fn new(client: reqwest::Client, time_limit: Duration, pauses: Pauses) -> Self {
        Self { client, time_limit, pauses }
    }

    /// The forge's reply, if that is a success.
    pub(super) async fn send(&self, request: &Request<Bytes>) -> Outcome<Response<Bytes>> {
        let reply = self.exchange(request).await?;
        if reply.status().is_success() { Ok(reply) } else { Err(Fault::answered(&reply)) }
    }

    /// The forge's reply, if that is a success or a definite no.
    pub(super) async fn exchange(&self, request: &Request<Bytes>) -> Outcome<Response<Bytes>> {
        let url = url_of(request)?;
        // Our PATCH requests set fields to given values, so they too can arrive twice.
        let can_repeat = request.method() != Method::POST;
        let (mut backoff, mut patience, mut pauses) = (Backoff::default(), PATIENCE, 0);
        loop {
            self.sit_out_pause(&url, &mut patience).await?;
            let fault = match self.attempt(request).await {
                Ok(reply) if reply.status().is_success() => return Ok(reply),
                Ok(reply) => {
                    if let Some(pause) = rate_limit::pause(&reply, pauses) {
                        self.pauses.begin(&url, &pause);
                        pauses += 1;
                        if pauses > MOST_PAUSES {
                            return Err(pause.into());
                        }
                    }
                    if rate_limit::is_reached(&reply) {
                        continue;
                    }
                    match Fault::answered(&reply) {
                        fault if fault.is_inconclusive() => fault,
                        _ => return Ok(reply),
                    }
                }
                Err(fault) => fault,
            };
            let was_never_sent = matches!(fault, Fault::Unreachable(_));
            let deserves_another = was_never_sent || (can_repeat && fault.is_inconclusive());
            if !deserves_another || !backoff.wait().await {
                return Err(fault);
            }
            tracing::debug!(method = %request.method(), %url, %fault, "asking the forge again");
        }
    }

    /// One try, which neither heeds a rate limit nor remembers one.
    pub(super) async fn attempt(&self, request: &Request<Bytes>) -> Outcome<Response<Bytes>> {
        let mut url = url_of(request)?;
        for _ in 0..=MOST_REDIRECTS {
            let reply = tokio::time::timeout(self.time_limit, self.round_trip(request, &url))
                .await
                .map_err(|_| Fault::TimedOut(self.time_limit.into()))??;
            if !reply.status().is_redirection() {
                return Ok(without_credential(reply, request));
            }
            url = redirect(request.method(), &url, &reply)?;
        }
        Err(redirected_to(&url))
    }

    async fn sit_out_pause(&self, url: &Url, patience: &mut Duration) -> Outcome<()> {
        while let Some(pause) = self.pauses.current(url) {
            let length = pause.until.since(Timestamp::now());
            *patience = patience.checked_sub(length).ok_or(pause)?;
            tokio::time::sleep(length).await;
        }
        Ok(())
    }

    async fn round_trip(&self, request: &Request<Bytes>, url: &Url) -> Outcome<Response<Bytes>> {
        let mut outgoing = reqwest::Request::new(request.method().clone(), url.clone());
        outgoing.headers_mut().clone_from(request.headers());
        *outgoing.body_mut() = Some(request.body().clone().into());
        let mut incoming = self.client.execute(outgoing).await.map_err(broken_connection)?;

        let mut body = Vec::new();
        while let Some(chunk) = incoming.chunk().await.map_err(broken_connection)? {
            if body.len() + chunk.len() > LARGEST_REPLY {
                return Err(Fault::unreadable(format!("it is over {} MiB", LARGEST_REPLY >> 20)));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Response::from(incoming).map(|_| body.into()))
    }
}

impl From<Pause> for Fault {
    fn from(Pause { until, words }: Pause) -> Self {
        Self::RateLimited { until, words }
    }
}

/// A GET with no credential.
pub(super) fn get(url: &str) -> Outcome<Request<Bytes>> {
    Ok(Request::get(url).body(Bytes::new()).map_err(Error::internal)?)
}

pub(super) fn authorization(scheme: &str, credential: &str) -> crate::Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("{scheme} {credential}")).map_err(|_| {
        Error::new(ErrorKind::Unauthenticated, "the token has characters that no token has")
            .with_hint("Check that its source gives one line, with the token alone.")
    })?;
    value.set_sensitive(true);
    Ok(value)
}

pub(super) fn parse<T: DeserializeOwned>(reply: &Response<Bytes>) -> Outcome<T> {
    serde_json::from_slice(reply.body()).map_err(Fault::unreadable)
}

fn url_of(request: &Request<Bytes>) -> Outcome<Url> {
    Ok(Url::parse(&request.uri().to_string()).map_err(Error::internal)?)
}

fn broken_connection(error: reqwest::Error) -> Fault {
    let fault = if error.is_connect() { Fault::Unreachable } else { Fault::Lost };
    fault(quotable(&causes(&error.without_url())))
}

/// Where a renamed repository is now. The credential goes along, so the origin must not change.
fn redirect(method: &Method, from: &Url, reply: &Response<Bytes>) -> Outcome<Url> {
    let location = reply.headers().get(LOCATION).and_then(|location| location.to_str().ok());
    let to = location.and_then(|to| from.join(to).ok()).ok_or_else(|| Fault::answered(reply))?;
    let wants_get = matches!(reply.status(), StatusCode::FOUND | StatusCode::SEE_OTHER);
    if to.origin() != from.origin() || (wants_get && method != Method::GET) {
        return Err(redirected_to(&to));
    }
    Ok(to)
}

/// Leaves out the query, where sign-in pages keep their secrets.
fn redirected_to(url: &Url) -> Fault {
    Fault::Redirected(quotable(&format!("{}{}", url.origin().ascii_serialization(), url.path())))
}

/// A refusal may quote the token, and not every forge's tokens can be told by their looks.
fn without_credential(reply: Response<Bytes>, request: &Request<Bytes>) -> Response<Bytes> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    match header.and_then(|header| header.split_once(' ')) {
        Some((_, credential)) if !reply.status().is_success() && !credential.is_empty() => {
            reply.map(|body| String::from_utf8_lossy(&body).replace(credential, "…").into())
        }
        _ => reply,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::token::random_text;

    fn follow(method: &Method, status: u16, location: &str) -> Option<String> {
        let reply = Response::builder().status(status).header(LOCATION, location);
        let from = Url::parse("https://forge.example/api/old").unwrap();
        redirect(method, &from, &reply.body(Bytes::new()).unwrap()).ok().map(String::from)
    }

    #[test]
    fn a_redirect_is_followed_only_within_the_origin() {
        assert_eq!(follow(&Method::GET, 301, "/api/new").unwrap(), "https://forge.example/api/new");
        for elsewhere in ["//other.example/", "http://forge.example/", "https://forge.example:8/"] {
            assert_eq!(follow(&Method::GET, 301, elsewhere), None);
        }
    }

    #[test]
    fn a_write_is_sent_on_only_if_it_was_not_carried_out() {
        assert!(follow(&Method::POST, 307, "/api/new").is_some());
        assert!(follow(&Method::POST, 303, "/api/new").is_none());
    }

    #[test]
    fn a_token_that_the_forge_quotes_is_taken_out() {
        let token = random_text(12);
        let mut request = get("https://forge.example/").unwrap();
        request.headers_mut().insert(AUTHORIZATION, authorization("Bearer", &token).unwrap());
        let reply = Response::builder().status(401).body(format!("no user has {token}").into());
        assert_eq!(without_credential(reply.unwrap(), &request).body(), "no user has …");
    }
}
