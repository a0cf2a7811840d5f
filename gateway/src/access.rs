//! Who is asking. The types here are proof of a credential, and nothing else can make them.

use std::time::Duration;

use crate::data_dir::write_private;
use crate::model::{Action, Actor, ActorKind, Task, TaskStatus, Timestamp};
use crate::token::TokenKind;
use crate::{Error, ErrorKind, Gateway, Result, Token};

const LINK_LIFE: Duration = Duration::from_hours(1);

/// Someone who may decide: they showed a personal token, or a session with its browser key.
#[derive(Clone, Debug)]
pub struct Person {
    id: i64,
    name: String,
    /// They showed the owner's token, which is as good as having the data folder.
    is_operator: bool,
}

/// Someone who may only read pages. A cookie alone proves no more, since any port can get it.
#[derive(Clone, Debug)]
pub struct Viewer {
    name: String,
}

/// The holder of a live task token.
#[derive(Clone, Debug)]
pub struct Agent {
    task: Task,
}

/// What a browser gets, once, for a sign-in link.
#[derive(Debug)]
pub struct Session {
    pub cookie: Token,
    /// For storage that only this origin can read.
    pub key: Token,
}

impl Session {
    pub const LIFE: Duration = Duration::from_hours(30 * 24);
}

impl Person {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// For what reaches into the server's machine, which a browser's session must never do.
    pub(crate) fn ensure_operator(&self, action: &str) -> Result<()> {
        if self.is_operator {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Forbidden, format!("only the owner's token can {action}"))
            .with_hint("Use the `holdbay` command on the server's machine."))
    }

    pub(crate) fn actor(&self) -> Actor<'_> {
        Actor { kind: ActorKind::Person, name: &self.name }
    }
}

impl Viewer {
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl From<Person> for Viewer {
    fn from(person: Person) -> Self {
        Self { name: person.name }
    }
}

impl Agent {
    pub fn task(&self) -> &Task {
        &self.task
    }

    pub(crate) fn actor(&self) -> Actor<'_> {
        Actor { kind: ActorKind::Agent, name: self.task.name.as_str() }
    }
}

impl Gateway {
    pub async fn person_with_token(&self, token: &Token) -> Result<Person> {
        if token.is(TokenKind::Task) {
            return Err(Error::new(ErrorKind::Forbidden, "a task token cannot do this")
                .with_hint("It can clone, fetch, push and run `holdbay agent status`."));
        }
        let holder = self.0.store.read().await?.holder(TokenKind::Personal, &token.hash()).await?;
        let holder = holder.ok_or_else(|| {
            unauthenticated("this token is not known")
                .with_hint("The owner's token is in the file `owner.token` in the data folder.")
        })?;
        Ok(Person { id: holder.person_id, name: holder.name, is_operator: true })
    }

    pub async fn person_with_session(&self, cookie: &Token, key: &Token) -> Result<Person> {
        let holder = self.0.store.read().await?.holder(TokenKind::Session, &cookie.hash()).await?;
        match holder {
            Some(holder) if holder.key_hash.as_deref() == Some(key.hash().as_str()) => {
                Ok(Person { id: holder.person_id, name: holder.name, is_operator: false })
            }
            _ => Err(signed_out()),
        }
    }

    pub async fn viewer_with_cookie(&self, cookie: &Token) -> Result<Viewer> {
        let holder = self.0.store.read().await?.holder(TokenKind::Session, &cookie.hash()).await?;
        holder.map(|holder| Viewer { name: holder.name }).ok_or_else(signed_out)
    }

    pub async fn agent_with_token(&self, token: &Token) -> Result<Agent> {
        let task = self.0.store.read().await?.task_with_token(&token.hash()).await?;
        let task = task.ok_or_else(|| {
            unauthenticated("this is not a task token that Holdbay knows")
                .with_hint("Use the URL that `holdbay task new` printed.")
        })?;
        ensure_active(&task)?;
        Ok(Agent { task })
    }

    /// A token that signs one browser in, once.
    pub async fn sign_in_link(&self, person: &Person) -> Result<Token> {
        let link = Token::generate(TokenKind::SignInLink);
        let expiry = Some(Timestamp::now().plus(LINK_LIFE));
        let mut tx = self.0.store.write().await?;
        tx.grant_access(person.id, TokenKind::SignInLink, &link.hash(), None, expiry).await?;
        tx.commit().await?;
        Ok(link)
    }

    pub async fn sign_in(&self, link: &Token) -> Result<Session> {
        let mut tx = self.0.store.write().await?;
        let holder = tx.holder(TokenKind::SignInLink, &link.hash()).await?;
        let holder = holder
            .ok_or_else(|| unauthenticated("this sign-in link has been used, or has expired"))?;
        let person = Person { id: holder.person_id, name: holder.name, is_operator: false };
        let cookie = Token::generate(TokenKind::Session);
        let key = Token::generate(TokenKind::BrowserKey);
        let expiry = Some(Timestamp::now().plus(Session::LIFE));
        tx.withdraw_access(&link.hash()).await?;
        tx.grant_access(person.id, TokenKind::Session, &cookie.hash(), Some(&key.hash()), expiry)
            .await?;
        tx.log(person.actor().did(Action::SignedIn, "signed in with a browser")).await?;
        tx.commit().await?;
        Ok(Session { cookie, key })
    }

    pub async fn sign_out(&self, _person: &Person, cookie: &Token) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.withdraw_access(&cookie.hash()).await?;
        tx.commit().await
    }

    /// With its file gone, the owner's token is made anew and every session ends.
    pub(crate) async fn ensure_owner(&self, name: &str) -> Result<()> {
        if let Ok(token) = self.0.data.owner_token()
            && self.person_with_token(&token).await.is_ok()
        {
            return Ok(());
        }
        let token = Token::generate(TokenKind::Personal);
        let mut tx = self.0.store.write().await?;
        let owner = tx.owner_id(name).await?;
        tx.withdraw_all_access(owner).await?;
        tx.grant_access(owner, TokenKind::Personal, &token.hash(), None, None).await?;
        write_private(&self.0.data.owner_token_file(), token.expose())?;
        tx.commit().await
    }
}

pub(crate) fn ensure_active(task: &Task) -> Result<()> {
    let renew = format!("Ask a person to run `holdbay task renew {}`.", task.id);
    let (reason, hint) = match task.status() {
        TaskStatus::Active => return Ok(()),
        TaskStatus::Expired => (format!("expired at {}", task.expires_at), renew),
        TaskStatus::Ended => ("ended when its last change was merged or closed".to_owned(), renew),
        TaskStatus::Revoked => {
            ("was revoked".to_owned(), "Ask a person for a new task.".to_owned())
        }
    };
    Err(unauthenticated(format!("this task's token {reason}")).with_hint(hint))
}

fn signed_out() -> Error {
    unauthenticated("this browser is not signed in")
        .with_hint("Run `holdbay open` for a sign-in link.")
}

fn unauthenticated(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unauthenticated, message)
}
