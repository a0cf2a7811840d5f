//! Tasks, repos, webhooks and people.

use hmac::{Hmac, KeyInit, Mac};
use reqwest::Method;
use serde_json::{Value, json};
use sha2::Sha256;

use super::Tour;
use crate::routes::call::{Call, Open, Role};
use crate::support::forge::{BOT, Host};

const VIEWERS: Open = Open::To(Role::Viewer);
const REVIEWERS: Open = Open::To(Role::Reviewer);
const ADMINS: Open = Open::To(Role::Admin);

pub(super) fn visit(tour: &mut Tour<'_>) {
    tasks(tour);
    repos(tour);
    webhooks(tour);
    people(tour);
    tour.api(ADMINS, "POST notices/test", &json!({}));
    tour.api(ADMINS, "POST prune", &json!({ "dry_run": true, "expired_tasks": "0s" }));
}

fn tasks(tour: &mut Tour<'_>) {
    let new = json!({ "repo": "app", "name": "spare", "ttl": "1h", "allow": ["example.org"] });
    let task = tour.api(REVIEWERS, "POST tasks", &new);
    let stuck = tour.stage.world.request(Method::POST, "/api/v1/agent/stuck");
    let stuck = stuck.bearer_auth(task["token"].as_str().unwrap());
    stuck.json(&json!({ "message": "Which file?" })).send().unwrap().error_for_status().unwrap();
    tour.get(VIEWERS, "/api/v1/", &["changes"]);
    for (action, body) in [
        ("answer", json!({ "message": "src/lib.rs" })),
        ("access", json!({ "grants": ["service"] })),
        ("exposure", json!({ "kind": "run", "backend": "bubblewrap", "resumed": false })),
        ("exposure", json!({ "kind": "denial", "target": "example.net", "reason": "not-allowed" })),
        ("renew", json!({ "ttl": "2h" })),
        ("end-run", json!({ "token": task["token"] })),
        ("resume", json!({})),
        ("revoke", Value::Null),
    ] {
        tour.api(REVIEWERS, &format!("POST tasks/{}/{action}", task["id"]), &body);
    }
    tour.get(VIEWERS, "/api/v1/tasks", &["", "/1", "/1/access", "/1/exposure", "/4/exposure"]);
}

fn repos(tour: &mut Tour<'_>) {
    let hub = &tour.stage.hub;
    let new = json!({ "name": "copy", "url": hub.url(), "token": hub.token(BOT) });
    tour.api(ADMINS, "POST repos", &new);
    tour.api(ADMINS, "PATCH repos/copy", &json!({ "promotion": { "squash": true } }));
    tour.api(REVIEWERS, "POST repos/copy/sync", &Value::Null);
    tour.get(VIEWERS, "/api/v1/", &["repos"]);
    tour.api(ADMINS, "DELETE repos/copy?force=true", &Value::Null);
    let with_progress = Call::new(ADMINS, "POST /api/v1/repos").json(&new);
    tour.make(&with_progress.header("accept", "application/x-ndjson"));
}

/// The signature is the only credential.
fn webhooks(tour: &mut Tour<'_>) {
    let by_hand = json!({ "url": tour.stage.world.server.url, "by_hand": true });
    let hook = tour.api(ADMINS, "POST repos/hub/webhook", &by_hand);
    let key = Hmac::<Sha256>::new_from_slice(hook["secret"].as_str().unwrap().as_bytes()).unwrap();
    let signature =
        format!("sha256={}", hex::encode(key.chain_update("{}").finalize().into_bytes()));
    let delivery =
        |open| Call::new(open, "POST /hooks/hub").header("x-github-event", "ping").body("{}");
    tour.make(&delivery(Open::ToNone));
    tour.make(&delivery(Open::ToAll).header("x-hub-signature-256", &signature).gets(202));
}

fn people(tour: &mut Tour<'_>) {
    tour.api(ADMINS, "POST people", &json!({ "name": "bob", "role": "viewer" }));
    tour.api(ADMINS, "PATCH people/bob", &json!({ "email": "bob@example.org" }));
    tour.get(ADMINS, "/api/v1/", &["people"]);
    tour.api(ADMINS, "DELETE people/bob/invitation", &Value::Null);
    let invitation = tour.api(ADMINS, "POST people/bob/invitation", &json!({ "ttl": "1h" }));
    tour.stage.world.follow(invitation["url"].as_str().unwrap()).unwrap();
    tour.api(ADMINS, "POST people/bob/reset", &Value::Null);
    tour.api(ADMINS, "DELETE people/bob", &Value::Null);

    let identity = json!({ "identity": "Ada <ada@example.org>" });
    tour.api(REVIEWERS, "POST identity", &identity);
    tour.api(VIEWERS, "POST tokens", &json!({ "name": "script", "ttl": "1h" }));
    tour.get(VIEWERS, "/api/v1/", &["me", "identity", "tokens"]);
    tour.api(VIEWERS, "DELETE tokens/script", &Value::Null);
}
