//! Forges: git's transport, which every host speaks, and an adapter for each kind's API.

mod adapter;
mod address;
pub(crate) mod api;
mod failure;
mod remote;

pub(crate) use adapter::{Access, Forge, Need, Proposal, PullRequest, StatusOutcome};
pub(crate) use address::Address;
pub(crate) use remote::Remote;
