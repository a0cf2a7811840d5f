//! Writes an installation to one file, while its server goes on.
//!
//! The database is copied first. Files are written before the rows that name them, and the fence
//! keeps retention from removing any, so every row in the copy finds its files afterwards.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::archive::{self, Manifest, Writer};
use super::copy_git::Copier;
use super::{Contents, Fault, Fence, Maintenance};
use crate::credentials::Credentials;
use crate::data_dir::sync_path;
use crate::model::{TaskId, Timestamp};
use crate::store::{Database, Store, StoredRepo};
use crate::{DataDir, Error, ErrorKind, Result, blocking, installation};

/// Each needs someone to remove a repo or replace a credential at just that time.
const ATTEMPTS: usize = 3;
/// A restore gives the database an installation of its own.
const NO_INSTALLATION: &str = "backup";

#[derive(Debug)]
pub struct Backup {
    pub format: i64,
    pub created_at: String,
    pub bytes: u64,
    pub contents: Contents,
    /// What the data folder lacked, and the backup therefore lacks too.
    pub faults: Vec<Fault>,
}

/// A copy of the database, and the storage that its rows name.
struct Snapshot {
    manifest: Manifest,
    file: PathBuf,
    repos: Vec<(StoredRepo, Vec<TaskId>)>,
    contents: Contents,
}

impl Maintenance {
    /// The file appears whole or not at all. With `replaces`, it may take an earlier backup's place.
    pub async fn back_up(&self, file: &Path, replaces: bool) -> Result<Backup> {
        ensure_may_write(file, replaces)?;
        let store = installation::connect_to_existing(&self.data, &self.database).await?;
        let outcome = self.back_up_from(&store, file).await;
        store.close().await;
        outcome.map_err(|error| match error.kind() {
            ErrorKind::DiskFull => {
                Error::invalid(format!("there is no room for {}", file.display()))
                    .with_hint("Nothing was written. Make room, or name a file on another disk.")
            }
            ErrorKind::Internal => {
                error.with_hint("Nothing was written. `holdbay verify` looks for damage.")
            }
            _ => error,
        })
    }

    async fn back_up_from(&self, store: &Store, file: &Path) -> Result<Backup> {
        let _fence = Fence::for_reading(&self.data).await?;
        let folder = file.parent().unwrap_or(file);
        for _ in 0..ATTEMPTS {
            let work = work_folder(folder)?;
            let snapshot = Snapshot::of(store, work.path().join("snapshot.db")).await?;
            let repos: Vec<_> = snapshot.repos.iter().map(|(repo, _)| repo.clone()).collect();
            let (data, settings) = (self.data.clone(), self.settings_files.clone());
            let unfinished = work.path().join("backup.tar");
            let path = unfinished.clone();
            let backup = blocking(move || snapshot.write(&data, settings, &path)).await?;

            let repos_now = store.read().await?.stored_repos().await?;
            if repos.iter().all(|repo| repos_now.contains(repo)) {
                fs::rename(unfinished, file)?;
                sync_path(folder)?;
                return Ok(backup);
            }
        }
        Err(Error::refused("repos kept being removed or given new tokens during the backup")
            .with_hint("Nothing was written. Try again."))
    }
}

impl Snapshot {
    async fn of(store: &Store, file: PathBuf) -> Result<Self> {
        let manifest = Manifest {
            format: store.format().await?,
            holdbay: env!("CARGO_PKG_VERSION").to_owned(),
            created_at: Timestamp::now().to_string(),
        };
        let copy = Store::connect(&Database::Sqlite(file.clone())).await?;
        store.copy_to(&copy, NO_INSTALLATION).await?;
        let mut tx = copy.read().await?;
        let mut contents =
            Contents { changes: tx.count_stored_changes().await?, ..Contents::default() };
        let mut repos = Vec::new();
        for repo in tx.stored_repos().await? {
            let tasks = tx.stored_tasks(repo.id).await?;
            contents.add_repo(tasks.len());
            repos.push((repo, tasks.into_iter().map(|(task, _)| task).collect()));
        }
        drop(tx);
        copy.close_whole().await?;
        Ok(Self { manifest, file, repos, contents })
    }

    fn write(
        self,
        data: &DataDir,
        settings_files: impl IntoIterator<Item = PathBuf>,
        path: &Path,
    ) -> Result<Backup> {
        let mut archive = Writer::create(path, &self.manifest)?;
        let database = data.database();
        let name = database.strip_prefix(data.path()).map_err(Error::internal)?;
        archive.add_file(name, File::open(&self.file)?)?;
        fs::remove_file(&self.file)?;

        let mut copier = Copier { archive, root: data.path().to_owned() };
        let mut faults = Vec::new();
        for file in settings_files.into_iter().chain([data.owner_token_file()]) {
            copier.file(&file)?;
        }
        if !copier.file(&Credentials::key_file(&data.credentials()))? {
            faults.push(Fault::missing_key());
        }
        for (StoredRepo { name, folder, credential, .. }, tasks) in &self.repos {
            if let Some(credential) = credential
                && !copier.file(&Credentials::file_in(&data.credentials(), credential))?
            {
                faults.push(Fault::in_credential(name, "its token's file is missing"));
            }
            // The mirror comes last, since a task's refs may follow it at any time.
            for task in tasks.iter().copied().map(Some).chain([None]) {
                let path = task.map_or_else(|| data.mirror(folder), |id| data.task(folder, id));
                if !copier.repository(&path)? {
                    faults.push(Fault::missing_repository(name, task, &path));
                }
            }
        }
        let Manifest { format, created_at, .. } = self.manifest;
        let bytes = copier.archive.finish()?;
        Ok(Backup { format, created_at, bytes, contents: self.contents, faults })
    }
}

fn ensure_may_write(file: &Path, replaces: bool) -> Result<()> {
    let name = file.display();
    if file.as_os_str().as_encoded_bytes().ends_with(b"/") || file.is_dir() {
        let example = file.join("holdbay-backup.tar");
        return Err(Error::invalid(format!("{name} names a folder"))
            .with_hint(format!("Name a file, such as {}.", example.display())));
    }
    match file.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(_) if !archive::is_backup(file) => {
            Err(Error::refused(format!("{name} exists, and is not a backup"))
                .with_hint("Name a new file, such as holdbay-backup.tar."))
        }
        Ok(_) if replaces => Ok(()),
        Ok(_) => Err(Error::refused(format!("{name} is an earlier backup"))
            .with_hint("Name a new file, or pass --force to replace it.")),
    }
}

/// Beside the backup, so that it can be renamed into place, and as private as that.
fn work_folder(beside: &Path) -> Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    let made =
        tempfile::Builder::new().prefix(".holdbay-backup-").permissions(private).tempdir_in(beside);
    made.map_err(|cause| {
        // The cause's own words would name the temporary folder.
        let cause = match cause.kind() {
            io::ErrorKind::NotFound => "there is no such folder".to_owned(),
            other => other.to_string(),
        };
        Error::invalid(format!("cannot write in {}: {cause}", beside.display()))
            .with_hint("Name a file in a folder that exists, and that you may write to.")
    })
}
