//! An agent that has only its remote's URL and an HTTP client.

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use super::blocked;
use crate::support::{Agent, World};

/// As `curl "$url/ROUTE"` sends it.
pub(super) fn at_clone(
    world: &World,
    agent: &Agent,
    method: Method,
    route: &str,
) -> RequestBuilder {
    world.request(method, &format!("/git/app.git/{route}")).basic_auth("agent", Some(&agent.token))
}

/// The status and the body of a reply in plain text.
#[track_caller]
pub(super) fn plain(request: RequestBuilder) -> (u16, String) {
    let reply = request.send().unwrap();
    assert_eq!(reply.headers()["content-type"], "text/plain; charset=utf-8");
    (reply.status().as_u16(), reply.text().unwrap())
}

#[test]
fn the_clones_url_takes_and_gives_plain_text() {
    let world = World::new();
    let agent = blocked(&world, "fix");
    let get = |route| plain(at_clone(&world, &agent, Method::GET, route));
    let post =
        |route, body| plain(at_clone(&world, &agent, Method::POST, route).body::<&str>(body));

    assert!(get("help").1.contains("$url/stuck"));
    assert_eq!(get("status"), (200, agent.holdbay("status").ok().stdout));
    assert!(get("wait").1.starts_with("blocked: "));
    assert_eq!(post("summary?change=1", "a=1&b=100%").0, 200);
    assert_eq!(world.json("show 1")["summary"]["text"], "a=1&b=100%");
    assert_eq!(post("stuck", "No way.").0, 200);
    assert!(get("wait?timeout=0").1.starts_with("timeout: "));

    let (status, text) = get("statu");
    assert!(status == 404 && text.contains("/help"), "{status} {text}");

    let latin1 = at_clone(&world, &agent, Method::POST, "stuck").body(b"caf\xe9".to_vec());
    for ((status, text), cause) in [
        (post("stuck", ""), "the reason is empty"),
        (post("stuck?chnage=1", "No way."), "unknown field `chnage`"),
        (plain(latin1), "the message is not UTF-8"),
        (get("wait?timeout=soon"), "not a length of time"),
        (get("wait?timeout=2h"), "at most an hour"),
    ] {
        assert!(status == 400 && text.contains(cause), "{status} {text}");
    }
}

#[test]
fn json_is_there_for_the_asking_and_always_in_the_api() {
    let world = World::new();
    let agent = blocked(&world, "fix");
    let json = |request: RequestBuilder| request.send().unwrap().json::<Value>().unwrap();
    let asking = |method, route| {
        at_clone(&world, &agent, method, route).header("accept", "application/json")
    };

    let status = json(world.request(Method::GET, "/api/v1/agent/status").bearer_auth(&agent.token));
    assert_eq!(
        (&status["task"]["name"], &status["changes"][0]["blocks"]),
        (&json!("fix"), &json!(1))
    );
    assert_eq!(json(asking(Method::GET, "status")), status);
    assert_eq!(
        json(asking(Method::POST, "stuck").json(&json!({ "message": "No way." })))["change"],
        1
    );
    assert_eq!(world.json("show 1")["stuck"]["reason"], "No way.");
    assert_eq!(json(asking(Method::POST, "stuck"))["error"]["kind"], "invalid");
}

#[test]
fn every_route_needs_a_task_token() {
    let world = World::new();
    let reads = ["status", "wait?timeout=0"].map(|action| (Method::GET, action));
    let writes = ["summary", "stuck", "reply"].map(|action| (Method::POST, action));
    let routes = reads.into_iter().chain(writes).flat_map(|(method, action)| {
        ["/api/v1/agent", "/git/app.git"].map(|door| (method.clone(), format!("{door}/{action}")))
    });
    for (method, route) in routes.chain([(Method::POST, "/mcp".to_owned())]) {
        let request = || world.request(method.clone(), &route);
        for request in [request(), request().bearer_auth(world.owner_token())] {
            assert_eq!(request.send().unwrap().status(), 401, "{route}");
        }
    }
}

#[test]
fn a_new_task_comes_with_a_prompt_that_holds_no_token() {
    let world = World::new();
    let task = world.json("task new app fix");
    let prompt = task["prompt"].as_str().unwrap();
    assert!(!prompt.contains(task["token"].as_str().unwrap()));
    for action in ["status", "wait", "reply", "stuck"] {
        assert!(prompt.contains(&format!("holdbay agent {action}")), "{prompt}");
    }
    world.holdbay("task new app next").ok().says(prompt);
}
