//! GitLab's webhooks: how they are set up, and what they send.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{merge_requests, not_found, pipelines, project_in_brief, required, user};
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{PROJECT, Site, now};
use crate::support::fake::webhooks::{Event, Hook, Message, delivery_id, sign};
use crate::support::forge::{MAINTAINER, State};

const EVENTS: [&str; 4] =
    ["push_events", "merge_requests_events", "note_events", "pipeline_events"];

pub(super) fn list(site: &mut Site, request: &Request) -> Answer {
    Ok(request.page_of(&site.webhooks.hooks.iter().map(shape).collect::<Vec<_>>(), 20))
}

/// It takes any number of hooks with one URL.
pub(super) fn create(site: &mut Site, request: &Request) -> Answer {
    let hook = Hook { id: site.next_id(), events: vec![EVENTS[0].to_owned()], ..Hook::default() };
    Ok(Reply::new(201, save(site, hook, request)?))
}

pub(super) fn update(site: &mut Site, request: &Request) -> Answer {
    let hook = site.webhooks.find(request.id("hook_id")).ok_or_else(|| not_found("Hook"))?;
    Ok(Reply::ok(save(site, hook, request)?))
}

fn save(site: &mut Site, mut hook: Hook, request: &Request) -> Result<Value, Reply> {
    required(request, "url")?.clone_into(&mut hook.url);
    hook.secret = request.text("token").map(str::to_owned).or(hook.secret);
    hook.signing_token = request.text("signing_token").map(str::to_owned).or(hook.signing_token);
    if hook.signing_token.as_deref().is_some_and(|token| signing_key(token).is_none()) {
        return Err(Reply::new(422, json!({ "message": { "signing_token": ["is invalid"] } })));
    }
    let is_wanted = |event: &&str| request.flag(event).unwrap_or_else(|| wants(&hook, event));
    hook.events = EVENTS.into_iter().filter(is_wanted).map(str::to_owned).collect();
    let shape = shape(&hook);
    site.webhooks.save(hook);
    Ok(shape)
}

fn shape(hook: &Hook) -> Value {
    let events = EVENTS.into_iter().map(|event| (event, wants(hook, event))).collect();
    let is_signed = hook.signing_token.is_some();
    joined(json!({ "id": hook.id, "url": hook.url, "signing_token_present": is_signed }), events)
}

fn wants(hook: &Hook, event: &str) -> bool {
    hook.events.iter().any(|wanted| wanted == event)
}

fn signing_key(token: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(token.strip_prefix("whsec_")?).ok()
}

pub(super) fn message(site: &Site, hook: &Hook, event: &Event) -> Option<Message> {
    let (setting, name, payload) = payload(site, event)?;
    if !wants(hook, setting) {
        return None;
    }
    let common = json!({ "project": project_in_brief(site, PROJECT), "user": user(MAINTAINER) });
    let (id, time, body) = (delivery_id(), now(), joined(payload, common).to_string());
    let mut headers = vec![
        ("content-type", "application/json".to_owned()),
        ("x-gitlab-event", name.to_owned()),
        // Events can share this one, so here they all do.
        ("x-gitlab-event-uuid", "00000000-0000-4000-8000-000000000000".to_owned()),
        ("idempotency-key", id.clone()),
        ("webhook-id", id.clone()),
        ("webhook-timestamp", time.to_string()),
    ];
    headers.extend(hook.secret.clone().map(|secret| ("x-gitlab-token", secret)));
    if let Some(key) = hook.signing_token.as_deref().and_then(signing_key) {
        let signature = BASE64_STANDARD.encode(sign(&key, &format!("{id}.{time}.{body}")));
        headers.push(("webhook-signature", format!("v1,{signature}")));
    }
    Some(Message { headers, body })
}

/// The hook's setting, the event's name, and the body.
fn payload(site: &Site, event: &Event) -> Option<(&'static str, &'static str, Value)> {
    let pull = |&number| site.find_pull(number).unwrap();
    let attributes = |number| {
        // Its dates are not those of the API.
        let time = "2020-01-01 00:00:00 UTC";
        let own = json!({ "created_at": time, "updated_at": time, "last_commit": { "id": pull(number).facts.head } });
        joined(merge_requests::in_brief(site, pull(number)), own)
    };
    let merge_request = |action, number| {
        let attributes = joined(attributes(number), json!({ "action": action }));
        let body = json!({ "object_kind": "merge_request", "object_attributes": attributes });
        ("merge_requests_events", "Merge Request Hook", body)
    };
    Some(match event {
        Event::Pushed { branch, before, after } => {
            let branch = format!("refs/heads/{branch}");
            let body =
                json!({ "object_kind": "push", "ref": branch, "before": before, "after": after });
            ("push_events", "Push Hook", body)
        }
        Event::Opened(number) => merge_request("open", number),
        Event::Updated(number) => merge_request("update", number),
        Event::Reopened(number) => merge_request("reopen", number),
        Event::Ended(number) if pull(number).facts.state == State::Merged => {
            merge_request("merge", number)
        }
        Event::Ended(number) => merge_request("close", number),
        Event::Commented(number) => {
            let comment = pull(number).comments.last().unwrap();
            let note = joined(
                merge_requests::note(pull(number), comment),
                json!({ "note": comment.body }),
            );
            let body = json!({ "object_kind": "note", "object_attributes": note, "merge_request": attributes(number) });
            ("note_events", "Note Hook", body)
        }
        Event::Checked(check) if check.repo != PROJECT => return None,
        Event::Checked(check) => {
            let pipeline = pipelines::pipeline(site, check.pipeline);
            let body = json!({ "object_kind": "pipeline", "object_attributes": pipeline, "merge_request": null });
            ("pipeline_events", "Pipeline Hook", body)
        }
    })
}
