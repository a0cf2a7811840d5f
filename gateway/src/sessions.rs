//! Browsers' sessions, and the one-time links that start them.

use std::time::Duration;

use crate::access::unauthenticated;
use crate::model::{Action, Actor, PersonRecord, Timestamp};
use crate::store::{Grant, Tx};
use crate::token::TokenKind;
use crate::{Gateway, Member, Result, Token};

const LINK_LIFE: Duration = Duration::from_hours(1);

/// What a browser gets, once, when it signs in.
#[derive(Debug)]
pub struct Session {
    pub cookie: Token,
    /// For storage that only this origin can read.
    pub key: Token,
}

impl Session {
    pub const LIFE: Duration = Duration::from_hours(30 * 24);

    /// `means` completes "signed in with".
    pub(crate) async fn start(tx: &mut Tx, person: &PersonRecord, means: &str) -> Result<Self> {
        let cookie = Token::generate(TokenKind::Session);
        let key = Token::generate(TokenKind::BrowserKey);
        let expiry = Some(Timestamp::now().plus(Self::LIFE));
        let grant = Grant::new(person.id, TokenKind::Session, &cookie, expiry);
        tx.grant_access(Grant { key: Some(key.hash()), ..grant }).await?;
        tx.note_joining(person.id).await?;
        let detail = format!("signed in with {means}");
        tx.log(Actor::person(&person.name).did(Action::SignedIn, detail)).await?;
        Ok(Self { cookie, key })
    }
}

impl Gateway {
    /// A token that signs one browser in, once.
    pub async fn sign_in_link(&self, member: &Member) -> Result<Token> {
        let link = Token::generate(TokenKind::SignInLink);
        let expiry = Some(Timestamp::now().plus(LINK_LIFE));
        let mut tx = self.0.store.write().await?;
        tx.grant_access(Grant::new(member.id(), TokenKind::SignInLink, &link, expiry)).await?;
        tx.commit().await?;
        Ok(link)
    }

    /// Uses up a sign-in link or an invitation.
    pub async fn sign_in(&self, link: &Token) -> Result<Session> {
        let mut tx = self.0.store.write().await?;
        let holder =
            tx.holder(&[TokenKind::SignInLink, TokenKind::Invitation], &link.hash()).await?;
        let holder = holder
            .ok_or_else(|| unauthenticated("this sign-in link has been used, or has expired"))?;
        tx.withdraw_access(&link.hash()).await?;
        let person = tx.person(holder.person_id).await?;
        let means = if holder.kind == TokenKind::Invitation { "an invitation" } else { "a link" };
        let session = Session::start(&mut tx, &person, means).await?;
        tx.commit().await?;
        Ok(session)
    }

    /// For a browser that has signed in anew. Nobody could sign out of its old session any more,
    /// and another port may have been sent that cookie.
    pub async fn end_replaced_session(&self, session: &Session) -> Result<()> {
        let (mut tx, cookie) = (self.0.store.write().await?, session.cookie.hash());
        let holder = tx.holder(&[TokenKind::Session], &cookie).await?;
        if holder.is_some_and(|holder| holder.has_key(&session.key)) {
            tx.withdraw_access(&cookie).await?;
        }
        tx.commit().await
    }

    /// Ends all of a person's sessions, and each link that could start one. Their tokens stay.
    pub async fn sign_out_everywhere(&self, member: &Member) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        for kind in [TokenKind::Session, TokenKind::SignInLink, TokenKind::Invitation] {
            tx.withdraw_each(member.id(), kind).await?;
        }
        tx.log(member.actor().did(Action::SignedOut, "signed out of every browser")).await?;
        tx.commit().await
    }

    pub async fn sign_out(&self, member: &Member, cookie: &Token) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let holder = tx.holder(&[TokenKind::Session], &cookie.hash()).await?;
        if holder.is_some_and(|holder| holder.person_id == member.id()) {
            tx.withdraw_access(&cookie.hash()).await?;
            tx.log(member.actor().did(Action::SignedOut, "signed out")).await?;
        }
        tx.commit().await
    }
}
