//! Moves an installation from its SQLite file to an empty PostgreSQL database.
//!
//! The copy is one transaction, and writing the folder's installation file is the switch. Until
//! then SQLite has the data, and afterwards PostgreSQL, so a move that is cut short can be repeated.

use std::fs;
use std::path::PathBuf;

use super::Maintenance;
use crate::data_dir::{ignore_missing, sync_path, write_private};
use crate::installation::{self, DatabaseKind, Installation};
use crate::model::{Action, Actor};
use crate::store::{Database, Store};
use crate::token::random_text;
use crate::{Error, Result, format};

/// Holds the id of the copy. That is a new one, so that an old copy of this folder can never take
/// the database in use for an unfinished move of its own, and replace it.
const UNFINISHED: &str = "move.unfinished";

#[derive(Debug)]
pub struct Move {
    /// `None` if an earlier run had copied them.
    pub rows: Option<u64>,
    /// Where the SQLite file is kept, unless it has been deleted since.
    pub sqlite_file: Option<PathBuf>,
}

impl Maintenance {
    pub async fn move_to_postgres(&self) -> Result<Move> {
        if let Database::Sqlite(_) = self.database {
            return Err(Error::invalid("no PostgreSQL database is named to move to").with_hint(
                "Set `url` under [database] in the settings, or HOLDBAY_DATABASE_URL, to an empty one.",
            ));
        }
        format::ensure_usable(&self.data).await?;
        let installation = Installation::read(&self.data)?;
        let rows = if installation.is_some_and(|it| it.database == DatabaseKind::Postgres) {
            installation::connect_to_existing(&self.data, &self.database).await?.close().await;
            None
        } else {
            Some(self.copy_and_switch().await?)
        };

        let (sqlite, kept) = (self.data.database(), self.data.path().join("holdbay.db.moved"));
        ignore_missing(fs::rename(sqlite, &kept))?;
        ignore_missing(fs::remove_file(self.data.path().join(UNFINISHED)))?;
        sync_path(self.data.path())?;
        Ok(Move { rows, sqlite_file: kept.exists().then_some(kept) })
    }

    async fn copy_and_switch(&self) -> Result<u64> {
        let sqlite = Database::Sqlite(self.data.database());
        let source = installation::connect_to_existing(&self.data, &sqlite).await?;
        let _alone = self.data.claim().map_err(|error| {
            error.with_hint("Stop the server, and then move. Nothing was changed.")
        })?;
        format::mark(&self.data)?;
        source.migrate().await?;
        if let Some(fault) = source.faults().await?.first() {
            return Err(Error::refused(format!("the SQLite database is not sound: {fault}"))
                .with_hint("Nothing was moved. `holdbay verify` says more."));
        }
        let target = Store::connect(&self.database).await?;
        let marker = self.data.path().join(UNFINISHED);
        let id =
            fs::read_to_string(&marker).map_or_else(|_| random_text(24), |id| id.trim().into());
        target.ensure_vacant(&id).await?;
        write_private(&marker, &id)?;
        let rows = source.copy_to(&target, &id).await?;

        let mut tx = target.write().await?;
        let event = Actor::GATEWAY.did(Action::DatabaseMoved, "moved from SQLite to PostgreSQL");
        tx.log(event).await?;
        tx.commit().await?;
        target.close().await;
        source.close_whole().await?;
        Installation { id, database: DatabaseKind::Postgres }.write(&self.data)?;
        Ok(rows)
    }
}
