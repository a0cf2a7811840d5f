//! A data folder and its database, which are only of use together.
//!
//! Both hold the same id. So a URL that is wrong or missing, or a folder that is not mounted, is
//! refused, and never passes for a fresh start.

use std::fs;
use std::io::ErrorKind;

use serde::{Deserialize, Serialize};

use crate::data_dir::write_private;
use crate::store::{Database, Lock, LockGuard, Store};
use crate::token::random_text;
use crate::{DataDir, Error, Result, format};

/// What the folder knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Installation {
    pub(crate) id: String,
    pub(crate) database: DatabaseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DatabaseKind {
    #[serde(rename = "sqlite")]
    Sqlite,
    #[serde(rename = "postgresql")]
    Postgres,
}

impl Installation {
    /// `None` before the first start.
    pub(crate) fn read(data: &DataDir) -> Result<Option<Self>> {
        let file = data.installation_file();
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("cannot read {}: {cause}", file.display()))
                .with_hint("Run this as the server's user, or put the file back from a backup.")
        };
        match fs::read(&file) {
            Ok(text) => serde_json::from_slice(&text).map(Some).map_err(|it| unreadable(&it)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(unreadable(&cause)),
        }
    }

    pub(crate) fn write(&self, data: &DataDir) -> Result<()> {
        Ok(write_private(&data.installation_file(), &serde_json::to_string(self)?)?)
    }
}

impl DatabaseKind {
    fn of(database: &Database) -> Self {
        match database {
            Database::Sqlite(_) => Self::Sqlite,
            Database::Postgres(_) => Self::Postgres,
        }
    }
}

/// For a command that works beside the server or without one. It creates nothing, and leaves the
/// database in whatever format it is, since the server may be an older one.
pub(crate) async fn connect_to_existing(data: &DataDir, database: &Database) -> Result<Store> {
    format::ensure_usable(data).await?;
    if !data.holds_data() {
        return Err(Error::not_found(format!("{} holds no data", data.path().display()))
            .with_hint("Name the server's data folder with --data or HOLDBAY_DATA."));
    }
    ensure_same_kind(data, database)?;
    let store = Store::connect(database).await?;
    format::ensure_readable("the data", store.format().await?)?;
    shared_id(data, database, &store).await?;
    Ok(store)
}

/// For a node, which makes the installation if both its halves are new. Others that start
/// meanwhile wait for the guard.
pub(crate) async fn open_or_create(
    data: &DataDir,
    database: &Database,
) -> Result<(Store, LockGuard)> {
    ensure_same_kind(data, database)?;
    let store = Store::connect(database).await?;
    let starting = store.lock(Lock::Start).await;
    format::ensure_readable("the data", store.format().await?)?;
    let known = shared_id(data, database, &store).await?;
    format::mark(data)?;
    store.migrate().await?;
    if Installation::read(data)?.is_none() {
        let id = known.unwrap_or_else(|| random_text(22));
        let mut tx = store.write().await?;
        tx.set_installation_id(&id).await?;
        tx.commit().await?;
        Installation { id, database: DatabaseKind::of(database) }.write(data)?;
    }
    Ok((store, starting))
}

/// Comes before connecting, which would make a SQLite file.
fn ensure_same_kind(data: &DataDir, database: &Database) -> Result<()> {
    let has_file = data.database().exists();
    let recorded = Installation::read(data)?.map(|installation| installation.database);
    let folder = data.path().display();
    match (recorded.or(has_file.then_some(DatabaseKind::Sqlite)), database) {
        (Some(DatabaseKind::Postgres), Database::Sqlite(_)) => Err(Error::refused(format!(
            "{folder} keeps its state in PostgreSQL, and no URL is set"
        ))
        .with_hint("Set `url` under [database] in the settings, or HOLDBAY_DATABASE_URL.")),
        (Some(DatabaseKind::Sqlite), Database::Postgres(url)) => {
            Err(Error::refused(format!("{folder} keeps its state in SQLite, not in {url}"))
                .with_hint("Move it there with `holdbay move-to-postgres`, or take the URL away."))
        }
        (Some(DatabaseKind::Sqlite), Database::Sqlite(file)) if !has_file => {
            Err(Error::refused(format!("the database {} is missing", file.display()))
                .with_hint("Put it back, or restore a backup into a new folder."))
        }
        _ => Ok(()),
    }
}

/// `None` if neither has one yet.
async fn shared_id(data: &DataDir, database: &Database, store: &Store) -> Result<Option<String>> {
    let recorded = Installation::read(data)?.map(|installation| installation.id);
    let stored = store.installation_id().await?;
    let problem = match (&recorded, &stored, database) {
        // A file in the folder is the folder's, and a first start may have been cut short.
        (None, None, _) | (None, _, Database::Sqlite(_)) => return Ok(stored),
        (None, Some(_), _) if !store.read().await?.has_been_used().await? => return Ok(None),
        (Some(_), Some(_), _) if recorded == stored => return Ok(stored),
        (Some(_), None, _) => "is empty, so it is not the database of",
        (_, Some(_), _) => "belongs to another data folder than",
    };
    let hint = match (database, recorded) {
        (Database::Sqlite(_), _) => {
            "Put the right file back, or restore a backup into a new folder."
        }
        (_, Some(_)) => "Nothing was changed. Mend the database's name in the URL.",
        (_, None) => "Mount the folder that its nodes share, and name that with --data.",
    };
    Err(Error::refused(format!("{database} {problem} {}", data.path().display())).with_hint(hint))
}
