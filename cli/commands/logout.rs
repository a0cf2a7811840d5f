//! `holdbay logout`

use serde_json::json;

use crate::context::{Context, refuse_in_agents_shell};
use crate::error::Result;
use crate::saved_login::SavedLogin;

/// Forget the login that is kept on this machine
///
/// Its token stays good until it is revoked.
#[derive(clap::Args)]
pub(crate) struct Logout;

impl Logout {
    pub(super) fn run(context: &Context) -> Result {
        refuse_in_agents_shell()?;
        // A damaged file goes too.
        let url = SavedLogin::load().ok().flatten().map(|login| login.url);
        let was_kept = SavedLogin::forget()?;
        context.show(&json!({ "logged_out": was_kept, "url": url }), |_| match &url {
            Some(url) => format!("Logged out. The token works until you revoke it at {url}/tokens"),
            None if was_kept => "Logged out.".to_owned(),
            None => "You were not logged in.".to_owned(),
        })
    }
}
