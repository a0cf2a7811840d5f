//! `holdbay request-changes`

use holdbay_web::api::v1;

use super::decide;
use crate::context::Context;
use crate::error::Result;

/// Send a change back to its agent, with your draft comments, and take back any approval
#[derive(clap::Args)]
pub(crate) struct RequestChanges {
    /// The change's number
    id: i64,
    /// What the agent should do, unless your comments say it. It never reaches the forge
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

impl RequestChanges {
    pub(super) fn run(self, context: &Context) -> Result {
        let request =
            v1::RequestChanges { message: self.message.unwrap_or_default(), revision: None };
        let done = "The agent can read this with `holdbay agent status`.";
        decide(context, self.id, "request-changes", &request, done)
    }
}
