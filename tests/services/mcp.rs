//! The official MCP SDK's client plays the agent, with the old handshake and with the new.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Agent, World, isolated, library_with_ignored_test, wait_until};

/// `mcp-client.mjs`, which calls a tool for each line that it reads.
struct Client {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn connect(world: &World, agent: &Agent, version: &str) -> Self {
        let sdk = std::env::var_os("HOLDBAY_TEST_MCP").expect("run this with tests/services/run");
        // Node looks for packages beside the script.
        let script = world.path("mcp-client.mjs");
        std::fs::write(&script, include_str!("mcp-client.mjs")).unwrap();
        let packages = PathBuf::from(sdk).join("node_modules");
        std::os::unix::fs::symlink(packages, world.path("node_modules")).unwrap();
        let mut node = isolated("node", &agent.path);
        node.arg(script).args([&format!("{}/mcp", world.server.url), version]);
        node.env("HOLDBAY_TASK_TOKEN", &agent.token).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = node.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, replies }
    }

    fn send(&mut self, tool: &str, arguments: &Value) {
        let call = json!({ "name": tool, "arguments": arguments });
        writeln!(self.process.stdin.as_mut().unwrap(), "{call}").unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().expect("the client gave up").unwrap()).unwrap()
    }

    #[track_caller]
    fn hears(&mut self, text: &str) {
        let result = self.next();
        let said = result["content"][0]["text"].as_str().unwrap();
        assert!(result["isError"] != true && said.contains(text), "no {text:?} in {result:#}");
    }

    #[track_caller]
    fn calls(&mut self, tool: &str, arguments: &Value, text: &str) {
        self.send(tool, arguments);
        self.hears(text);
    }

    /// Has the client wait while a person acts.
    #[track_caller]
    fn waits_for(&mut self, world: &World, act: impl FnOnce(), text: &str) {
        let before = world.waits_begun();
        self.send("wait", &json!({}));
        wait_until("the client waits", || world.waits_begun() > before);
        act();
        self.hears(text);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn completes_the_agents_side(version: &str) {
    let world = World::new();
    let agent = world.agent_for("app fix -m Triple-numbers");
    let mut client = Client::connect(&world, &agent, version);
    let tools = ["issue", "log", "reply", "status", "stuck", "summary", "wait"];
    assert_eq!(client.next(), json!({ "version": version, "tools": tools }));
    client.calls("status", &json!({}), "Triple-numbers");

    agent.write("src/lib.rs", library_with_ignored_test()).commit("Try");
    agent.push();
    client.calls("wait", &json!({}), "blocked: Change 1");
    client.calls("stuck", &json!({ "message": "The test wants 4." }), "a person's turn");
    assert_eq!(world.json("show 1")["stuck"]["reason"], "The test wants 4.");
    let comment = || {
        let request = world.request(Method::POST, "/api/v1/changes/1/threads");
        let request = request.bearer_auth(world.owner_token());
        request.json(&json!({ "body": "Keep it." })).send().unwrap().error_for_status().unwrap();
    };
    client.waits_for(&world, comment, "| Keep it.");

    agent.git("reset --hard origin/main").ok();
    let commit = agent.commit_file("triple.txt");
    agent.push();
    client.calls("wait", &json!({}), "Threads to answer: 1.");
    client.calls("reply", &json!({ "thread": 1, "message": "Kept." }), "thread 1");
    client.calls("summary", &json!({ "message": "Adds a file." }), "is set");
    assert_eq!(world.json("show 1")["summary"]["text"], "Adds a file.");
    client.calls("wait", &json!({ "timeout_seconds": 0 }), "timeout: ");
    let promote = || drop(world.holdbay(&format!("promote 1 --approve {commit}")).ok());
    client.waits_for(&world, promote, "promoted: Change 1");
}

#[test]
fn with_the_initialize_handshake() {
    completes_the_agents_side("2025-11-25");
}

#[test]
fn with_no_handshake() {
    completes_the_agents_side("2026-07-28");
}
