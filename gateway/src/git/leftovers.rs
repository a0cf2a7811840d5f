//! What a git that was killed leaves behind. Only for the holder of the repository's lock.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::data_dir::ignore_missing;

/// How the name of a folder starts in which a push's objects wait. Git names its own so too.
pub(crate) const UNFINISHED_PUSH: &str = "tmp_objdir-incoming-";

/// A stale `.lock` would make every later write of that ref fail.
pub(crate) fn remove_stale_locks(repository: &Path) -> Result<()> {
    ignore_missing(fs::remove_file(repository.join("packed-refs.lock")))?;
    let mut folders = vec![repository.join("refs")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if entry.file_name().as_encoded_bytes().ends_with(b".lock") {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}

/// Removes the packs that a fetch or a repack never finished, and the marks that exempt one from
/// repacking while it arrives.
pub(crate) fn remove_unfinished_packs(repository: &Path) -> Result<()> {
    for entry in fs::read_dir(repository.join("objects/pack"))? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        if name.starts_with(b"tmp_") || name.starts_with(b".tmp-") || name.ends_with(b".keep") {
            ignore_missing(fs::remove_file(&path))?;
        }
    }
    Ok(())
}

/// Removes the folders of objects that were never let in.
pub(crate) fn remove_unfinished_pushes(repository: &Path) -> Result<()> {
    for entry in fs::read_dir(repository.join("objects"))? {
        let entry = entry?;
        if is_unfinished_push(&entry.file_name()) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

pub(crate) fn is_unfinished_push(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(UNFINISHED_PUSH.as_bytes())
}
