//! `holdbay identity`

use holdbay_web::api::v1;

use crate::context::Context;
use crate::error::Result;

/// Show or set the name and address that you sign off with
///
/// Until the owner sets one, theirs is git's user.name and user.email on the server.
#[derive(clap::Args)]
pub(crate) struct Identity {
    /// As "Name <email>"
    identity: Option<String>,
}

impl Identity {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let reply: v1::Identity = match self.identity {
            Some(identity) => client.post("identity", &v1::Identity { identity })?,
            None => client.get("identity")?,
        };
        context.show(&reply, |reply| format!("Signed-off-by: {}", reply.identity))
    }
}
