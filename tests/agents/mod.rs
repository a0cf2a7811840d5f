//! The agent's side: by `holdbay agent`, by plain HTTP, and as MCP tools.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod comments;
mod http;
mod mcp;
mod stuck;
mod summary;
mod wait;

use crate::support::{Agent, Run, World, library_with_ignored_test};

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
