//! `holdbay open`

use std::io::{IsTerminal, stdout};

use holdbay_web::api::v1::SignInLink;

use super::NoFields;
use crate::context::Context;
use crate::error::Result;

/// Print a fresh link that signs one browser in
///
/// It works once, within an hour. It is printed and not launched, since other users can read a
/// browser's arguments.
#[derive(clap::Args)]
pub(crate) struct Open;

impl Open {
    pub(super) fn run(context: &Context) -> Result {
        let link: SignInLink = context.client()?.post("sign-in-links", &NoFields {})?;
        context.show(&link, |link| {
            if stdout().is_terminal() { format!("Sign in: {}", link.url) } else { link.url.clone() }
        })
    }
}
