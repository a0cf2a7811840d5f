//! The door's own replies, and what it takes out of the messages that it passes on.

use std::error::Error;

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Body;
use hyper::ext::ReasonPhrase;

use super::Denial;

type BoxError = Box<dyn Error + Send + Sync>;
type ReplyBody = UnsyncBoxBody<Bytes, BoxError>;
pub(super) type Reply = Response<ReplyBody>;

const HOP_HEADERS: &[&str] = &[
    "connection",
    "expect",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) enum Refusal {
    Denied(Denial),
    /// It was not against the rules, and could not be done.
    Failed(StatusCode, String),
}

impl Refusal {
    pub(super) fn unreachable(what: impl std::fmt::Display, error: &dyn Error) -> Self {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        let problem = format!("cannot reach {what}: {}", root.unwrap_or(error));
        Self::Failed(StatusCode::BAD_GATEWAY, problem)
    }
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        Self::Denied(denial)
    }
}

/// Takes out the headers that are about one connection, as RFC 9110 asks in section 7.6.1.
pub fn remove_hop_headers(headers: &mut HeaderMap) {
    let lists = headers.get_all(header::CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named: Vec<HeaderName> =
        lists.flat_map(|list| list.split(',')).filter_map(|it| it.trim().parse().ok()).collect();
    for name in named.iter().map(HeaderName::as_str).chain(HOP_HEADERS.iter().copied()) {
        headers.remove(name);
    }
}

pub(super) fn passed_on<B>(mut reply: Response<B>) -> Reply
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    remove_hop_headers(reply.headers_mut());
    *reply.version_mut() = http::Version::HTTP_11;
    reply.map(|body| body.map_err(Into::into).boxed_unsync())
}

pub(super) fn explanation(status: StatusCode, problem: &str) -> Reply {
    let words = format!("Holdbay: {problem}");
    let mut reply = Response::new(text(format!("{words}\n")));
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    // Of a refused `CONNECT`, clients show at most the status line.
    if let Ok(phrase) = ReasonPhrase::try_from(words) {
        reply.extensions_mut().insert(phrase);
    }
    reply
}

pub(super) fn text(text: String) -> ReplyBody {
    Full::from(text).map_err(Into::into).boxed_unsync()
}
