//! A change, from its first reading to the forge.

use serde_json::{Value, json};

use super::{LOG_CHECK, LOG_STATUS, Tour};
use crate::routes::call::{Call, Open, Role};

const VIEWERS: Open = Open::To(Role::Viewer);
const REVIEWERS: Open = Open::To(Role::Reviewer);

pub(super) fn read_and_discuss(tour: &mut Tour<'_>) {
    let parts = ["?all=true", "/1", "/3", "/1/diff?to=1", "/1/revisions/1/transcript"];
    tour.get(VIEWERS, "/api/v1/changes", &parts);
    let log =
        Call::new(VIEWERS, &format!("GET /api/v1/changes/1/revisions/1/checks/{LOG_CHECK}/log"));
    tour.make(&log.gets(LOG_STATUS));
    tour.get(VIEWERS, "/api/v1/events", &["?limit=5&repo=app", "/export/jsonl", "/export/csv"]);

    let change = tour.stage.change(1);
    let (commit, base) = (&change["commit"], &change["merge_base"]);
    let tick = json!({ "commit": commit, "merge_base": base, "path": "logo.gif", "viewed": true });
    tour.api(REVIEWERS, "POST changes/1/viewed", &tick);
    tour.get(REVIEWERS, "/api/v1/changes/1", &["/viewed"]);
    let secret = &tour.stage.change(2)["findings"][0]["fingerprint"];
    tour.api(REVIEWERS, "POST changes/2/reveal", &json!({ "fingerprint": secret }));

    tour.api(REVIEWERS, "POST preview", &json!({ "body": "*Why?*" }));
    let comment = json!({ "body": "Why?", "path": "src/lib.rs", "start_line": 10 });
    tour.api(REVIEWERS, "POST changes/1/threads", &comment);
    let draft = json!({ "body": "A draft", "draft": true });
    let thread = tour.api(REVIEWERS, "POST changes/1/threads/1/reply", &draft);
    let drafted = format!("changes/1/drafts/{}", thread["comments"][1]["id"]);
    tour.api(REVIEWERS, &format!("PATCH {drafted}"), &json!({ "body": "A better draft" }));
    tour.api(REVIEWERS, &format!("DELETE {drafted}"), &Value::Null);
    tour.api(REVIEWERS, "POST changes/1/threads", &draft);
    for action in ["send-drafts", "threads/1/resolve", "threads/1/reopen"] {
        tour.api(REVIEWERS, &format!("POST changes/1/{action}"), &Value::Null);
    }
    tour.get(VIEWERS, "/api/v1/changes/1", &["/threads"]);
}

pub(super) fn decide(tour: &mut Tour<'_>) {
    let from_forge = &tour.stage.change(3)["pull_request"]["comments"][0]["id"];
    tour.api(REVIEWERS, "POST changes/3/forward", &json!({ "comments": [from_forge] }));

    let change = tour.stage.change(1);
    let (commit, finding) = (&change["commit"], &change["findings"][0]["fingerprint"]);
    for (action, body) in [
        ("send-finding", json!({ "fingerprint": finding })),
        ("request-changes", json!({ "message": "Run the test", "revision": 1 })),
        ("recheck", json!({ "check": "model" })),
        ("waive", json!({ "fingerprint": finding, "reason": "It is slow" })),
        ("override", json!({ "commit": commit, "check": "test-run", "reason": "I ran them" })),
        ("approve", json!({ "commit": commit, "way": { "to": "branch" } })),
        ("promote", json!({ "commit": commit, "title": "Skip a slow test" })),
    ] {
        tour.api(REVIEWERS, &format!("POST changes/1/{action}"), &body);
    }

    // With a second change open, its task's token outlives the closing of the first.
    tour.stage.agents[1].git("push origin HEAD:second").ok();
    tour.api(REVIEWERS, "POST changes/2/close", &json!({ "keep_pull_request": false }));
    tour.api(REVIEWERS, "POST changes/2/reopen", &Value::Null);
}
