//! `holdbay whoami`

use holdbay_web::api::v1::Me;
use serde::Serialize;

use crate::context::{Context, Source};
use crate::error::Result;

/// Show which server your commands go to, as whom, and why
#[derive(clap::Args)]
pub(crate) struct Whoami;

#[derive(Serialize)]
pub(super) struct Standing {
    #[serde(flatten)]
    pub(super) me: Me,
    pub(super) url: String,
    pub(super) source: Source,
}

impl Whoami {
    pub(super) fn run(context: &Context) -> Result {
        let (client, source) = context.connect()?;
        let standing = Standing { me: client.get("me")?, url: client.origin().to_owned(), source };
        context.show(&standing, |Standing { me, url, source }| {
            let means = match source {
                Source::Environment => "the token in HOLDBAY_TOKEN",
                Source::DataFolder => "the owner's token in the data folder",
                Source::Login => "the token from `holdbay login`",
            };
            format!("{} ({}) at {url}, with {means}", me.name, me.role)
        })
    }
}
