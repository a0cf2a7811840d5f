//! Stories in real sandboxes.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod access;
mod account;
mod bubblewrap;
mod checks;
mod container;
mod devcontainer;
mod docker;
mod evidence;
mod leftovers;
mod limits;
mod podman;
mod relayed_terminal;
mod resuming;
mod running;
mod runs;
mod scripted_agent;
mod terminal;
mod user;
mod workspaces;
