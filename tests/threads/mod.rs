//! Comments: writing and sending them, and how their threads follow the code.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod findings;
mod following;
mod writing;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Agent, World};

/// Twelve lines, each of which says its number.
fn numbers() -> String {
    (1..=12).flat_map(|number| ["line ".to_owned(), number.to_string(), "\n".to_owned()]).collect()
}

/// Change 1 adds [`numbers`] as `a.txt`.
fn pushed_numbers(world: &World) -> Agent {
    let agent = world.agent("fix");
    agent.write("a.txt", numbers()).commit("Count");
    agent.push();
    agent
}

/// The status of the answer to an agent's reply in thread 1.
fn agent_replies(world: &World, agent: &Agent, text: &str) -> u16 {
    let request = world
        .request(Method::POST, "/api/v1/agent/reply")
        .json(&json!({ "thread": 1, "message": text }));
    request.bearer_auth(&agent.token).send().unwrap().status().as_u16()
}

fn threads(world: &World) -> Vec<Value> {
    world.json("show 1")["threads"].as_array().unwrap().clone()
}

/// Each comment of change 1, with a draft's in brackets.
fn said(world: &World) -> Vec<String> {
    let words = |comment: &Value| {
        let body = comment["body"].as_str().unwrap();
        if comment["draft"] == true { format!("[{body}]") } else { body.to_owned() }
    };
    let threads = threads(world);
    threads.iter().flat_map(|thread| thread["comments"].as_array().unwrap()).map(words).collect()
}
