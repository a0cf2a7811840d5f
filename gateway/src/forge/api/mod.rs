//! Each kind of forge's API, behind [`Forge`]. Every request leaves through one [`Transport`].

mod fault;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod gitea;
mod github;
mod github_style;
mod github_style_issue;
mod gitlab;
mod location;
mod paging;
mod plain_git;
mod proposing;
mod push_probe;
mod rate_limit;
mod recognition;
mod retry;
mod text;
mod transport;
mod verdict;
pub(crate) mod webhook;

pub(crate) use github::GitHubApp;
pub(crate) use plain_git::PlainGit;
pub(crate) use rate_limit::Pauses;
pub(crate) use recognition::recognise;
pub(crate) use transport::Transport;

use super::{Address, Forge};
use crate::model::ForgeKind;
use crate::{Result, Token};

/// The name of the commit status that says who approved.
const APPROVAL_STATUS: &str = "holdbay/approval";

/// The adapter for the repository at `address`. Nothing is sent until it is asked something.
pub(crate) fn connect(
    kind: ForgeKind,
    transport: Transport,
    address: &Address,
    token: Token,
) -> Result<Box<dyn Forge>> {
    Ok(match kind {
        ForgeKind::Git => Box::new(PlainGit),
        ForgeKind::GitHub => Box::new(github::GitHub::new(transport, address, token)?),
        ForgeKind::GitLab => Box::new(gitlab::GitLab::new(transport, address, token)?),
        ForgeKind::Gitea => Box::new(gitea::Gitea::new(transport, address, token)?),
    })
}
