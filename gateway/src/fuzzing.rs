//! The private parsers, for the targets in `fuzz/`.

pub use crate::diff::fuzzing::patch;
pub use crate::forge::api::fuzzing::{forge_address, forge_reply, webhook};
pub use crate::grants::fuzzing::{blotted, relink};
pub use crate::model_client::fuzzing::model_reply;
pub use crate::promotion::fuzzing::{defused, defused_title};
pub use crate::quarantine::fuzzing::{framed, packets, push_request};
