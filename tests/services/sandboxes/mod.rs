//! Stories in real sandboxes.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod leftovers;
mod resuming;
mod running;
mod runs;
mod scripted_agent;
mod workspaces;
