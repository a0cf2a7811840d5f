//! `holdbay forward`

use holdbay_web::api::v1;

use super::decide;
use crate::context::Context;
use crate::error::Result;

/// Pass comments from the pull request on to the agent, and make it the agent's turn
///
/// Anyone may have written them, so the agent sees no others. Read them first with `holdbay show`.
#[derive(clap::Args)]
pub(crate) struct Forward {
    /// The change's number
    id: i64,
    /// The comments' numbers
    #[arg(required = true, value_name = "COMMENT")]
    comments: Vec<i64>,
}

impl Forward {
    pub(super) fn run(self, context: &Context) -> Result {
        let request = v1::Forward { comments: self.comments };
        let done = "The agent can read that with `holdbay agent status`.";
        decide(context, self.id, "forward", &request, done)
    }
}
