//! `holdbay reopen`

use super::{NoFields, decide};
use crate::context::Context;
use crate::error::Result;

/// Reopen a closed change
#[derive(clap::Args)]
pub(crate) struct Reopen {
    /// The change's number
    id: i64,
}

impl Reopen {
    pub(super) fn run(self, context: &Context) -> Result {
        decide(context, self.id, "reopen", &NoFields {}, "Reopened.")
    }
}
