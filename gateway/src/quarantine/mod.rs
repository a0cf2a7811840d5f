//! Git's smart protocol for agents, and the storage that holds what they push.
//!
//! Follows `gitprotocol-pack(5)` and `gitprotocol-http(5)`. Git itself reads and writes every pack.

mod fetch;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod options;
mod push;
mod receive_pack;
mod refusal;
mod reply;
mod request;
mod storage;
mod title;
mod vet;

pub use fetch::{FetchSource, ProtocolVersion};
pub use storage::upstream_ref;
pub(crate) use storage::{PINS, TaskStorage};
