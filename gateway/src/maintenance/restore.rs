//! Makes an installation of a backup, in an empty folder and an empty database.

use std::fs;
use std::path::{Path, PathBuf};

use holdbay_config::Config;

use super::archive::{self, Manifest, Reader};
use super::rewind::rewind;
use super::site::{Site, aside};
use super::verify::Verifier;
use super::{Fault, Maintenance, Verification};
use crate::git::GitProgram;
use crate::installation::{DatabaseKind, Installation};
use crate::model::{Action, Actor};
use crate::store::{Database, Store};
use crate::{DataDir, Error, Result, blocking, format};

#[derive(Debug)]
pub struct Restore {
    /// When the backup was taken, in RFC 3339.
    pub created_at: String,
    /// Whether the state went to PostgreSQL, and not to SQLite.
    pub is_on_postgres: bool,
    /// Its faults were in the data when the backup was taken.
    pub verification: Verification,
    /// The backup's settings, where they were kept from taking effect.
    pub set_aside: Vec<PathBuf>,
}

impl Maintenance {
    /// If it fails, the folder is as it was. If it is killed, no server starts until it is repeated.
    pub async fn restore(&self, file: &Path) -> Result<Restore> {
        let git = GitProgram::find(self.environment.clone()).await?;
        let path = file.to_owned();
        let backup = blocking(move || Reader::open(&path)).await?;
        let allowed = self.settings_files.iter().cloned().chain([file.to_owned()]).collect();
        let mut site = Site::prepare(&self.data, &allowed)?;
        let outcome = self.restore_at(&mut site, backup, &git).await;
        if outcome.is_err() {
            site.abandon();
        }
        outcome
    }

    async fn restore_at(
        &self,
        site: &mut Site,
        backup: Reader,
        git: &GitProgram,
    ) -> Result<Restore> {
        let (stage, id) = (site.stage()?, site.installation().to_owned());
        let postgres = match &self.database {
            Database::Sqlite(_) => None,
            database @ Database::Postgres(_) => Some(Store::connect(database).await?),
        };
        if let Some(postgres) = &postgres {
            postgres.ensure_vacant(&id).await?;
        }
        let folder = stage.path().to_owned();
        let manifest = blocking(move || backup.unpack(&folder).map(|()| backup.manifest)).await?;
        if !stage.database().is_file() {
            return Err(Error::refused("the backup holds no database")
                .with_hint("Nothing was restored. `holdbay backup` did not write this file."));
        }

        let store = Store::connect(&Database::Sqlite(stage.database())).await?;
        store.migrate().await?;
        let not_rewound = rewind_tasks(&stage, &store).await?;
        let mut verification = Verifier { data: &stage, store: &store, git }.run().await?;
        verification.faults.extend(not_rewound);
        let staged = stage.path().to_string_lossy();
        for Fault { message, .. } in &mut verification.faults {
            *message = message.replace(&*staged, &self.data.path().to_string_lossy());
        }
        record(&store, &manifest, &id).await?;

        let mut set_aside = Vec::new();
        let database = if let Some(postgres) = postgres {
            store.copy_to(&postgres, &id).await?;
            site.note_database_is_filled();
            postgres.close().await;
            store.close_whole().await?;
            fs::remove_file(stage.database())?;
            DatabaseKind::Postgres
        } else {
            store.close_whole().await?;
            set_aside.extend(self.disarm_settings(&stage)?);
            DatabaseKind::Sqlite
        };
        Installation { id, database }.write(&stage)?;
        format::mark(&stage)?;
        set_aside.extend(site.finish()?);
        let is_on_postgres = database == DatabaseKind::Postgres;
        Ok(Restore { created_at: manifest.created_at, is_on_postgres, verification, set_aside })
    }

    /// Settings that name the original's PostgreSQL do not suit a restore on SQLite.
    fn disarm_settings(&self, stage: &DataDir) -> Result<Option<PathBuf>> {
        let file = stage.config_file();
        let names_database = Config::load(&file).is_ok_and(|it| it.database.url.is_some());
        if !names_database || self.data.config_file().exists() {
            return Ok(None);
        }
        fs::rename(&file, aside(&file))?;
        Ok(Some(aside(&self.data.config_file())))
    }
}

/// Returns a fault for each task whose refs could not be taken back.
async fn rewind_tasks(stage: &DataDir, store: &Store) -> Result<Vec<Fault>> {
    let (mut tx, mut faults) = (store.read().await?, Vec::new());
    for repo in tx.stored_repos().await? {
        let mut names = std::iter::once(&repo.folder).chain(&repo.credential).map(Path::new);
        if let Some(name) = names.find(|name| !archive::stays_inside(name)) {
            return Err(archive::foreign(name));
        }
        for (task, base) in tx.stored_tasks(repo.id).await? {
            let revisions = tx.stored_revisions(task).await?;
            let (path, mirror) = (stage.task(&repo.folder, task), stage.mirror(&repo.folder));
            if path.exists()
                && let Err(error) =
                    blocking(move || rewind(&path, &mirror, &base, &revisions)).await
            {
                let problem = format!("cannot bring its refs in line with its revisions: {error}");
                faults.push(Fault::in_repository(&repo.name, Some(task), &problem));
            }
        }
    }
    Ok(faults)
}

async fn record(store: &Store, manifest: &Manifest, installation: &str) -> Result<()> {
    let mut tx = store.write().await?;
    tx.set_installation_id(installation).await?;
    tx.record_restore().await?;
    tx.end_all_leases().await?;
    // A person may have withdrawn one since, and would have no time to do so again.
    tx.end_all_retries().await?;
    let detail = format!("was restored from a backup of {}", manifest.created_at);
    tx.log(Actor::GATEWAY.did(Action::Restored, detail)).await?;
    tx.commit().await
}
