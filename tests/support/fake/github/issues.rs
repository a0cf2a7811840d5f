//! Issues, among which GitHub also serves pull requests.

use serde_json::{Value, json};

use super::shapes::{self, LONG_AGO};
use super::{comments, forbidden, not_found};
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{Level, PROJECT, Site};
use crate::support::forge::{MAINTAINER, VISITOR};

pub(super) fn get(site: &mut Site, request: &Request) -> Answer {
    let number = request.id("issue_number");
    if let Some(issue) = site.issues.get(&number) {
        return Ok(Reply::ok(shape(site, number, &issue.title, &issue.body)));
    }
    let pull = &site.find_pull(number).ok_or_else(not_found)?.facts;
    let links = joined(shapes::urls(&pull.url, "html diff patch"), json!({ "url": pull.url }));
    let issue = shape(site, number, &pull.title, &pull.description);
    Ok(Reply::ok(joined(issue, json!({ "pull_request": links }))))
}

/// The permission that it takes depends on what has the number.
pub(super) fn conversation(site: &mut Site, request: &Request) -> Answer {
    let number = request.id("issue_number");
    let permission = if site.issues.contains_key(&number) { "issues" } else { "pull_requests" };
    if !request.caller.may(permission, Level::Read) {
        return Err(forbidden(request));
    }
    let Some(issue) = site.issues.get(&number) else {
        return comments::conversation(site, request);
    };
    let url = address(site, number);
    let comments = (1_u64..).zip(&issue.comments).map(|(id, body)| {
        json!({
            "id": id, "node_id": "C_1", "body": body, "url": url, "html_url": url, "issue_url": url,
            "user": shapes::user(site, MAINTAINER), "author_association": "OWNER",
            "created_at": LONG_AGO, "updated_at": LONG_AGO,
        })
    });
    Ok(request.page_of(&comments.collect::<Vec<_>>(), 30))
}

fn shape(site: &Site, number: u64, title: &str, body: &str) -> Value {
    let url = address(site, number);
    let issue = json!({
        "id": number, "node_id": "I_1", "number": number, "url": url, "state": "open",
        "html_url": format!("{}/issues/{number}", site.web_url(PROJECT)),
        "title": title, "body": Some(body).filter(|body| !body.is_empty()),
        "user": shapes::user(site, VISITOR), "author_association": "NONE",
        "labels": [], "assignee": null, "milestone": null, "locked": false, "comments": 0,
        "created_at": LONG_AGO, "updated_at": LONG_AGO, "closed_at": null,
    });
    joined(issue, shapes::urls(&url, "repository labels comments events"))
}

fn address(site: &Site, number: u64) -> String {
    format!("{}/issues/{number}", shapes::repository_api(site, PROJECT))
}
