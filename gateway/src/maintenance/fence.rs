//! Keeps retention from removing what a backup has yet to read.
//!
//! The two are different processes, and on SQLite they share nothing but the data folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::time::Duration;

use crate::{DataDir, Error, Result, blocking};

/// Long enough for another node's batch to end.
const TRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(50);

/// The system lets go of it even after a crash.
#[derive(Debug)]
pub(crate) struct Fence {
    _file: File,
}

impl Fence {
    /// While it is held, no task is pruned.
    pub(super) async fn for_reading(data: &DataDir) -> Result<Self> {
        let file = open(data)?;
        blocking(move || Ok(file.lock_shared().map(|()| Self { _file: file })?)).await
    }

    pub(crate) async fn for_removing(data: &DataDir) -> Result<Self> {
        let file = open(data)?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(PAUSE).await,
                Err(TryLockError::Error(cause)) => return Err(cause.into()),
            }
        }
        Err(Error::refused("`holdbay backup` or `holdbay verify` is reading the data")
            .with_hint("Prune again when it has finished."))
    }
}

fn open(data: &DataDir) -> io::Result<File> {
    let path = data.path().join("backup.lock");
    let file = File::options().read(true).append(true).create(true).open(path)?;
    // Root may take the backups, and must not lock the server's user out.
    let folder = fs::metadata(data.path())?;
    if file.metadata()?.uid() != folder.uid() {
        fchown(&file, Some(folder.uid()), Some(folder.gid())).ok();
    }
    Ok(file)
}
