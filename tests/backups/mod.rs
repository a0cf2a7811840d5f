//! Backing up, restoring and verifying.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod behind_the_forge;
mod busy;
mod refusals;
mod round_trip;
mod verify;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::support::{Postgres, World};

impl World {
    /// The server is gone, and so is all that it stored.
    pub(crate) fn lose_data(&mut self) {
        self.server.kill();
        fs::remove_dir_all(self.path("data")).unwrap();
        self.postgres = self.postgres.is_some().then(Postgres::new);
    }

    /// Loses the data, and serves what `backup.tar` holds.
    #[track_caller]
    pub(crate) fn go_back_to_backup(&mut self) {
        self.lose_data();
        self.holdbay("restore backup.tar").ok();
        self.restart();
    }

    /// `holdbay` on another data folder, and on SQLite.
    pub(crate) fn command_in(&self, folder: &str) -> Command {
        let mut command = self.command();
        command.env("HOLDBAY_DATA", self.path(folder)).env_remove("HOLDBAY_DATABASE_URL");
        command
    }

    /// Changes the database behind the server's back, where no foreign key stands in the way.
    pub(crate) fn tamper(&self, statements: &str) {
        if let Some(postgres) = &self.postgres {
            postgres.texts(&format!("SET session_replication_role = replica; {statements}"));
            return;
        }
        let url = format!("sqlite://{}", self.path("data/holdbay.db").display());
        let statements = AssertSqlSafe(format!("PRAGMA foreign_keys = OFF; {statements}"));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut connection = SqliteConnection::connect(&url).await.unwrap();
            sqlx::raw_sql(statements).execute(&mut connection).await.unwrap();
            connection.close().await.unwrap();
        });
    }
}

/// Everything under a folder, with each file's content.
pub(crate) fn contents_of(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path());
    entries.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

/// What an unfinished backup would leave in the world's folder.
fn leftovers(world: &World) -> usize {
    let names = fs::read_dir(world.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".holdbay-backup")).count()
}
