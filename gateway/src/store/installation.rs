//! The id by which a database knows its data folder.

use sqlx::{query, query_scalar};

use super::{Dialect, Store, Tx};
use crate::Result;

impl Store {
    /// Can be asked before the tables are made, so that a wrong database is left as it is.
    pub(crate) async fn installation_id(&self) -> Result<Option<String>> {
        let table = query(match self.dialect {
            Dialect::Sqlite => "SELECT 1 FROM sqlite_master WHERE name = 'installation'",
            Dialect::Postgres => "SELECT 1 WHERE to_regclass('installation') IS NOT NULL",
        });
        let mut tx = self.read().await?;
        if table.fetch_optional(tx.connection()).await?.is_none() {
            return Ok(None);
        }
        Ok(query_scalar("SELECT id FROM installation").fetch_optional(tx.connection()).await?)
    }
}

impl Tx {
    pub(crate) async fn set_installation_id(&mut self, id: &str) -> Result<()> {
        query("DELETE FROM installation").execute(self.connection()).await?;
        query("INSERT INTO installation (id) VALUES ($1)")
            .bind(id)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Whether a first start ever got as far as making the owner.
    pub(crate) async fn has_been_used(&mut self) -> Result<bool> {
        Ok(query("SELECT id FROM people LIMIT 1")
            .fetch_optional(self.connection())
            .await?
            .is_some())
    }
}
