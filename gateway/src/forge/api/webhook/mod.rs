//! Checks that a webhook delivery is the forge's, and tells what it is about.
//!
//! The kind of forge comes from the repo and never from the headers: Gitea sends GitHub's too.

mod event;
mod proof;

use http::HeaderMap;

use crate::model::{CommitId, ForgeKind};
use crate::{Error, ErrorKind, Result, Token};

const LONGEST_ID: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Delivery {
    /// The same when the forge delivers it again.
    pub(crate) id: Option<String>,
    pub(crate) event: Event,
}

/// What to read from the forge again. Nothing else in a delivery is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Pushed,
    /// Also its comments and reviews.
    PullRequest(i64),
    Ci(CommitId),
    Other,
}

pub(crate) fn read(
    kind: ForgeKind,
    secret: &Token,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Delivery> {
    if !proof::holds(kind, secret, headers, body) {
        return Err(Error::new(
            ErrorKind::Unauthenticated,
            "the delivery's proof is missing or wrong",
        )
        .with_hint("Register the webhook again with `holdbay repo webhook`."));
    }
    let id_headers = [
        "x-forgejo-delivery",
        "x-gitea-delivery",
        "x-github-delivery",
        "webhook-id",
        "idempotency-key",
        "x-request-uuid",
    ];
    let id = first_header(headers, &id_headers).filter(|id| id.len() <= LONGEST_ID);
    Ok(Delivery { id: id.map(str::to_owned), event: event::read(kind, headers, body) })
}

fn first_header<'a>(headers: &'a HeaderMap, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| headers.get(*name)?.to_str().ok().filter(|text| !text.is_empty()))
}

#[cfg(test)]
fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
    let header = |&(name, value): &(&'static str, &str)| {
        (http::HeaderName::from_static(name), value.parse().expect("a header's value"))
    };
    pairs.iter().map(header).collect()
}
