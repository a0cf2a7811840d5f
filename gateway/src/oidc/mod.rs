//! Signing in through an OpenID Connect provider, by the code flow with PKCE.
//!
//! No cookie takes part, since another port of this host could read or plant one. The browser
//! keeps an attempt's secret where only our origin can read it, and shows it with the code.

mod admission;
mod attempt;
mod provider;
mod transport;

use holdbay_config::OidcSettings;

pub(crate) use provider::Discovery;

use crate::access::unauthenticated;
use crate::credentials::read_secret;
use crate::{Error, Gateway, Result, Session, Token};
use attempt::Attempt;
use provider::Provider;

/// Where to send the browser, and what it must keep until it is back.
#[derive(Debug)]
pub struct Departure {
    pub url: String,
    pub attempt: Token,
}

/// What a browser brings back from the provider.
#[derive(Debug)]
pub struct Arrival {
    pub attempt: Token,
    pub state: String,
    pub code: Token,
    /// Binds the account to the person whom it invites.
    pub invitation: Option<Token>,
}

impl Gateway {
    /// What people know the provider as, if one is set up.
    pub fn sign_in_provider(&self) -> Option<&str> {
        self.0.config.oidc.as_ref().map(OidcSettings::name)
    }

    /// `callback` is the address to which the provider sends the browser back.
    pub async fn depart_for_provider(&self, callback: &str) -> Result<Departure> {
        let (secret, attempt) = Attempt::begin(&self.0.credentials)?;
        let url = self.provider(callback)?.authorization_url(attempt).await?;
        Ok(Departure { url, attempt: secret })
    }

    pub async fn arrive_from_provider(&self, callback: &str, arrival: Arrival) -> Result<Session> {
        let provider = self.provider(callback)?;
        let attempt = Attempt::resume(&self.0.credentials, &arrival.attempt, &arrival.state)?;
        let account = provider.account(attempt, &arrival.code).await?;
        self.admit_account(provider.settings, &account, arrival.invitation.as_ref()).await
    }

    /// So that a mistake shows at the start, and not first when someone signs in.
    pub(crate) fn warn_of_unusable_provider(&self) {
        if let Some(settings) = &self.0.config.oidc {
            self.client_secret(settings).ok();
        }
    }

    fn provider<'a>(&'a self, callback: &'a str) -> Result<Provider<'a>> {
        let settings = self.0.config.oidc.as_ref().ok_or_else(|| {
            Error::not_found("no sign-in provider is set up")
                .with_hint("Ask an admin for a link. docs/teams.md says how to set one up.")
        })?;
        let secret = self.client_secret(settings)?;
        Ok(Provider { settings, secret, callback, git: &self.0.git, discovery: &self.0.discovery })
    }

    /// Read for each sign-in, so a new one needs no restart. The cause is not for strangers.
    fn client_secret(&self, settings: &OidcSettings) -> Result<Token> {
        let secret = read_secret(&settings.client_secret, self.0.git.host()).and_then(|secret| {
            if secret.expose().is_empty() { Err(Error::invalid("it is empty")) } else { Ok(secret) }
        });
        secret.map_err(|error| {
            tracing::warn!(%error, "cannot read the client secret of [oidc]");
            Error::refused("Holdbay cannot read its client secret")
                .with_hint("Tell whoever runs it. Its log has the cause.")
        })
    }
}

fn start_again(problem: impl Into<String>) -> Error {
    unauthenticated(problem).with_hint("Start the sign-in again.")
}
