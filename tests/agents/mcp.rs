//! MCP's transport, message by message. `services::mcp` has the official client do the rest.

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::support::{Agent, World};

fn message(world: &World, agent: &Agent, method: &str, params: &Value) -> RequestBuilder {
    let request = world.request(Method::POST, "/mcp").bearer_auth(&agent.token);
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    request.header("accept", "application/json, text/event-stream").json(&body)
}

fn result(request: RequestBuilder) -> Value {
    request.send().unwrap().error_for_status().unwrap().json::<Value>().unwrap()["result"].take()
}

#[test]
fn each_older_handshake_is_answered_in_its_own_version() {
    let world = World::new();
    let agent = world.agent("fix");
    for version in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = json!({ "name": "story", "version": "1" });
        let hello = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client });
        let greeting = result(message(&world, &agent, "initialize", &hello));
        assert_eq!(greeting["protocolVersion"], version);
        assert_eq!(greeting["serverInfo"]["name"], "holdbay");

        let list = message(&world, &agent, "tools/list", &json!({}));
        let list = result(list.header("mcp-protocol-version", version));
        let names: Vec<_> =
            list["tools"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(names, ["issue", "log", "reply", "status", "stuck", "summary", "wait"]);
        assert_eq!(list["tools"][4]["inputSchema"]["required"], json!(["message"]));
        assert!(!list.to_string().contains("null"), "{list:#}");
    }
    assert!(!world.log().contains("story"), "what a client says of itself is not logged");
}

#[test]
fn an_agent_may_use_any_host_name_and_a_web_page_none() {
    let world = World::new();
    let agent = world.agent("fix");
    let list = || message(&world, &agent, "tools/list", &json!({}));
    assert_eq!(list().header("host", "holdbay.test:7700").send().unwrap().status(), 200);
    assert_eq!(list().header("origin", &world.server.url).send().unwrap().status(), 403);
}

#[test]
fn a_refusal_is_a_result_that_the_model_can_read() {
    let world = World::new();
    let agent = world.agent("fix");
    let call = |name: &str, arguments: Value| {
        let params = json!({ "name": name, "arguments": arguments });
        let outcome = result(message(&world, &agent, "tools/call", &params));
        (outcome["isError"] == true, outcome["content"][0]["text"].as_str().unwrap().to_owned())
    };
    assert_eq!(
        call("stuck", json!({ "message": "" })),
        (true, "the reason is empty. Write a few words.".into())
    );
    assert!(call("issue", json!({})).1.starts_with("this task was given no issue"));

    world.holdbay("task revoke 1").ok();
    let (is_error, text) = call("status", json!({}));
    assert!(is_error && text.contains("was revoked") && !text.contains("fix"), "{text}");
    let (is_error, text) = call("wait", json!({}));
    assert!(!is_error && text.starts_with("revoked: "), "{text}");
}
