//! `holdbay recheck`

use super::{NoFields, decide};
use crate::context::Context;
use crate::error::Result;

/// Review a change's newest revision again
///
/// The model's check runs again too, and pays only for the parts that it had not finished.
#[derive(clap::Args)]
pub(crate) struct Recheck {
    /// The change's number
    id: i64,
}

impl Recheck {
    pub(super) fn run(self, context: &Context) -> Result {
        decide(context, self.id, "recheck", &NoFields {}, "Sent to review again.")
    }
}
