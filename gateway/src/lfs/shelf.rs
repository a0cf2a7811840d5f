//! A folder of objects, laid out as git-lfs does it. Only what matches its pointer gets in.

use std::fs;
use std::path::{Path, PathBuf};

use holdbay_reviewer::lfs::Pointer;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::fs::File;
use tokio::io::AsyncWriteExt;

use crate::data_dir::{SCRATCH_PREFIX, sync_path};
use crate::{Error, Result, blocking};

/// From an object up to the repository: `lfs/objects/ab/cd/abcd…`.
const FOLDERS_ABOVE: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Shelf {
    objects: PathBuf,
    /// On the same file system, so that an object appears whole or not at all.
    scratch: PathBuf,
}

/// An object on its way in. Dropping it leaves nothing behind.
pub(super) struct Arrival {
    pointer: Pointer,
    file: File,
    digest: Sha256,
    length: u64,
    staged: Staged,
}

/// An object that is whole and on disk, and not yet on its shelf.
pub(super) struct Staged {
    path: PathBuf,
    destination: PathBuf,
    _folder: TempDir,
}

impl Shelf {
    pub(super) fn in_repository(git_dir: &Path, scratch: PathBuf) -> Self {
        Self { objects: git_dir.join("lfs/objects"), scratch }
    }

    pub(super) fn find(&self, pointer: &Pointer) -> Option<PathBuf> {
        let path = self.path(pointer);
        fs::metadata(&path).is_ok_and(|file| file.len() == pointer.size()).then_some(path)
    }

    pub(super) async fn expect(&self, pointer: &Pointer) -> Result<Arrival> {
        tokio::fs::create_dir_all(&self.scratch).await?;
        let folder = TempDir::with_prefix_in(SCRATCH_PREFIX, &self.scratch)?;
        let path = folder.path().join(pointer.oid());
        Ok(Arrival {
            pointer: pointer.clone(),
            file: File::create(&path).await?,
            digest: Sha256::new(),
            length: 0,
            staged: Staged { path, destination: self.path(pointer), _folder: folder },
        })
    }

    fn path(&self, pointer: &Pointer) -> PathBuf {
        let oid = pointer.oid();
        self.objects.join(&oid[..2]).join(&oid[2..4]).join(oid)
    }
}

impl Arrival {
    pub(super) async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.length += chunk.len() as u64;
        if self.length > self.pointer.size() {
            return Err(self.mismatch("is longer than its stated size"));
        }
        self.digest.update(chunk);
        Ok(self.file.write_all(chunk).await?)
    }

    pub(super) async fn finish(mut self) -> Result<Staged> {
        if self.length < self.pointer.size() {
            return Err(self.mismatch("is shorter than its stated size"));
        }
        if hex::encode(self.digest.finalize_reset()) != self.pointer.oid() {
            return Err(self.mismatch("does not match its SHA-256"));
        }
        self.file.flush().await?;
        self.file.sync_all().await?;
        Ok(self.staged)
    }

    fn mismatch(&self, problem: &str) -> Error {
        Error::invalid(format!("the content of LFS object {} {problem}", self.pointer.oid()))
            .with_hint("`git lfs fsck` finds damaged objects in a clone.")
    }
}

impl Staged {
    /// Returns once the object would survive a power cut.
    pub(super) async fn shelve(self) -> Result<()> {
        blocking(move || {
            let staged = self;
            let folders = || staged.destination.ancestors().skip(1);
            folders().take(1).try_for_each(fs::create_dir_all)?;
            fs::rename(&staged.path, &staged.destination)?;
            Ok(folders().take(FOLDERS_ABOVE).try_for_each(sync_path)?)
        })
        .await
    }
}
