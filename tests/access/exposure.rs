//! What a person is told of all that the agent had from outside.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{call, granted, with_grant};
use crate::support::{Listener, World, github_token};

fn observe(world: &World, token: &str, task: i64, seen: &Value) -> StatusCode {
    let request = world.request(Method::POST, &format!("/api/v1/tasks/{task}/exposure"));
    request.bearer_auth(token).json(seen).send().expect("an answer").status()
}

fn run(backend: &str, resumed: bool) -> Value {
    json!({ "kind": "run", "backend": backend, "resumed": resumed })
}

#[test]
fn only_a_task_that_was_watched_throughout_is_said_to_have_had_nothing() {
    let world = World::new();
    let owner = world.owner_token();
    let cases = [
        (vec![], "not-watched", "unknown", "it was not watched"),
        (vec![run("bubblewrap", true)], "partly-watched", "unknown", "began outside a sandbox"),
        (vec![run("container", false), run("user", true)], "separate-user", "unknown", "separate"),
        (vec![run("bubblewrap", false)], "watched", "nothing-from-outside", "reached no host"),
    ];
    for (runs, coverage, injection, words) in cases {
        let (agent, _) = world.pushed(coverage);
        let id = agent.task_id;
        assert_eq!(observe(&world, &agent.token, id, &run("bubblewrap", false)), 403);
        for seen in &runs {
            assert_eq!(observe(&world, &owner, id, seen), 200);
        }
        let exposure = &world.json(&format!("show {id}"))["exposure"];
        assert_eq!([&exposure["coverage"], &exposure["injection"]], [coverage, injection]);
        assert!(world.page(&format!("/changes/{id}")).contains(words), "{words}");
    }
}

#[test]
fn calls_hosts_and_denials_are_shown_counted_masked_and_as_text() {
    let service = Listener::start();
    let world = with_grant(&service.url(""), "");
    let (agent, owner, secret) = (granted(&world), world.owner_token(), github_token());
    for path in ["/v1/messages?a=1", "/v1/messages", &format!("/v1/messages/{secret}")] {
        call(&world, &agent, Method::POST, path).send().unwrap();
    }
    observe(&world, &owner, 1, &json!({ "kind": "host", "host": "docs.example.org:443" }));
    let target = format!("/<planted>\u{1b}[2J/{secret}");
    observe(
        &world,
        &owner,
        1,
        &json!({ "kind": "denial", "target": target, "reason": "closed-route" }),
    );

    let first = json!({ "grant": "model", "model": false, "method": "POST", "path": "/v1/messages", "count": 2 });
    assert_eq!(world.json("show 1")["exposure"]["calls"][0], first);
    let summary = "Prompt injection was possible: the agent called 1 service and reached 1 host. \
                   Holdbay did not run it, so it was not watched.";
    let shown = world.holdbay("show 1").ok().says(summary).says("docs.example.org:443");
    shown.says("model POST /v1/messages (2 times)").says("/<planted>").omits("\u{1b}");
    let page = world.page("/changes/1");
    assert!(page.contains(summary) && page.contains("planted") && !page.contains("<planted>"));
    assert!(!world.has_recorded(&secret));
}

#[test]
fn a_call_to_the_agents_own_model_is_listed_and_raises_no_warning() {
    let service = Listener::start();
    let world = with_grant(&service.url(""), "model = true");
    let (agent, owner) = (granted(&world), world.owner_token());
    let injection = || world.json("show 1")["exposure"]["injection"].clone();
    call(&world, &agent, Method::POST, "/v1/messages").send().unwrap();
    assert_eq!(injection(), "unknown");

    observe(&world, &owner, 1, &run("bubblewrap", false));
    assert_eq!(injection(), "model-only");
    world.holdbay("show 1").ok().says("called only its model").says("model POST /v1/messages");

    observe(&world, &owner, 1, &json!({ "kind": "host", "host": "docs.example.org:443" }));
    assert_eq!(injection(), "possible");
    world.holdbay("show 1").ok().says("possible: the agent reached 1 host.");
}

#[test]
fn a_secret_in_a_host_name_is_masked_even_if_a_client_made_its_letters_small() {
    let world = World::new();
    let (id, owner) = (world.agent("fix").task_id, world.owner_token());
    let secret = ["akia", "q7zl4xw2", "m5rd3tyb"].concat();
    let host = format!("{secret}.example.org:443");
    observe(&world, &owner, id, &json!({ "kind": "host", "host": host }));
    observe(&world, &owner, id, &json!({ "kind": "host", "host": host.to_uppercase() }));
    observe(
        &world,
        &owner,
        id,
        &json!({ "kind": "denial", "target": host, "reason": "unresolved" }),
    );

    assert_eq!(
        world.json("task show 1")["exposure"]["hosts"],
        json!(["akia…3tyb.example.org:443"])
    );
    assert!(!world.has_recorded(&secret));
}

#[test]
fn a_task_that_pushed_nothing_shows_its_access_and_its_exposure() {
    let world = with_grant("https://model.example", "[access]\nallow = ['nuget']");
    let agent = world.agent_for("app fix --grant model");
    call(&world, &agent, Method::DELETE, "/v1/keys").send().unwrap();
    agent.tells("stuck", "Give me more").ok();

    let (shown, page) = (world.holdbay("task show 1").ok().stdout, world.page("/tasks/1"));
    for words in ["api.nuget.org", "DELETE /grants/model/v1/keys", "it was not watched"] {
        assert!(shown.contains(words) && page.contains(words), "{words}");
    }
    assert!(["/", "/tasks"].iter().all(|it| world.page(it).contains(r#"href="/tasks/1""#)));
    world.holdbay("task show 2").exits(2).says("no task 2");
}

#[test]
fn a_flood_is_bounded_and_hides_nothing() {
    let service = Listener::start();
    let world = with_grant(&service.url(""), "");
    let (agent, owner) = (granted(&world), world.owner_token());
    for number in 0..202 {
        call(&world, &agent, Method::GET, &format!("/v1/messages/{number}")).send().unwrap();
        call(&world, &agent, Method::GET, &format!("/{number}{}", "x".repeat(999))).send().unwrap();
        let host = json!({ "kind": "host", "host": format!("{number}.example.org:443") });
        assert_eq!(observe(&world, &owner, 1, &host), if number < 200 { 200 } else { 409 });
    }

    let exposure = &world.json("show 1")["exposure"];
    let lengths =
        ["calls", "hosts", "denials"].map(|list| exposure[list].as_array().unwrap().len());
    assert_eq!(lengths, [201, 200, 200]);
    let rest =
        json!({ "grant": "model", "model": false, "method": "GET", "path": null, "count": 2 });
    assert_eq!([&exposure["calls"][200], &exposure["unlisted_denials"]], [&rest, &json!(2)]);
    assert!(exposure["denials"][0]["target"].as_str().unwrap().ends_with("x… (cut short)"));
    let page = world.page("/changes/1");
    assert!(page.contains("202 calls through grants") && page.contains("202 requests denied"));
}
