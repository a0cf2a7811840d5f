//! Git's smart protocol for agents, and the storage that holds what they push.
//!
//! Follows `gitprotocol-pack(5)` and `gitprotocol-http(5)`. Git unpacks and writes every pack.

mod admit;
mod base;
mod fetch;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod incoming;
mod inspect;
mod options;
mod pack;
mod push;
mod refusal;
mod reply;
mod request;
mod shape;
mod storage;
mod title;
mod unfinished;
mod vet;

pub use fetch::{FetchSource, ProtocolVersion};
pub(crate) use shape::KnownShapes;
pub use storage::upstream_ref;
pub(crate) use storage::{PINS, TaskStorage};
