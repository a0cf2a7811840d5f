//! The readers of what comes from a forge, for the targets in `fuzz/`.

use std::future::ready;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use http::{HeaderMap, Response};
use serde_json::Value;

use super::location::Location;
use super::{fault, paging, rate_limit};
use crate::Result;
use crate::forge::Address;
use crate::model::{ForgeKind, Timestamp};

/// The id of a delivery that is accepted.
pub fn webhook(
    kind: ForgeKind,
    secret: &str,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Option<String>> {
    super::webhook::read(kind, &secret.into(), headers, body).map(|delivery| delivery.id)
}

/// What would be quoted of a reply, and how long it would keep us from the forge.
pub fn forge_reply(reply: &Response<Bytes>) -> (String, Option<Duration>) {
    let page =
        |number| ready(if number == 1 { Ok(reply.clone()) } else { Ok(Response::default()) });
    for field in [None, Some("check_runs")] {
        let _items = paging::read_all::<Value, _>(field, page).now_or_never();
    }
    let pause = rate_limit::pause(reply, 0).map(|pause| pause.until.since(Timestamp::now()));
    (fault::words(reply.body()), pause)
}

/// The address as it is stored, and where a link from that forge would lead.
pub fn forge_address(pasted: &str, link: &str) -> Result<(String, Option<String>)> {
    let address: Address = pasted.parse()?;
    let link = Location::of(&address).ok().and_then(|location| location.link(Some(link)));
    Ok((address.as_str().to_owned(), link))
}
