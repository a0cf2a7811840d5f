//! Reaching a repo's forge, with git or through its API, with a token lent for the purpose.

use std::ops::Deref;

use crate::credentials::Loan;
use crate::forge::api::{self, GitHubApp, PlainGit, Transport};
use crate::forge::{Access, Address, Forge, Need, Remote};
use crate::model::{ForgeKind, Repo, Route};
use crate::{Credential, Error, ErrorKind, Gateway, Result, http_client};

/// A repository on a forge, and who we are there.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    pub(crate) kind: ForgeKind,
    pub(crate) address: Address,
    pub(crate) credential: Option<Credential>,
}

/// An adapter, and the loan that keeps its token good.
pub(crate) struct OpenForge {
    forge: Box<dyn Forge>,
    _loan: Option<Loan>,
}

impl Gateway {
    pub(crate) fn connection(&self, repo: &Repo) -> Result<Connection> {
        let credential = self.0.credentials.of(repo)?;
        Ok(Connection { kind: repo.forge, address: repo.url.parse()?, credential })
    }

    /// The connection to where a route's branch lives: the repository, or its fork.
    pub(crate) fn connection_for(&self, repo: &Repo, route: Route) -> Result<Connection> {
        let mut connection = self.connection(repo)?;
        if let (Route::Fork, Some(fork)) = (route, &repo.promotion.fork) {
            connection.address = fork.parse()?;
        }
        Ok(connection)
    }

    pub(crate) async fn remote(&self, repo: &Repo, need: Need) -> Result<Remote<'_>> {
        self.remote_at(&self.connection(repo)?, need).await
    }

    pub(crate) async fn remote_at(&self, to: &Connection, need: Need) -> Result<Remote<'_>> {
        let token = match &to.credential {
            Some(credential) => {
                Some(self.lend(credential, &to.address, need).await.map_err(refused)?)
            }
            None => None,
        };
        // A forge takes longer to start on a pack than to answer a question.
        let patience = self.0.config.server.forge_timeout.saturating_mul(4);
        Ok(Remote { git: &self.0.git, address: to.address.clone(), token, patience })
    }

    pub(crate) async fn forge_at(&self, to: &Connection, need: Need) -> Result<OpenForge> {
        let Some(credential) = to.credential.as_ref().filter(|_| to.kind != ForgeKind::Git) else {
            return Ok(OpenForge { forge: Box::new(PlainGit), _loan: None });
        };
        let loan = self.lend(credential, &to.address, need).await?;
        let transport = self.transport(&to.address).await?;
        let forge = api::connect(to.kind, transport, &to.address, loan.clone())?;
        Ok(OpenForge { forge, _loan: Some(loan) })
    }

    /// Asks the forge what the credential is, and may do.
    pub(crate) async fn inspect(&self, to: &Connection, pushes_here: bool) -> Result<Access> {
        let access = async {
            let Some(Credential::GitHubApp { id, private_key }) = &to.credential else {
                return self.forge_at(to, Need::Inspect).await?.inspect(pushes_here).await;
            };
            let transport = self.transport(&to.address).await?;
            GitHubApp::new(transport, &to.address, *id, private_key)?.inspect(pushes_here).await
        };
        access.await.map_err(refused)
    }

    pub(crate) async fn recognise(&self, address: &Address) -> Result<ForgeKind> {
        if address.web_url().is_none() {
            return Ok(ForgeKind::Git);
        }
        Ok(api::recognise(&self.transport(address).await?, address).await)
    }

    pub(crate) async fn transport(&self, address: &Address) -> Result<Transport> {
        let client = http_client::for_host(&self.0.git, &address.require_web_url()?).await?;
        Ok(Transport::new(client, self.0.config.server.forge_timeout, self.0.pauses.clone()))
    }
}

/// A token that the forge turns down must not read as our own caller's being unknown.
pub(crate) fn refused(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Unauthenticated | ErrorKind::Forbidden | ErrorKind::NotFound => {
            error.of_kind(ErrorKind::Refused)
        }
        _ => error,
    }
}

impl Deref for OpenForge {
    type Target = dyn Forge;

    fn deref(&self) -> &Self::Target {
        &*self.forge
    }
}
