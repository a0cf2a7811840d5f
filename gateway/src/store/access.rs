//! People, and the tokens, links and sessions that stand for them.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
use crate::Result;
use crate::model::{GitIdentity, Timestamp};
use crate::token::{TokenHash, TokenKind};

#[derive(Debug, sqlx::FromRow)]
pub(crate) struct Holder {
    pub(crate) person_id: i64,
    pub(crate) name: String,
    pub(crate) key_hash: Option<String>,
}

impl Tx {
    /// The first person, who is made with this name if there is nobody yet.
    pub(crate) async fn owner_id(&mut self, name: &str) -> Result<i64> {
        let first = query_scalar("SELECT id FROM people ORDER BY id LIMIT 1");
        if let Some(id) = first.fetch_optional(self.connection()).await? {
            return Ok(id);
        }
        let insert = query_scalar("INSERT INTO people (name) VALUES ($1) RETURNING id");
        Ok(insert.bind(name).fetch_one(self.connection()).await?)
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

    pub(crate) async fn grant_access(
        &mut self,
        person_id: i64,
        kind: TokenKind,
        token: &TokenHash,
        key: Option<&TokenHash>,
        expires_at: Option<Timestamp>,
    ) -> Result<()> {
        query("DELETE FROM access_tokens WHERE expires_at <= $1")
            .bind(Timestamp::now())
            .execute(self.connection())
            .await?;
        query(
            "INSERT INTO access_tokens (token_hash, person_id, kind, key_hash, expires_at)
             VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(token.as_str())
        .bind(person_id)
        .bind(kind.prefix())
        .bind(key.map(TokenHash::as_str))
        .bind(expires_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Who holds this token, if it is of this kind and still good.
    pub(crate) async fn holder(
        &mut self,
        kind: TokenKind,
        token: &TokenHash,
    ) -> Result<Option<Holder>> {
        let found = query_as(
            "SELECT a.person_id, p.name, a.key_hash
             FROM access_tokens a JOIN people p ON p.id = a.person_id
             WHERE a.token_hash = $1 AND a.kind = $2
               AND (a.expires_at IS NULL OR a.expires_at > $3)",
        );
        let found = found.bind(token.as_str()).bind(kind.prefix()).bind(Timestamp::now());
        Ok(found.fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn withdraw_access(&mut self, token: &TokenHash) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE token_hash = $1");
        delete.bind(token.as_str()).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn withdraw_all_access(&mut self, person_id: i64) -> Result<()> {
        let delete = query("DELETE FROM access_tokens WHERE person_id = $1");
        delete.bind(person_id).execute(self.connection()).await?;
        Ok(())
    }
}
