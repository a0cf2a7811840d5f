//! What a task is given when it is made, and afterwards.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use super::{KEY, call, granted, with_grant};
use crate::support::Listener;

#[test]
fn access_that_cannot_work_makes_no_task() {
    let others = r#"
        [grants.private]
        url = "https://private.example"
        methods = ["GET"]
        paths = ["/"]
        repos = ["other"]
        [grants.rival]
        url = "https://rival.example"
        methods = ["GET"]
        paths = ["/"]
        env = { MODEL_URL = "{url}" }"#;
    let world = with_grant("https://model.example", others);
    let new = |flags: &str| world.holdbay(&format!("task new app fix {flags}"));

    new("--allow pipy").exits(2).says("did you mean `pypi`");
    new("--allow https://example.org/").exits(2).says("is not a host");
    new("--grant modle").exits(2).says("Did you mean model?");
    new("--grant private").exits(1).says("is not for app");
    new("--grant model,rival").exits(1).says("both set MODEL_URL");
    new("--issue #41").exits(1).says("plain git has no issues");
    fs::write(world.path("model.key"), format!("API_KEY={KEY}")).unwrap();
    new("--grant model").exits(1).says("holds more than a key").omits(KEY);
    fs::remove_file(world.path("model.key")).unwrap();
    new("--grant model").exits(1).says("model.key");
    assert_eq!(world.json("task list")["tasks"], json!([]));
    world.agent("fix").holdbay("issue").exits(2).says("was given no issue");
}

#[test]
fn a_task_has_the_settings_hosts_and_its_own_and_can_be_given_more() {
    let settings = "[access]\nallow = ['go']\nprivate_hosts = ['mirror.example']\n\
                    [repos.app.access]\nallow = ['*.example.org']";
    let world = with_grant("https://model.example", settings);
    world.holdbay("task new app fix --allow example.net:8443").ok();
    let widen = |token: &str| {
        let request = world.request(Method::POST, "/api/v1/tasks/1/access").bearer_auth(token);
        request.json(&json!({ "allow": ["nuget"], "grants": ["model"] })).send().unwrap()
    };

    assert_eq!(widen(&world.agent("other").token).status(), 403);
    let hosts = "api.nuget.org example.net:8443 *.example.org proxy.golang.org sum.golang.org";
    let expected = json!({
        "hosts": hosts.split(' ').collect::<Vec<_>>(),
        "private_hosts": ["mirror.example"],
        "variables": { "MODEL_KEY": "{token}", "MODEL_URL": "{gateway}/grants/model" },
    });
    assert_eq!(widen(&world.owner_token()).json::<Value>().unwrap(), expected);
    world.holdbay("log").ok().says("gave the task the grant model, api.nuget.org");
}

#[test]
fn task_new_prints_a_grants_variables() {
    let world = with_grant("https://model.example", "");
    let made = world.holdbay("task new app fix --grant model").ok().omits(KEY);
    made.says("export MODEL_KEY=hbt_").says(&format!("{}/grants/model", world.server.url));
}

#[test]
fn a_grant_that_the_operator_takes_back_ends_for_tasks_that_have_it() {
    let service = Listener::start();
    let mut world = with_grant(&service.url(""), "");
    let agent = granted(&world);
    world.restart_with_settings("");
    assert_eq!(call(&world, &agent, Method::GET, "/v1/messages").send().unwrap().status(), 403);
}
