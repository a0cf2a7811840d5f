//! The private parsers, for the targets in `fuzz/`.

pub use crate::diff::fuzzing::patch;
pub use crate::forge::api::fuzzing::{forge_address, forge_reply, webhook};
pub use crate::grants::fuzzing::{blotted, relink};
pub use crate::model_client::fuzzing::model_reply;
pub use crate::promotion::fuzzing::{defused, defused_title};
pub use crate::quarantine::fuzzing::{framed, packets, push_request, unpacked_size};

use crate::Result;
use crate::store::PostgresUrl;

/// The URL as logs and errors show it.
pub fn database_url(text: &str, password: &str) -> Result<String> {
    PostgresUrl::parse(text).map(|url| url.with_password(&password.into()).to_string())
}
