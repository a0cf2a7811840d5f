//! One try at signing in. Its state, nonce and PKCE verifier all derive from one secret.
//!
//! So the server stores nothing for a stranger who merely starts a sign-in.

use std::time::Duration;

use openidconnect::{CsrfToken, Nonce, PkceCodeVerifier};
use subtle::ConstantTimeEq;

use super::start_again;
use crate::credentials::Credentials;
use crate::model::Timestamp;
use crate::token::random_text;
use crate::{Result, Token};

const LIFE: Duration = Duration::from_mins(15);

pub(super) struct Attempt {
    pub(super) state: CsrfToken,
    pub(super) nonce: Nonce,
    pub(super) verifier: PkceCodeVerifier,
}

impl Attempt {
    /// Also returns the secret, for the browser to keep.
    pub(super) fn begin(credentials: &Credentials) -> Result<(Token, Self)> {
        let secret = secret_until(Timestamp::now().plus(LIFE));
        let attempt = Self::derive(credentials, &secret)?;
        Ok((secret, attempt))
    }

    /// The attempt that `secret` began, provided that `state` is its own.
    pub(super) fn resume(credentials: &Credentials, secret: &Token, state: &str) -> Result<Self> {
        let attempt = Self::derive(credentials, secret)?;
        if !bool::from(attempt.state.secret().as_bytes().ct_eq(state.as_bytes())) {
            return Err(start_again("this sign-in was not started in this browser"));
        }
        // The state depends on the whole secret, so the time in it is the one that we wrote.
        let expiry = secret.expose().split_once('.').and_then(|(expiry, _)| expiry.parse().ok());
        if expiry.is_none_or(|expiry| Timestamp(expiry) <= Timestamp::now()) {
            return Err(start_again("this sign-in took too long"));
        }
        Ok(attempt)
    }

    fn derive(credentials: &Credentials, secret: &Token) -> Result<Self> {
        let value = |purpose| credentials.sign_in_value(purpose, secret);
        Ok(Self {
            state: CsrfToken::new(value("state")?),
            nonce: Nonce::new(value("nonce")?),
            verifier: PkceCodeVerifier::new(value("verifier")?),
        })
    }
}

fn secret_until(expiry: Timestamp) -> Token {
    Token::from(format!("{}.{}", expiry.0, random_text(40)).as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attempt_expires_and_cannot_be_prolonged() {
        let folder = tempfile::tempdir().unwrap();
        let credentials = Credentials::open(folder.path().to_owned()).unwrap();
        let old = secret_until(Timestamp(1));
        let state = Attempt::derive(&credentials, &old).unwrap().state.into_secret();
        let refusal = |secret: &Token| {
            Attempt::resume(&credentials, secret, &state).err().unwrap().to_string()
        };
        assert!(refusal(&old).contains("took too long"));
        let prolonged = Token::from(format!("99999999999999{}", old.expose()).as_str());
        assert!(refusal(&prolonged).contains("not started in this browser"));
    }
}
