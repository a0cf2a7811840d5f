//! Stories in real sandboxes.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod access;
mod bubblewrap;
mod checks;
mod evidence;
mod leftovers;
mod limits;
mod resuming;
mod running;
mod runs;
mod scripted_agent;
mod terminal;
mod workspaces;
