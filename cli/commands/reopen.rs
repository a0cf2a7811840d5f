//! `holdbay reopen`

use super::NoFields;
use super::close::standing;
use crate::context::Context;
use crate::error::Result;

/// Reopen a closed change, and its pull request
#[derive(clap::Args)]
pub(crate) struct Reopen {
    /// The change's number
    id: i64,
}

impl Reopen {
    pub(super) fn run(self, context: &Context) -> Result {
        let detail =
            context.client()?.post(&format!("changes/{}/reopen", self.id), &NoFields {})?;
        context.show(&detail, |detail| format!("Reopened. {}", standing(detail)))
    }
}
