//! What a person is called in commits.

use crate::model::GitIdentity;
use crate::store::Tx;
use crate::{Error, Gateway, Person, Result};

impl Gateway {
    /// The name and address that the person signs off with.
    pub async fn git_identity(&self, person: &Person) -> Result<GitIdentity> {
        self.signer(&mut self.0.store.read().await?, person.name()).await
    }

    pub async fn set_git_identity(&self, person: &Person, identity: &GitIdentity) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.set_git_identity(person.name(), identity).await?;
        tx.commit().await
    }

    /// What the person has set, or else what git has for the user who runs the server.
    pub(crate) async fn signer(&self, tx: &mut Tx, person: &str) -> Result<GitIdentity> {
        if let Some(identity) = tx.git_identity(person).await? {
            return Ok(identity);
        }
        let settings = self.0.git.users_settings(&["--get-regexp", r"^user\."]).await?;
        let last = |key: &str| settings.iter().rfind(|(name, _)| name == key).map(|it| &it.1);
        let from_git = last("user.name").zip(last("user.email"));
        from_git.and_then(|(name, email)| format!("{name} <{email}>").parse().ok()).ok_or_else(
            || {
                Error::refused(format!("{person} has no name and address to sign off with"))
                    .with_hint("Set them with: holdbay identity \"Name <name@example.org>\"")
            },
        )
    }
}
