//! Reads a list to its end.
//!
//! Pages are asked for by number. A forge's links only tell that there is another: they can name
//! a host that must not get the token, as they do behind a proxy that the forge is unaware of.

use bytes::Bytes;
use http::header::LINK;
use http::{HeaderMap, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fault::{Fault, Outcome};
use super::transport::parse;

const MOST_PAGES: u32 = 100;
const MOST_BYTES: usize = 64 << 20;

/// The items of every page. Each is a list, or with a `field` an object that has the list there.
pub(super) async fn read_all<T, Page>(
    field: Option<&str>,
    fetch: impl Fn(u32) -> Page,
) -> Outcome<Vec<T>>
where
    T: DeserializeOwned,
    Page: Future<Output = Outcome<Response<Bytes>>>,
{
    let (mut items, mut bytes) = (Vec::new(), 0);
    for number in 1..=MOST_PAGES {
        let reply = fetch(number).await?;
        let page: Vec<T> = items_of(parse(&reply)?, field)?;
        let is_empty = page.is_empty();
        items.extend(page);
        if !names_next_page(reply.headers()) && (is_empty || items.len() >= total(reply.headers()))
        {
            return Ok(items);
        }
        bytes += reply.body().len();
        if bytes > MOST_BYTES {
            break;
        }
    }
    Err(Fault::unreadable(format!("the list goes on after {} entries", items.len())))
}

fn items_of<T: DeserializeOwned>(mut page: Value, field: Option<&str>) -> Outcome<Vec<T>> {
    if let Some(field) = field {
        let list = page.get_mut(field).map(Value::take);
        page = list.ok_or_else(|| Fault::unreadable(format!("it has no `{field}`")))?;
    }
    // Gitea writes some empty lists as null.
    serde_json::from_value(page).map(Option::unwrap_or_default).map_err(Fault::unreadable)
}

fn names_next_page(headers: &HeaderMap) -> bool {
    let mut links = headers.get_all(LINK).iter().filter_map(|links| links.to_str().ok());
    links.any(|links| links.contains(r#"rel="next""#))
        || headers.get("x-next-page").is_some_and(|number| !number.is_empty())
}

/// Some of Gitea's lists have this in place of links.
fn total(headers: &HeaderMap) -> usize {
    headers.get("x-total-count").and_then(|total| total.to_str().ok()?.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read(field: Option<&str>, pages: &[(&str, &str, &'static str)]) -> Outcome<Vec<u8>> {
        read_all(field, |number| async move {
            let (name, value, body) = pages[(number as usize - 1) % pages.len()];
            Ok(Response::builder().header(name, value).body(body.into()).unwrap())
        })
        .await
    }

    #[tokio::test]
    async fn each_forges_sign_of_another_page_is_heeded() {
        let next = r#"<https://other.example/?page=2>; rel="next""#;
        for pages in [
            [("link", next, "[1]"), ("link", r#"</?page=1>; rel="prev""#, "[2]")],
            [("x-next-page", "2", "[]"), ("x-next-page", "", "[1,2]")],
            [("x-total-count", "2", "[1]"), ("x-total-count", "2", "[2]")],
            [("x-total-count", "3", "[1,2]"), ("x-total-count", "3", "null")],
        ] {
            assert_eq!(read(None, &pages).await.unwrap(), [1, 2]);
        }
    }

    #[tokio::test]
    async fn a_list_can_be_one_field_of_the_reply() {
        let page = [("x-next-page", "", r#"{"runs":[7]}"#)];
        assert_eq!(read(Some("runs"), &page).await.unwrap(), [7]);
        assert!(read(Some("jobs"), &page).await.is_err());
    }

    #[tokio::test]
    async fn an_endless_list_is_a_fault() {
        let fault = read(None, &[("x-next-page", "2", "[1]")]).await.unwrap_err();
        assert!(fault.to_string().contains("goes on after 100 entries"));
    }
}
