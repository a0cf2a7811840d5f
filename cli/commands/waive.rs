//! `holdbay waive`

use holdbay_web::api::v1;

use super::decide;
use crate::context::Context;
use crate::error::Result;

/// Accept one finding in one change
///
/// The waiver holds for later revisions, until the finding's content changes or its severity rises.
#[derive(clap::Args)]
pub(crate) struct Waive {
    /// The change's number
    id: i64,
    /// The finding's fingerprint, from `holdbay show`
    fingerprint: String,
    /// Why it is acceptable, for the audit log
    #[arg(short, long, value_name = "REASON", allow_hyphen_values = true)]
    message: String,
}

impl Waive {
    pub(super) fn run(self, context: &Context) -> Result {
        let request = v1::Waive { fingerprint: self.fingerprint, reason: self.message };
        decide(context, self.id, "waive", &request, "Waived.")
    }
}
