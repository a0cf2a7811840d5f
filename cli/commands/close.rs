//! `holdbay close`

use super::{NoFields, decide};
use crate::context::Context;
use crate::error::Result;

/// Close a change without promoting it
///
/// Its revisions are kept. The task's token ends with its last open change.
#[derive(clap::Args)]
pub(crate) struct Close {
    /// The change's number
    id: i64,
}

impl Close {
    pub(super) fn run(self, context: &Context) -> Result {
        decide(context, self.id, "close", &NoFields {}, "Nothing is deleted.")
    }
}
