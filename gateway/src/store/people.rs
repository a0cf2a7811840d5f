//! People. A row is never deleted, so that a name in the history stays one person's.

use sqlx::{query, query_as, query_scalar};

use super::{Flag, Named, Tx};
use crate::Result;
use crate::model::{Email, GitIdentity, PersonId, PersonName, PersonRecord, Role, Timestamp};
use crate::token::TokenKind;

/// Selects [`PersonRecord`]s. `$1` is the kind of an invitation, and `$2` the time.
macro_rules! select_people {
    ($rest:literal) => {
        query_as(concat!(
            "SELECT p.id, p.name, p.role, p.is_owner, p.email, p.issuer, p.joined_at, p.removed_at,
                    a.expires_at AS invitation_expires_at
             FROM people p LEFT JOIN access_tokens a
                 ON a.person_id = p.id AND a.kind = $1 AND a.expires_at > $2 ",
            $rest
        ))
        .bind(TokenKind::Invitation)
        .bind(Timestamp::now())
    };
}

impl Tx {
    /// The owner, who is made with this name if there is none yet.
    pub(crate) async fn owner_id(&mut self, name: &str) -> Result<PersonId> {
        let owner = query_scalar("SELECT id FROM people WHERE is_owner = 1");
        if let Some(id) = owner.fetch_optional(self.connection()).await? {
            return Ok(id);
        }
        let insert = query_scalar(
            "INSERT INTO people (name, role, is_owner, joined_at) VALUES ($1, $2, $3, $4)
             RETURNING id",
        );
        let insert = insert.bind(name).bind(Named(Role::Admin)).bind(Flag(true));
        Ok(insert.bind(Timestamp::now()).fetch_one(self.connection()).await?)
    }

    pub(crate) async fn insert_person(
        &mut self,
        name: &PersonName,
        role: Role,
        email: Option<&Email>,
    ) -> Result<PersonId> {
        let insert = query_scalar(
            "INSERT INTO people (name, role, email, is_owner) VALUES ($1, $2, $3, 0) RETURNING id",
        );
        Ok(insert.bind(name).bind(Named(role)).bind(email).fetch_one(self.connection()).await?)
    }

    /// The owner first, and removed people too.
    pub(crate) async fn people(&mut self) -> Result<Vec<PersonRecord>> {
        let found = select_people!("ORDER BY p.is_owner DESC, lower(p.name)");
        Ok(found.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn person(&mut self, id: PersonId) -> Result<PersonRecord> {
        Ok(select_people!("WHERE p.id = $3").bind(id).fetch_one(self.connection()).await?)
    }

    /// In any case of letters, so that "Ada" cannot pass for "ada".
    pub(crate) async fn person_named(&mut self, name: &str) -> Result<Option<PersonRecord>> {
        let found = select_people!("WHERE lower(p.name) = lower($3)").bind(name);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    /// The one on the team who has this address, or else a removed one who had it.
    pub(crate) async fn person_with_email(
        &mut self,
        email: &Email,
    ) -> Result<Option<PersonRecord>> {
        let found = select_people!("WHERE p.email = $3 ORDER BY p.removed_at IS NOT NULL LIMIT 1");
        Ok(found.bind(email).fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn person_with_account(
        &mut self,
        issuer: &str,
        subject: &str,
    ) -> Result<Option<PersonRecord>> {
        let found = select_people!("WHERE p.issuer = $3 AND p.subject = $4");
        Ok(found.bind(issuer).bind(subject).fetch_optional(self.connection()).await?)
    }

    /// Stores the role, the address and the time of removal.
    pub(crate) async fn update_person(&mut self, person: &PersonRecord) -> Result<()> {
        query("UPDATE people SET role = $2, email = $3, removed_at = $4 WHERE id = $1")
            .bind(person.id)
            .bind(Named(person.role))
            .bind(person.email.as_ref())
            .bind(person.removed_at)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub(crate) async fn note_joining(&mut self, person: PersonId) -> Result<()> {
        let update = query("UPDATE people SET joined_at = $2 WHERE id = $1 AND joined_at IS NULL");
        update.bind(person).bind(Timestamp::now()).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn bind_account(
        &mut self,
        person: PersonId,
        issuer: &str,
        subject: &str,
    ) -> Result<()> {
        let update = query("UPDATE people SET issuer = $2, subject = $3 WHERE id = $1");
        update.bind(person).bind(issuer).bind(subject).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn unbind_account(&mut self, person: PersonId) -> Result<()> {
        let update = query("UPDATE people SET issuer = NULL, subject = NULL WHERE id = $1");
        update.bind(person).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn git_identity(&mut self, person: &str) -> Result<Option<GitIdentity>> {
        let found = query_scalar("SELECT git_identity FROM people WHERE name = $1").bind(person);
        Ok(found.fetch_optional(self.connection()).await?.flatten())
    }

    pub(crate) async fn set_git_identity(&mut self, person: &str, to: &GitIdentity) -> Result<()> {
        let update = query("UPDATE people SET git_identity = $2 WHERE name = $1");
        update.bind(person).bind(to).execute(self.connection()).await?;
        Ok(())
    }
}
