//! `holdbay recheck`

use holdbay_web::api::v1;

use super::decide;
use crate::context::Context;
use crate::error::Result;

/// Review a change's newest revision again
///
/// Every check runs again, or the rules and the one that you name. The model's pays only for the
/// parts that it had not finished.
#[derive(clap::Args)]
pub(crate) struct Recheck {
    /// The change's number
    id: i64,
    /// The check's name, from `holdbay show`
    check: Option<String>,
}

impl Recheck {
    pub(super) fn run(self, context: &Context) -> Result {
        decide(
            context,
            self.id,
            "recheck",
            &v1::Recheck { check: self.check },
            "Sent to review again.",
        )
    }
}
