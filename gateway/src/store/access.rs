//! The tokens, links and sessions that stand for people.

use sqlx::{query, query_as};

use super::{Flag, Named, Tx};
use crate::model::{PersonId, PersonalToken, Role, Timestamp, TokenName};
use crate::token::{TokenHash, TokenKind};
use crate::{Result, Token};

/// A credential on its way into the store.
pub(crate) struct Grant<'a> {
    pub(crate) person: PersonId,
    pub(crate) kind: TokenKind,
    pub(crate) token: TokenHash,
    pub(crate) expires_at: Option<Timestamp>,
    /// A session's browser key.
    pub(crate) key: Option<TokenHash>,
    /// A personal token's name.
    pub(crate) name: Option<&'a TokenName>,
    /// The admin who made an invitation.
    pub(crate) issued_by: Option<PersonId>,
}

/// A credential that is still good, and its person as they are now.
#[derive(Debug, sqlx::FromRow)]
pub(crate) struct Holder {
    pub(crate) person_id: PersonId,
    pub(crate) name: String,
    #[sqlx(try_from = "Named<Role>")]
    pub(crate) role: Role,
    #[sqlx(try_from = "Flag")]
    pub(crate) is_owner: bool,
    pub(crate) kind: TokenKind,
    key_hash: Option<String>,
    pub(crate) last_used_at: Option<Timestamp>,
}

impl Holder {
    pub(crate) fn has_key(&self, key: &Token) -> bool {
        self.key_hash.as_deref() == Some(key.hash().as_str())
    }
}

impl Grant<'_> {
    pub(crate) fn new(
        person: PersonId,
        kind: TokenKind,
        token: &Token,
        expires_at: Option<Timestamp>,
    ) -> Self {
        let token = token.hash();
        Self { person, kind, token, expires_at, key: None, name: None, issued_by: None }
    }
}

impl Tx {
    pub(crate) async fn grant_access(&mut self, grant: Grant<'_>) -> Result<()> {
        // An expired personal token stays listed, so that its holder can see why it stopped.
        query("DELETE FROM access_tokens WHERE expires_at <= $1 AND name IS NULL")
            .bind(Timestamp::now())
            .execute(self.connection())
            .await?;
        query(
            "INSERT INTO access_tokens
                 (token_hash, person_id, kind, key_hash, name, issued_by, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(grant.token.as_str())
        .bind(grant.person)
        .bind(grant.kind)
        .bind(grant.key.as_ref().map(TokenHash::as_str))
        .bind(grant.name)
        .bind(grant.issued_by)
        .bind(Timestamp::now())
        .bind(grant.expires_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Who holds this token, if it is of one of these kinds and still good.
    pub(crate) async fn holder(
        &mut self,
        kinds: &[TokenKind],
        token: &TokenHash,
    ) -> Result<Option<Holder>> {
        let found = query_as(
            "SELECT a.person_id, p.name, p.role, p.is_owner, a.kind, a.key_hash, a.last_used_at
             FROM access_tokens a JOIN people p ON p.id = a.person_id
             WHERE a.token_hash = $1 AND p.removed_at IS NULL
               AND (a.expires_at IS NULL OR a.expires_at > $2)",
        );
        let found = found.bind(token.as_str()).bind(Timestamp::now());
        let holder: Option<Holder> = found.fetch_optional(self.connection()).await?;
        Ok(holder.filter(|holder| kinds.contains(&holder.kind)))
    }

    pub(crate) async fn note_use(&mut self, token: &TokenHash) -> Result<()> {
        let update = query("UPDATE access_tokens SET last_used_at = $2 WHERE token_hash = $1");
        update.bind(token.as_str()).bind(Timestamp::now()).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn personal_tokens(&mut self, person: PersonId) -> Result<Vec<PersonalToken>> {
        let found = query_as(
            "SELECT name, created_at, expires_at, last_used_at FROM access_tokens
             WHERE person_id = $1 AND name IS NOT NULL ORDER BY created_at, name",
        );
        Ok(found.bind(person).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn withdraw_access(&mut self, token: &TokenHash) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE token_hash = $1");
        delete.bind(token.as_str()).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn withdraw_personal_token(
        &mut self,
        person: PersonId,
        name: &TokenName,
    ) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE person_id = $1 AND name = $2");
        delete.bind(person).bind(name).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn withdraw_invitation(&mut self, person: PersonId) -> Result<()> {
        self.withdraw_each(person, TokenKind::Invitation).await
    }

    pub(crate) async fn withdraw_each(&mut self, person: PersonId, kind: TokenKind) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE person_id = $1 AND kind = $2");
        delete.bind(person).bind(kind).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn withdraw_invitations_by(&mut self, admin: PersonId) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE issued_by = $1");
        delete.bind(admin).execute(self.connection()).await?;
        Ok(())
    }

    /// All that stands for a person, and the invitations that they have made.
    pub(crate) async fn withdraw_all_access(&mut self, person: PersonId) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE person_id = $1 OR issued_by = $1");
        delete.bind(person).execute(self.connection()).await?;
        Ok(())
    }
}
