//! What a person is called in commits.

use crate::model::{Action, GitIdentity};
use crate::store::Tx;
use crate::{Error, Gateway, Member, Person, Result};

impl Gateway {
    /// The name and address that the person signs off with.
    pub async fn git_identity(&self, member: &Member) -> Result<GitIdentity> {
        self.signer(&mut self.0.store.read().await?, member.name()).await
    }

    pub async fn set_git_identity(&self, person: &Person, identity: &GitIdentity) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.set_git_identity(person.name(), identity).await?;
        let detail = format!("now signs off as {identity}");
        tx.log(person.actor().did(Action::PersonChanged, detail)).await?;
        tx.commit().await
    }

    /// What the person has set. The owner falls back on what git has for the server's user.
    pub(crate) async fn signer(&self, tx: &mut Tx, person: &str) -> Result<GitIdentity> {
        let mut identity = tx.git_identity(person).await?;
        if identity.is_none() && tx.person_named(person).await?.is_some_and(|it| it.is_owner) {
            identity = self.users_git_identity().await?;
        }
        identity.ok_or_else(|| {
            Error::refused(format!("{person} has no name and address to sign off with"))
                .with_hint("Set them with: holdbay identity \"Name <name@example.org>\"")
        })
    }

    async fn users_git_identity(&self) -> Result<Option<GitIdentity>> {
        let settings = self.0.git.users_settings(&["--get-regexp", r"^user\."]).await?;
        let last = |key: &str| settings.iter().rfind(|(name, _)| name == key).map(|it| &it.1);
        let from_git = last("user.name").zip(last("user.email"));
        Ok(from_git.and_then(|(name, email)| format!("{name} <{email}>").parse().ok()))
    }
}
