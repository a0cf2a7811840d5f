//! GitHub's webhooks: how they are set up, and what they send.

use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use super::shapes::{self, LONG_AGO};
use super::{VERSION, checks, comments, invalid, not_found};
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{PROJECT, Place, Site};
use crate::support::fake::webhooks::{Event, Hook, Message, delivery_id, sign};
use crate::support::forge::{MAINTAINER, Outcome, Runner};

pub(super) fn list(site: &mut Site, request: &Request) -> Answer {
    let hooks = site.webhooks.hooks.iter().map(|hook| shape(site, hook));
    Ok(request.page_of(&hooks.collect::<Vec<_>>(), 30))
}

pub(super) fn create(site: &mut Site, request: &Request) -> Answer {
    let url =
        request.body["config"]["url"].as_str().ok_or_else(|| invalid("Hook", "url is missing"))?;
    if site.webhooks.hooks.iter().any(|hook| hook.url == url) {
        return Err(invalid("Hook", "Hook already exists on this repository"));
    }
    let hook = Hook { id: site.next_id(), events: vec!["push".to_owned()], ..Hook::default() };
    Ok(Reply::new(201, save(site, hook, request)))
}

pub(super) fn update(site: &mut Site, request: &Request) -> Answer {
    let hook = site.webhooks.find(request.id("hook_id")).ok_or_else(not_found)?;
    Ok(Reply::ok(save(site, hook, request)))
}

/// A new `config` replaces the old one whole, with its secret.
fn save(site: &mut Site, mut hook: Hook, request: &Request) -> Value {
    if let config @ Value::Object(_) = &request.body["config"] {
        config["url"].as_str().unwrap_or_default().clone_into(&mut hook.url);
        hook.secret = config["secret"].as_str().map(str::to_owned);
        hook.wants_json = config["content_type"] == "json";
    }
    if let Ok(events) = serde_json::from_value(request.body["events"].clone()) {
        hook.events = events;
    }
    let shape = shape(site, &hook);
    site.webhooks.save(hook);
    shape
}

fn shape(site: &Site, hook: &Hook) -> Value {
    let url = format!("{}/hooks/{}", shapes::repository_api(site, PROJECT), hook.id);
    let content_type = if hook.wants_json { "json" } else { "form" };
    let shape = json!({
        "id": hook.id, "type": "Repository", "name": "web", "active": true, "events": hook.events,
        "config": { "url": hook.url, "content_type": content_type, "secret": "********" },
        "url": url, "created_at": LONG_AGO, "updated_at": LONG_AGO,
        "last_response": { "code": null, "status": "unused", "message": null },
    });
    joined(shape, shapes::urls(&url, "test ping"))
}

pub(super) fn message(site: &Site, hook: &Hook, event: &Event) -> Option<Message> {
    let (name, payload) = payload(site, event);
    hook.events.iter().find(|wanted| *wanted == name || *wanted == "*")?;
    let repository = shapes::repository(site, PROJECT);
    let common = json!({ "repository": repository, "sender": shapes::user(site, MAINTAINER) });
    let json = joined(payload, common).to_string();
    let (content_type, body) = if hook.wants_json {
        ("application/json", json)
    } else {
        let form = Serializer::new(String::new()).append_pair("payload", &json).finish();
        ("application/x-www-form-urlencoded", form)
    };
    let mut headers = vec![
        ("content-type", content_type.to_owned()),
        ("x-github-event", name.to_owned()),
        ("x-github-delivery", delivery_id()),
        ("x-github-hook-id", hook.id.to_string()),
        ("x-github-enterprise-version", VERSION.to_owned()),
    ];
    if let Some(secret) = &hook.secret {
        let signature = hex::encode(sign(secret.as_bytes(), &body));
        headers.push(("x-hub-signature-256", format!("sha256={signature}")));
    }
    Some(Message { headers, body })
}

fn payload(site: &Site, event: &Event) -> (&'static str, Value) {
    let pull_request = |action, &number| {
        let pull = shapes::pull(site, site.find_pull(number).unwrap());
        ("pull_request", json!({ "action": action, "number": number, "pull_request": pull }))
    };
    match event {
        Event::Pushed { branch, before, after } => (
            "push",
            json!({ "ref": format!("refs/heads/{branch}"), "before": before, "after": after }),
        ),
        Event::Opened(number) => pull_request("opened", number),
        Event::Updated(number) => pull_request("synchronize", number),
        Event::Reopened(number) => pull_request("reopened", number),
        Event::Ended(number) => pull_request("closed", number),
        Event::Commented(number) => comment_payload(site, *number),
        Event::Checked(check) if check.runner == Runner::External => {
            ("status", joined(checks::status(site, check), json!({ "sha": check.commit })))
        }
        Event::Checked(check) => {
            let action = if check.outcome == Outcome::Running { "created" } else { "completed" };
            ("check_run", json!({ "action": action, "check_run": checks::run(site, check) }))
        }
    }
}

fn comment_payload(site: &Site, number: u64) -> (&'static str, Value) {
    let pull = site.find_pull(number).unwrap();
    let comment = pull.comments.last().unwrap();
    let (said, brief) = (comments::shape(site, pull, comment), shapes::pull_in_brief(site, pull));
    match comment.place {
        Place::Conversation => {
            let issue = json!({ "number": number, "pull_request": { "url": brief["url"] } });
            ("issue_comment", json!({ "action": "created", "comment": said, "issue": issue }))
        }
        Place::Line(..) => (
            "pull_request_review_comment",
            json!({ "action": "created", "comment": said, "pull_request": brief }),
        ),
        Place::Review => (
            "pull_request_review",
            json!({ "action": "submitted", "review": said, "pull_request": brief }),
        ),
    }
}
