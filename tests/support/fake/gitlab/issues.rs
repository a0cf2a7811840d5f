//! Issues and their notes.

use serde_json::{Value, json};

use super::{not_found, user};
use crate::support::fake::exchange::{Answer, Reply, Request};
use crate::support::fake::site::{Issue, Site};
use crate::support::forge::{MAINTAINER, VISITOR};

pub(super) fn get(site: &mut Site, request: &Request) -> Answer {
    let issue = named(site, request)?;
    Ok(Reply::ok(json!({
        "iid": request.id("iid"), "title": issue.title, "author": user(VISITOR),
        "description": Some(&issue.body).filter(|body| !body.is_empty()),
    })))
}

/// Newest first, and with two that are not comments for all to read.
pub(super) fn notes(site: &mut Site, request: &Request) -> Answer {
    let note = |id: u64, body: &str, kind: &str| {
        json!({
            "id": id, "body": body, "author": user(MAINTAINER),
            "system": kind == "system", "internal": kind == "internal",
        })
    };
    let mut notes: Vec<Value> =
        vec![note(1, "changed the description", "system"), note(2, "between us", "internal")];
    notes.extend((3..).zip(&named(site, request)?.comments).map(|(id, body)| note(id, body, "")));
    notes.reverse();
    Ok(request.page_of(&notes, 20))
}

fn named<'a>(site: &'a Site, request: &Request) -> Result<&'a Issue, Reply> {
    site.issues.get(&request.id("iid")).ok_or_else(|| not_found("Issue"))
}
