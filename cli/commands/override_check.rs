//! `holdbay override`

use holdbay_web::api::v1;

use super::decide;
use crate::context::Context;
use crate::error::Result;

/// Let the newest revision go on without a required check that could not run
#[derive(clap::Args)]
pub(crate) struct Override {
    /// The change's number
    id: i64,
    /// The check's name, from `holdbay show`
    check: String,
    /// Why it can go without, for the audit log
    #[arg(short, long, value_name = "REASON", allow_hyphen_values = true)]
    message: String,
}

impl Override {
    pub(super) fn run(self, context: &Context) -> Result {
        let newest = context.client()?.change(self.id)?.change.summary;
        let done = format!("Revision {} can go without the {} check.", newest.revision, self.check);
        let request =
            v1::Override { commit: newest.commit, check: self.check, reason: self.message };
        decide(context, self.id, "override", &request, &done)
    }
}
