//! The tokens that people make for their own commands and scripts. Each has its holder's role.

use std::time::Duration;

use crate::model::{Action, PersonalToken, Timestamp, TokenName};
use crate::store::Grant;
use crate::token::TokenKind;
use crate::{Error, Gateway, Member, Result, Token, Viewer};

const MOST_PER_PERSON: usize = 100;

impl Gateway {
    pub async fn personal_tokens(&self, viewer: &Viewer) -> Result<Vec<PersonalToken>> {
        self.0.store.read().await?.personal_tokens(viewer.id()).await
    }

    /// The only time that the token is known in the clear. Without a `ttl` it does not expire.
    pub async fn new_personal_token(
        &self,
        member: &Member,
        name: TokenName,
        ttl: Option<Duration>,
    ) -> Result<(PersonalToken, Token)> {
        let mut tx = self.0.store.write().await?;
        let held = tx.personal_tokens(member.id()).await?;
        if held.iter().any(|token| token.name == name) {
            return Err(Error::refused(format!("you already have a token named {name}"))
                .with_hint("Choose another name, or revoke that one first."));
        }
        if held.len() >= MOST_PER_PERSON {
            return Err(Error::refused(format!("you already have {MOST_PER_PERSON} tokens"))
                .with_hint("Revoke one that you no longer use."));
        }
        let (token, created_at) = (Token::generate(TokenKind::Personal), Timestamp::now());
        let expires_at = ttl.map(|ttl| created_at.plus(ttl));
        let grant = Grant::new(member.id(), TokenKind::Personal, &token, expires_at);
        tx.grant_access(Grant { name: Some(&name), ..grant }).await?;
        let life = expires_at.map_or("does not expire".to_owned(), |at| format!("expires at {at}"));
        let detail = format!("made the token {name}, which {life}");
        tx.log(member.actor().did(Action::TokenCreated, detail)).await?;
        tx.commit().await?;
        Ok((PersonalToken { name, created_at, expires_at, last_used_at: None }, token))
    }

    pub async fn revoke_personal_token(
        &self,
        member: &Member,
        name: &TokenName,
    ) -> Result<PersonalToken> {
        let mut tx = self.0.store.write().await?;
        let held = tx.personal_tokens(member.id()).await?;
        let token = held.into_iter().find(|token| token.name == *name).ok_or_else(|| {
            Error::not_found(format!("you have no token named {name}"))
                .with_hint("`holdbay token list` shows yours.")
        })?;
        tx.withdraw_personal_token(member.id(), name).await?;
        tx.log(member.actor().did(Action::TokenRevoked, format!("revoked the token {name}")))
            .await?;
        tx.commit().await?;
        Ok(token)
    }
}
