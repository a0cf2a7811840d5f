//! Tries an address and a credential, before a repo comes to depend on them.

use holdbay_reviewer::text::safe_line;

use crate::connection::Connection;
use crate::forge::{Access, Address, Need};
use crate::mirror::Mirror;
use crate::model::{BranchName, ForgeKind, PromotionSettings};
use crate::{Credential, Error, Gateway, Result};

pub(super) struct Reached {
    /// With the spelling of the address that answered.
    pub(super) connection: Connection,
    pub(super) default_branch: BranchName,
    pub(super) access: Access,
}

impl Gateway {
    /// Also tries the fork that `promotion` names, and stores its spelling there.
    pub(super) async fn reach(
        &self,
        url: &str,
        kind: Option<ForgeKind>,
        credential: Option<Credential>,
        promotion: &mut PromotionSettings,
    ) -> Result<Reached> {
        let is_app = matches!(credential, Some(Credential::GitHubApp { .. }));
        if is_app && kind.is_some_and(|kind| kind != ForgeKind::GitHub) {
            return Err(Error::invalid("a GitHub App works only with GitHub")
                .with_hint("Pass --forge github, or give a token."));
        }
        let kind = kind.or(is_app.then_some(ForgeKind::GitHub));
        let mut connection =
            Connection { kind: kind.unwrap_or_default(), address: url.parse()?, credential };
        let default_branch = self.discover(&mut connection).await?;
        if kind.is_none() {
            connection.kind = self.recognise(&connection.address).await?;
        }
        let pushes_here = promotion.fork.is_none() || promotion.fast_forward;
        let mut access = self.inspect(&connection, pushes_here).await?;
        if let Some(fork) = &mut promotion.fork {
            *fork = self.reach_fork(&connection, fork.parse()?).await?.to_string();
        }
        access.account = access.account.as_deref().map(safe_line);
        access.warnings = access.warnings.iter().map(|warning| safe_line(warning)).collect();
        Ok(Reached { connection, default_branch, access })
    }

    async fn reach_fork(&self, upstream: &Connection, address: Address) -> Result<Address> {
        if upstream.credential.is_some()
            && address.login()?.origin != upstream.address.login()?.origin
        {
            return Err(Error::invalid(format!("the fork {address} is on another host"))
                .with_hint("The token goes to one host only. Name a fork on the same forge."));
        }
        let mut fork = Connection { address, ..upstream.clone() };
        self.discover(&mut fork).await?;
        let bare = |address: &Address| address.as_str().trim_end_matches(".git").to_lowercase();
        if bare(&fork.address) == bare(&upstream.address) {
            // It would lift the acknowledgement of CI changes, and protect nothing.
            return Err(Error::invalid("the fork is the repository itself")
                .with_hint("Fork it under the bot's account, and name that."));
        }
        // A bot is expected to own its fork, so only a refusal is of interest.
        self.inspect(&fork, true).await?;
        Ok(fork.address)
    }

    async fn discover(&self, connection: &mut Connection) -> Result<BranchName> {
        let scratch = self.scratch_folder()?;
        Mirror::create(scratch.path())?;
        let mut remote = self.remote_at(connection, Need::Fetch).await?;
        let default_branch = remote.discover(scratch.path()).await?;
        connection.address = remote.address;
        Ok(default_branch)
    }
}
