//! Speaking to the provider. The types of the openidconnect crate stay inside `oidc`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use holdbay_config::OidcSettings;
use holdbay_reviewer::text::safe_line;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreIdToken, CoreIdTokenClaims,
    CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AccessToken, AuthType, AuthorizationCode, ClaimsVerificationError, ClientId, ClientSecret,
    EndUserEmail, EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, RedirectUrl, RequestTokenError, Scope,
    SubjectIdentifier, TokenResponse,
};
use tokio::sync::Mutex;

use super::attempt::Attempt;
use super::start_again;
use super::transport::{Transport, ensure_private};
use crate::git::GitProgram;
use crate::http_client::causes;
use crate::model::Email;
use crate::{Error, ErrorKind, Result, Token};

/// Also how long a key that the provider has withdrawn is still trusted.
const DISCOVERY_LIFE: Duration = Duration::from_mins(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// The provider's addresses and keys, as last read. Nothing is read before the first sign-in.
#[derive(Debug, Default)]
pub(crate) struct Discovery(Mutex<Option<(Instant, Arc<CoreProviderMetadata>)>>);

pub(super) struct Provider<'a> {
    pub(super) settings: &'a OidcSettings,
    pub(super) secret: Token,
    pub(super) callback: &'a str,
    pub(super) git: &'a GitProgram,
    pub(super) discovery: &'a Discovery,
}

/// Someone for whom the provider vouches.
pub(super) struct Account {
    pub(super) subject: String,
    /// Only one that the provider has verified.
    pub(super) email: Option<Email>,
}

impl Provider<'_> {
    pub(super) async fn authorization_url(&self, attempt: Attempt) -> Result<String> {
        let Attempt { state, nonce, verifier } = attempt;
        let (url, ..) = (self.client(DISCOVERY_LIFE).await?)
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scope(Scope::new("email".to_owned()))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .url();
        Ok(url.into())
    }

    /// Trades a code for an ID token, and believes it only once it is verified.
    pub(super) async fn account(&self, attempt: Attempt, code: &Token) -> Result<Account> {
        let (client, transport) = (self.client(DISCOVERY_LIFE).await?, Transport(self.git));
        let exchange = client.exchange_code(AuthorizationCode::new(code.expose().to_owned()));
        let exchange = exchange.map_err(|cause| self.unusable(&cause))?;
        let reply = exchange.set_pkce_verifier(attempt.verifier).request_async(&transport).await;
        let reply = reply.map_err(|error| match error {
            // Its description may repeat what it was sent.
            RequestTokenError::ServerResponse(refusal) => self
                .disbelieved(&format!("the provider did not take the code: {}", refusal.error())),
            other => self.unusable(&other),
        })?;
        let token = reply.id_token().ok_or_else(|| self.disbelieved("there is no ID token"))?;
        let claims = self.verified(&client, token, &attempt.nonce).await?;
        let email = match claims.email_verified() {
            Some(_) => verified_email(claims.email(), claims.email_verified()),
            None => self.ask_for_email(&client, reply.access_token(), claims.subject()).await,
        };
        Ok(Account { subject: claims.subject().to_string(), email })
    }

    async fn verified<'t>(
        &self,
        client: &Client,
        token: &'t CoreIdToken,
        nonce: &Nonce,
    ) -> Result<&'t CoreIdTokenClaims> {
        let mut claims = token.claims(&client.id_token_verifier(), nonce);
        if matches!(claims, Err(ClaimsVerificationError::SignatureVerification(_))) {
            // The provider may have changed its keys since we read them.
            claims = token.claims(&self.client(Duration::ZERO).await?.id_token_verifier(), nonce);
        }
        claims.map_err(|cause| {
            self.disbelieved(&format!("the provider's ID token is not valid: {}", causes(&cause)))
        })
    }

    /// Many providers leave the address out of the ID token. A bound account does without one.
    async fn ask_for_email(
        &self,
        client: &Client,
        token: &AccessToken,
        subject: &SubjectIdentifier,
    ) -> Option<Email> {
        let request = client.user_info(token.clone(), Some(subject.clone())).ok()?;
        let transport = Transport(self.git);
        let reply: Result<CoreUserInfoClaims, _> = request.request_async(&transport).await;
        let claims = reply.map_err(|cause| self.unusable(&cause)).ok()?;
        verified_email(claims.email(), claims.email_verified())
    }

    /// From a discovery that is younger than `max_age`.
    async fn client(&self, max_age: Duration) -> Result<Client> {
        let metadata = self.metadata(max_age).await?;
        ensure_private(metadata.authorization_endpoint().url())
            .map_err(|cause| self.unusable(&cause))?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let callback = RedirectUrl::new(self.callback.to_owned()).map_err(Error::internal)?;
        let client = CoreClient::from_provider_metadata(
            Arc::unwrap_or_clone(metadata),
            ClientId::new(self.settings.client_id.clone()),
            Some(ClientSecret::new(self.secret.expose().to_owned())),
        );
        let auth_type = if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody };
        Ok(client.set_redirect_uri(callback).set_auth_type(auth_type))
    }

    async fn metadata(&self, max_age: Duration) -> Result<Arc<CoreProviderMetadata>> {
        let mut known = self.discovery.0.lock().await;
        if let Some((_, metadata)) = known.as_ref().filter(|(at, _)| at.elapsed() < max_age) {
            return Ok(Arc::clone(metadata));
        }
        let issuer = IssuerUrl::new(self.settings.issuer.clone()).map_err(Error::internal)?;
        let transport = Transport(self.git);
        let metadata = CoreProviderMetadata::discover_async(issuer, &transport).await;
        let metadata = Arc::new(metadata.map_err(|cause| self.unusable(&cause))?);
        *known = Some((Instant::now(), Arc::clone(&metadata)));
        Ok(metadata)
    }

    fn unusable(&self, cause: &(dyn std::error::Error + 'static)) -> Error {
        let problem = self.logged(&format!("cannot use the sign-in provider: {}", causes(cause)));
        Error::new(ErrorKind::Forge, problem)
            .with_hint("Try again. If it stays so, whoever runs Holdbay should check [oidc].")
    }

    fn disbelieved(&self, problem: &str) -> Error {
        start_again(self.logged(problem))
    }

    /// Whoever is turned away cannot mend the settings, so the operator is told too.
    fn logged(&self, problem: &str) -> String {
        let problem = safe_line(&problem.replace(self.secret.expose(), "…"));
        tracing::warn!(issuer = self.settings.issuer, problem, "a sign-in failed");
        problem
    }
}

fn verified_email(email: Option<&EndUserEmail>, is_verified: Option<bool>) -> Option<Email> {
    email.filter(|_| is_verified == Some(true))?.parse().ok()
}
