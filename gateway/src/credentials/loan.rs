//! A token for one operation.

use std::ops::Deref;

use tokio_util::task::TaskTracker;

use super::{Credential, command};
use crate::forge::api::GitHubApp;
use crate::forge::{Address, Need};
use crate::{Error, Gateway, Result, Token};

/// One that was minted for the operation is revoked when this is dropped.
pub(crate) struct Loan {
    token: Token,
    minted_by: Option<GitHubApp>,
    background: TaskTracker,
}

impl Gateway {
    pub(crate) async fn lend(
        &self,
        credential: &Credential,
        address: &Address,
        need: Need,
    ) -> Result<Loan> {
        let host = self.0.git.host();
        let (token, minted_by) = match credential {
            Credential::Token(token) => (checked(token.clone(), "its file")?, None),
            Credential::Variable(name) => {
                let token = host.get(name).ok_or_else(|| unset(name))?;
                (checked(token.into(), "its variable")?, None)
            }
            Credential::Command(line) => {
                (checked(command::ask(line, host).await?, "its command's first line")?, None)
            }
            Credential::GitHubApp { id, private_key } => {
                let app =
                    GitHubApp::new(self.transport(address).await?, address, *id, private_key)?;
                (app.mint(need).await?, Some(app))
            }
        };
        Ok(Loan { token, minted_by, background: self.0.background.clone() })
    }
}

fn unset(variable: &str) -> Error {
    let problem = format!("the server's environment has no {variable}");
    Error::refused(Token::withheld_from(&problem, variable))
        .with_hint("Set it where `holdbay serve` is started, and restart that.")
}

fn checked(token: Token, source: &str) -> Result<Token> {
    let problem = match token.expose() {
        "" => "the token is empty",
        text if text.contains('\n') => "the token runs over several lines",
        text if !text.chars().all(|c| c.is_ascii_graphic()) => {
            "the token has a space or a character that no token has"
        }
        _ => return Ok(token),
    };
    Err(Error::invalid(problem).with_hint(format!("Have the token alone in {source}.")))
}

impl Deref for Loan {
    type Target = Token;

    fn deref(&self) -> &Token {
        &self.token
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some(app) = self.minted_by.take() else { return };
        let token = self.token.clone();
        self.background.spawn(async move {
            if let Err(error) = app.revoke(&token).await {
                tracing::warn!(%error, "cannot revoke a minted token; it ends within the hour");
            }
        });
    }
}
