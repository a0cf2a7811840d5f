//! The database's format, and bringing it up to date.

use std::path::Path;

use sqlx::error::DatabaseError;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, SqlSafeStr, query_scalar};

use super::{Dialect, Store};
use crate::{Error, Result};

/// Never edit one that was released: each database keeps its checksum.
const MIGRATIONS: &[(i64, &str, &str)] =
    &[(1, "initial", include_str!("../../migrations/0001_initial.sql"))];

/// The format that this release writes.
pub(crate) const FORMAT: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

/// sqlx's record of the migrations that have run.
pub(super) const RECORD: &str = "_sqlx_migrations";
const SELECT_FORMAT: &str = "SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations";

impl Store {
    /// Zero before the tables are made.
    pub(crate) async fn format(&self) -> Result<i64> {
        let mut tx = self.read().await?;
        if !tx.table_names(self.dialect).await?.iter().any(|name| name == RECORD) {
            return Ok(0);
        }
        Ok(query_scalar(SELECT_FORMAT).fetch_one(tx.connection()).await?)
    }

    /// Brings the tables up to date, unless they are in a newer format.
    pub(crate) async fn migrate(&self) -> Result<()> {
        self.migrate_to(FORMAT).await
    }

    pub(super) async fn migrate_to(&self, format: i64) -> Result<()> {
        let migrator = Migrator::with_migrations(migrations(self.dialect, format).collect());
        migrator.run(&self.pools().await?.writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(newer) => crate::format::too_new("the data", newer),
            MigrateError::VersionMismatch(format) => Error::refused(format!(
                "the data was written by a build of Holdbay whose format {format} is another"
            ))
            .with_hint("Nothing was changed. Run the build that wrote it."),
            other => Error::internal(format_args!("cannot bring the database up to date: {other}")),
        })
    }

    /// Closes a SQLite database, with everything in its one file and nothing in its log.
    pub(crate) async fn close_whole(&self) -> Result<()> {
        let checkpoint = query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
        let is_busy: i64 = checkpoint.fetch_one(&self.pools().await?.writer).await?;
        self.close().await;
        if is_busy != 0 {
            return Err(Error::refused("another program is reading the SQLite database")
                .with_hint("Try again when it has finished."));
        }
        Ok(())
    }
}

/// The format of a SQLite file, if it has one. An ordinary connection would make a log beside it
/// or, on closing, write into it the log that a crash left.
pub(crate) async fn peek_at_format(file: &Path) -> Result<Option<i64>> {
    let has_log = file.with_extension("db-wal").exists();
    let url = url::Url::from_file_path(file)
        .map_err(|()| Error::internal("the database's path is not absolute"))?;
    let url = format!("sqlite://{}?mode=ro&immutable={}", url.path(), !has_log);
    match read_format(&url).await {
        // A pool would try again for half a minute, and then blame the time.
        Err(sqlx::Error::Database(cause)) if is_damage(&*cause) => {
            Err(Error::internal(format_args!("{} is damaged: {}", file.display(), cause.message()))
                .with_hint("Keep a copy of the data folder, and restore a backup into a new one."))
        }
        // There may be no file yet, and other trouble is explained when it is opened.
        outcome => Ok(outcome.ok()),
    }
}

async fn read_format(url: &str) -> sqlx::Result<i64> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await?;
    let format = query_scalar(SELECT_FORMAT).fetch_one(&mut connection).await;
    connection.close().await?;
    format
}

/// `SQLITE_CORRUPT` or `SQLITE_NOTADB`.
fn is_damage(cause: &dyn DatabaseError) -> bool {
    matches!(cause.code().as_deref(), Some("11" | "26"))
}

pub(super) fn migrations(dialect: Dialect, format: i64) -> impl Iterator<Item = Migration> {
    MIGRATIONS.iter().take_while(move |it| it.0 <= format).map(move |&(version, name, sql)| {
        // A checkout with CRLF must give the same checksum.
        let sql = AssertSqlSafe(dialect.schema(&sql.replace('\r', ""))).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    })
}
