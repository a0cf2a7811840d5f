//! The fake GitHub keeps to GitHub's description of its API, and a departure would be noticed.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

use std::fs;

use reqwest::blocking::Client;
use serde_json::{Value, json};
use url::Url;

use crate::forges::contract::webhooks::register;
use crate::forges::steps::{added, hosted, promote, propose, token_of};
use crate::support::fake::github::description::Operation;
use crate::support::fake::github::{APP_ID, GitHub};
use crate::support::forge::{BOT, Forge, Host, Outcome, Runner};
use crate::support::{World, wait_until};

/// No list is left empty, since an empty one suits any schema.
#[test]
fn every_route_of_the_fake_is_used_and_checked() {
    let (world, forge) = added::<GitHub>();
    let key = forge
        .install_app("contents:write pull_requests:write statuses:write checks:read issues:read");
    fs::write(world.path("app.pem"), key).unwrap();
    world.holdbay(&format!("repo set app --github-app {APP_ID} --app-key app.pem")).ok();
    register(&world, &world.server.url);
    register(&world, &world.server.url);

    let (agent, opened) = propose(&world, &forge);
    let second = agent.commit_file("more.txt");
    agent.push();
    promote(&world, &second).ok();
    for outcome in [Outcome::Running, Outcome::Passed, Outcome::Failed] {
        forge.report_ci(opened.number, Runner::BuiltIn, &format!("Job {outcome:?}"), outcome);
        forge.report_ci(opened.number, Runner::External, &format!("Status {outcome:?}"), outcome);
    }
    forge.comment(opened.number, "In the conversation");
    forge.comment_on_line(opened.number, "fix-1.txt", 1, "On a line");
    forge.review(opened.number, "In a review");
    world.holdbay("repo sync app").ok();
    assert_eq!(call(&world, &forge, "pulls", None)[0]["number"], opened.number);
    let issue = forge.report_issue("A bug", "It fails", &["Here too".to_owned()]);
    world.holdbay(&format!("task new app more --issue {issue}")).ok();

    wait_until("a token is revoked", || forge.requests_for("DELETE /installation/token") > 0);
    assert_eq!(forge.unused_routes(), [""; 0]);
    assert_eq!(forge.take_complaints(), [""; 0]);
}

#[test]
fn a_request_that_departs_from_it_is_complained_of() {
    let (world, forge) = hosted::<GitHub>();
    let status = format!("statuses/{}", world.maintainer.id("main"));
    for (route, body, complaint) in [
        ("pulls?status=open", None, "'status' was unexpected"),
        ("pulls?state=merged", None, "query/state"),
        ("pulls", Some(json!({ "title": "Fix", "head": "fix" })), "\"base\" is a required"),
        (&status, Some(json!({ "state": "passed" })), "body/state"),
        (&status, Some(json!({ "state": "success", "name": "x" })), "'name' was unexpected"),
        ("merges", Some(json!({})), "it has no route"),
    ] {
        call(&world, &forge, route, body);
        let complaints = forge.take_complaints();
        assert!(matches!(&complaints[..], [only] if only.contains(complaint)), "{complaints:?}");
    }
}

#[test]
fn a_reply_that_departs_from_it_is_complained_of() {
    let (world, forge) = added::<GitHub>();
    let number = propose(&world, &forge).1.number;
    let reply = call(&world, &forge, &format!("pulls/{number}"), None);
    let operation = Operation::named("GET /repos/{owner}/{repo}/pulls/{pull_number}");
    assert_eq!(operation.check_reply(200, &reply), [""; 0]);
    assert_eq!(operation.check_reply(201, &reply).len(), 1);
    assert_eq!(operation.check_reply(429, &json!({ "message": ["Slow down"] })).len(), 1);

    for (field, wrong) in [
        ("/state", json!("merged")),
        ("/merged", Value::Null),
        ("/body", json!(1)),
        ("/updated_at", json!("2020-01-01 00:00:00 UTC")),
        ("/head/repo/owner/html_url", json!("not a URL")),
        ("/base/repo/license", json!({})),
    ] {
        let mut damaged = reply.clone();
        *damaged.pointer_mut(field).unwrap() = wrong;
        let complaints = operation.check_reply(200, &damaged).join("\n");
        assert!(complaints.contains(&format!("reply{field}:")), "{field}: {complaints}");
    }
}

#[test]
#[should_panic(expected = "the fake forge complains")]
fn a_complaint_fails_its_story() {
    let (world, forge) = hosted::<GitHub>();
    call(&world, &forge, "pulls?status=open", None);
}

/// Asks as the bot for one of the repository's routes.
fn call(world: &World, forge: &GitHub, route: &str, body: Option<Value>) -> Value {
    let url = Url::parse(&forge.url()).unwrap();
    let url = url.join(&format!("/api/v3/repos{}/{route}", url.path())).unwrap();
    let client =
        Client::builder().no_proxy().tls_certs_only([]).user_agent("story").build().unwrap();
    let request = match body {
        Some(body) => client.post(url).json(&body),
        None => client.get(url),
    };
    request.bearer_auth(token_of(world, BOT)).send().unwrap().json().unwrap()
}
