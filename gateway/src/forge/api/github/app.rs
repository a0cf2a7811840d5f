//! A GitHub App, which mints a token for one repository and one operation.

use http::StatusCode;
use octocrab::EncodingKey;
use octocrab::auth::AppAuth;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use super::client::Client;
use super::installation::Installation;
use crate::forge::api::Transport;
use crate::forge::api::fault::{Action, Outcome, OutcomeExt};
use crate::forge::api::location::Location;
use crate::forge::api::retry::repeat;
use crate::forge::{Access, Address, Need};
use crate::{Error, Result, Token};

pub(crate) struct GitHubApp {
    client: Client,
    transport: Transport,
    location: Location,
    installation: OnceCell<Installation>,
}

impl GitHubApp {
    pub(crate) fn new(
        transport: Transport,
        address: &Address,
        id: u64,
        private_key: &Token,
    ) -> Result<Self> {
        let key = EncodingKey::from_rsa_pem(private_key.expose().as_bytes()).map_err(|_| {
            Error::invalid("the GitHub App's key is not an RSA private key in PEM form")
                .with_hint("Give the .pem file that GitHub made for the App.")
        })?;
        let location = Location::of(address)?;
        let app = AppAuth { app_id: id.into(), key };
        let client = Client::as_app(transport.clone(), &location, app);
        Ok(Self { client, transport, location, installation: OnceCell::new() })
    }

    /// Takes the place of `Forge::inspect`, since a minted token shows only a part of the grant.
    pub(crate) async fn inspect(&self, pushes_here: bool) -> Result<Access> {
        let installation = self.installation().await.during(Action::ActAsApp)?;
        installation.inspect(pushes_here).during(Action::Inspect)
    }

    /// The token lasts an hour unless it is revoked.
    pub(crate) async fn mint(&self, need: Need) -> Result<Token> {
        self.request_token(need).await.during(Action::ActAsApp)
    }

    pub(crate) async fn revoke(&self, token: &Token) -> Result<()> {
        let client = Client::with_token(self.transport.clone(), &self.location, token)?;
        match client.delete("/installation/token").await {
            // It has expired, or an attempt whose reply was lost revoked it.
            Err(fault) if fault.is(StatusCode::UNAUTHORIZED) => Ok(()),
            outcome => outcome.during(Action::Revoke),
        }
    }

    async fn installation(&self) -> Outcome<&Installation> {
        let route = format!("/repos/{}/installation", self.location.path);
        self.installation.get_or_try_init(|| self.client.get(&route)).await
    }

    async fn request_token(&self, need: Need) -> Outcome<Token> {
        #[derive(Deserialize)]
        struct Minted {
            token: String,
        }

        let installation = self.installation().await?;
        let route = format!("/app/installations/{}/access_tokens", installation.id);
        // Without either field, the token would get all that the installation has.
        let request = json!({
            "repositories": [self.location.name()],
            "permissions": installation.grant(need)?,
        });
        // A token whose reply was lost is known to nobody, so minting another does no harm.
        let minted: Minted = repeat(|| self.client.post(&route, &request)).await?;
        Ok(minted.token.as_str().into())
    }
}
