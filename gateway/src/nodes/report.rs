//! What `doctor` can say of the database, without changing anything.

use holdbay_config::DatabaseSettings;

use crate::installation::{DatabaseKind, Installation, connect_to_existing};
use crate::store::{Database, Store};
use crate::{DataDir, HostEnvironment, Result};

#[derive(Clone, Debug)]
pub enum DatabaseReport {
    Sqlite,
    /// The folder is on PostgreSQL, and this process was not told where. A client need not be.
    Unnamed,
    /// It answers, and is the folder's own if the folder has one. The URL has no password.
    Postgres {
        url: String,
    },
}

pub async fn examine_database(
    data: &DataDir,
    settings: &DatabaseSettings,
    host: &HostEnvironment,
) -> Result<DatabaseReport> {
    let database = Database::of(data, settings, host)?;
    let Database::Postgres(url) = &database else {
        return Ok(match Installation::read(data)?.map(|installation| installation.database) {
            Some(DatabaseKind::Postgres) => DatabaseReport::Unnamed,
            _ => DatabaseReport::Sqlite,
        });
    };
    let store = if data.holds_data() {
        connect_to_existing(data, &database).await?
    } else {
        Store::connect(&database).await?
    };
    store.close().await;
    Ok(DatabaseReport::Postgres { url: url.to_string() })
}
