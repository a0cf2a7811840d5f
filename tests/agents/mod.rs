//! The agent's side: by `holdbay agent`, by plain HTTP, and as MCP tools.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod comments;
mod http;
mod mcp;
mod requests;
mod stuck;
mod summary;
mod wait;

use crate::support::{Agent, Listener, Run, World, library_with_ignored_test};

fn webhook(listener: &Listener) -> String {
    let (url, key) = (listener.url("/hook"), "A".repeat(44));
    format!("[[notices]]\nformat = 'webhook'\nurl = '{url}'\nsecret = 'whsec_{key}'\n")
}

/// The types of the first `N` notices, sorted, since their jobs may overtake each other.
#[track_caller]
fn notices<const N: usize>(listener: &Listener) -> [String; N] {
    let heard = listener.wait_for::<N>("/hook");
    let mut types = heard.map(|notice| notice.json()["type"].as_str().unwrap().to_owned());
    types.sort();
    types
}

/// Pushes one more revision that switches a test off.
fn push_blocked(agent: &Agent) -> Run {
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Try again");
    agent.push()
}

/// A task whose first revision is blocked.
fn blocked(world: &World, task: &str) -> Agent {
    let agent = world.agent(task);
    push_blocked(&agent);
    agent
}
