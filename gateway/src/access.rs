//! Who is asking. The types here are proof of a credential, and nothing else can make them.
//!
//! Each proof is made anew for each request, so a new role or a removal holds at once.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use crate::data_dir::write_private;
use crate::model::{Actor, ActorKind, PersonId, Role, Task, TaskStatus, Timestamp};
use crate::store::{Grant, Holder};
use crate::token::{TokenHash, TokenKind};
use crate::{Error, ErrorKind, Gateway, Result, Session, Token, Waiter};

/// How far a token's recorded last use may lag, so that reading does not mean writing.
const USE_PRECISION: Duration = Duration::from_mins(10);

/// Someone who may only read pages. A cookie alone proves no more, since any port can get it.
#[derive(Clone, Debug)]
pub struct Viewer {
    name: String,
    role: Role,
    is_owner: bool,
    id: PersonId,
}

/// Someone of any role who showed a token, or a session with its browser key.
#[derive(Clone, Debug)]
pub struct Member {
    viewer: Viewer,
    /// They showed the token from the data folder, which is as good as having the folder.
    is_operator: bool,
}

/// A member who may review and decide.
#[derive(Clone, Debug)]
pub struct Person(Member);

/// A member who may also manage repos and people.
#[derive(Clone, Debug)]
pub struct Admin(Person);

/// The holder of a live task token.
#[derive(Clone, Debug)]
pub struct Agent {
    task: Task,
}

impl Viewer {
    fn of(holder: Holder) -> Self {
        let Holder { person_id: id, name, role, is_owner, .. } = holder;
        Self { name, role, is_owner, id }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// For leaving out of a page what would be refused. It proves no right to act.
    pub fn role(&self) -> Role {
        self.role
    }

    pub fn is_owner(&self) -> bool {
        self.is_owner
    }

    pub(crate) fn id(&self) -> PersonId {
        self.id
    }

    fn lacks(&self, needed: Role) -> Error {
        let (name, role, needed) = (&self.name, self.role.with_article(), needed.with_article());
        Error::new(ErrorKind::Forbidden, format!("this takes {needed}, and {name} is {role}"))
            .with_hint("An admin can change your role.")
    }

    /// For what only admins may read.
    pub(crate) fn ensure_administers(&self) -> Result<()> {
        if self.role.may_administer() { Ok(()) } else { Err(self.lacks(Role::Admin)) }
    }
}

impl fmt::Display for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl Member {
    pub fn into_person(self) -> Result<Person> {
        if self.role.may_review() { Ok(Person(self)) } else { Err(self.lacks(Role::Reviewer)) }
    }

    pub fn into_admin(self) -> Result<Admin> {
        self.ensure_administers()?;
        Ok(Admin(Person(self)))
    }

    pub fn is_operator(&self) -> bool {
        self.is_operator
    }

    /// For what reaches into the server's machine, which no session or personal token may do.
    pub(crate) fn ensure_operator(&self, action: &str) -> Result<()> {
        if self.is_operator {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Forbidden, format!("only the owner's token can {action}"))
            .with_hint("Use the `holdbay` command on the server's machine."))
    }

    pub(crate) fn actor(&self) -> Actor<'_> {
        Actor::person(&self.name)
    }
}

impl From<Member> for Viewer {
    fn from(member: Member) -> Self {
        member.viewer
    }
}

/// A stronger proof serves wherever a weaker one is asked for.
macro_rules! implies {
    ($($stronger:ty => $weaker:ty, $field:tt;)*) => {$(
        impl Deref for $stronger {
            type Target = $weaker;

            fn deref(&self) -> &$weaker {
                &self.$field
            }
        }
    )*};
}

implies! {
    Admin => Person, 0;
    Person => Member, 0;
    Member => Viewer, viewer;
}

impl Agent {
    /// For a task whose token the caller has shown.
    pub(crate) fn of(task: Task) -> Result<Self> {
        ensure_active(&task)?;
        Ok(Self { task })
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    pub(crate) fn actor(&self) -> Actor<'_> {
        Actor { kind: ActorKind::Agent, name: self.task.name.as_str() }
    }
}

impl Gateway {
    pub async fn member_with_token(&self, token: &Token) -> Result<Member> {
        if token.is(TokenKind::Task) {
            return Err(Error::new(ErrorKind::Forbidden, "a task token cannot do this")
                .with_hint("It can clone, fetch, push and run `holdbay agent status`."));
        }
        let (kinds, hash) = ([TokenKind::Owner, TokenKind::Personal], token.hash());
        let holder = self.0.store.read().await?.holder(&kinds, &hash).await?.ok_or_else(|| {
            unauthenticated("this token is not known, has expired or was revoked").with_hint(
                "Make one on the page /tokens. The owner's is `owner.token` in the data folder.",
            )
        })?;
        let is_operator = holder.kind == TokenKind::Owner;
        let is_noted = |at| Timestamp::now().since(at) < USE_PRECISION;
        if !is_operator
            && !holder.last_used_at.is_some_and(is_noted)
            && let Err(error) = self.note_use(&hash).await
        {
            // A full disk should not lock readers out.
            tracing::warn!(%error, "cannot record a token's use");
        }
        Ok(Member { viewer: Viewer::of(holder), is_operator })
    }

    pub async fn member_with_session(&self, session: &Session) -> Result<Member> {
        let holder = self.session_holder(&session.cookie).await?;
        if !holder.has_key(&session.key) {
            return Err(signed_out());
        }
        Ok(Member { viewer: Viewer::of(holder), is_operator: false })
    }

    pub async fn viewer_with_cookie(&self, cookie: &Token) -> Result<Viewer> {
        self.session_holder(cookie).await.map(Viewer::of)
    }

    pub async fn agent_with_token(&self, token: &Token) -> Result<Agent> {
        Agent::of(self.task_with_token(token).await?)
    }

    pub async fn waiter_with_token(&self, token: &Token) -> Result<Waiter> {
        Ok(Waiter(self.task_with_token(token).await?.id))
    }

    async fn task_with_token(&self, token: &Token) -> Result<Task> {
        let task = self.0.store.read().await?.task_with_token(&token.hash()).await?;
        task.ok_or_else(|| {
            unauthenticated("this is not a task token that Holdbay knows")
                .with_hint("Use the URL that `holdbay task new` printed.")
        })
    }

    /// With its file gone, the owner's token is made anew, and all else that stood for them ends.
    pub(crate) async fn ensure_owner(&self, name: &str) -> Result<()> {
        if let Ok(token) = self.0.data.owner_token()
            && self.member_with_token(&token).await.is_ok_and(|member| member.is_operator)
        {
            return Ok(());
        }
        let token = Token::generate(TokenKind::Owner);
        let mut tx = self.0.store.write().await?;
        let owner = tx.owner_id(name).await?;
        tx.withdraw_all_access(owner).await?;
        tx.unbind_account(owner).await?;
        tx.grant_access(Grant::new(owner, TokenKind::Owner, &token, None)).await?;
        write_private(&self.0.data.owner_token_file(), token.expose())?;
        tx.commit().await
    }

    async fn session_holder(&self, cookie: &Token) -> Result<Holder> {
        let mut tx = self.0.store.read().await?;
        tx.holder(&[TokenKind::Session], &cookie.hash()).await?.ok_or_else(signed_out)
    }

    async fn note_use(&self, token: &TokenHash) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.note_use(token).await?;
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

pub(crate) fn unauthenticated(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unauthenticated, message)
}
