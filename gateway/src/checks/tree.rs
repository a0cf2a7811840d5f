//! Writes a git tree into an empty folder, exactly as its objects have it.
//!
//! No attribute or filter has a say. Every name is created anew or not at all, below folders that
//! were just created, so nothing is written through a link, even if a tree repeats a name.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use git2::{Odb, Oid, Repository, TreeEntry};
use holdbay_reviewer::lfs::Pointer;
use holdbay_reviewer::text::safe_line;
use tokio_util::sync::CancellationToken;

use super::job::called_off;
use crate::{Error, Result};

const MIB: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    paths: usize,
    bytes: u64,
    /// A file that git holds is read into memory whole.
    blob: u64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { paths: 500_000, bytes: 4096 * MIB, blob: 256 * MIB }
    }
}

pub(super) struct TreeWriter<'a> {
    pub(super) repository: &'a Repository,
    /// Finds the file that holds a pointer's content.
    pub(super) find_content: &'a dyn Fn(&Pointer) -> Option<PathBuf>,
    pub(super) bounds: Bounds,
    pub(super) cancellation: &'a CancellationToken,
}

/// What was written, and the printable paths of what is there only in name.
#[derive(Debug, Default)]
pub(super) struct Written {
    bytes: u64,
    pub(super) submodules: Vec<String>,
    pub(super) pointers: Vec<String>,
}

impl TreeWriter<'_> {
    /// `id` is a tree's or a commit's.
    pub(super) fn write(&self, id: Oid, root: &Path) -> Result<Written> {
        let objects = self.repository.odb()?;
        let top = self.repository.find_object(id, None)?.peel_to_tree()?.id();
        let (mut written, mut paths) = (Written::default(), 0);
        let mut folders = vec![(top, PathBuf::new())];
        while let Some((tree, folder)) = folders.pop() {
            let tree = self.repository.find_tree(tree)?;
            paths += tree.len();
            if paths > self.bounds.paths {
                return Err(too_large(&format!("{} paths", self.bounds.paths)));
            }
            for entry in &tree {
                if self.cancellation.is_cancelled() {
                    return Err(called_off());
                }
                let (name, mode) = (entry.name_bytes(), entry.filemode_raw() & 0o170_000);
                let path = folder.join(OsStr::from_bytes(name));
                let place = root.join(&path);
                if !is_safe(name) {
                    return Err(unwritable(&path, &"that name is not allowed"));
                }
                match mode {
                    0o040_000 | 0o160_000 => {
                        fs::create_dir(&place).map_err(|cause| unwritable(&path, &cause))?;
                    }
                    _ => self.write_blob(&objects, &entry, &place, &path, &mut written)?,
                }
                match mode {
                    0o040_000 => folders.push((entry.id(), path)),
                    0o160_000 => written.submodules.push(printable(&path)),
                    _ => {}
                }
            }
        }
        Ok(written)
    }

    fn write_blob(
        &self,
        objects: &Odb<'_>,
        entry: &TreeEntry<'_>,
        place: &Path,
        path: &Path,
        written: &mut Written,
    ) -> Result<()> {
        // The size comes first, since a delta of a few bytes can unpack to gigabytes.
        let size = objects.read_header(entry.id())?.0 as u64;
        if size > self.bounds.blob {
            return Err(unwritable(
                path,
                &format_args!("it is over {} MiB", self.bounds.blob / MIB),
            ));
        }
        let blob = objects.read(entry.id())?;
        let is_link = entry.filemode_raw() & 0o170_000 == 0o120_000;
        let pointer = Pointer::parse(blob.data()).filter(|_| !is_link);
        let content = pointer.as_ref().and_then(self.find_content);
        written.bytes += pointer.as_ref().filter(|_| content.is_some()).map_or(size, Pointer::size);
        if written.bytes > self.bounds.bytes {
            return Err(too_large(&format!("{} MiB", self.bounds.bytes / MIB)));
        }
        if pointer.is_some() && content.is_none() {
            written.pointers.push(printable(path));
        }
        let create = || {
            let mode = if entry.filemode_raw() & 0o100 == 0 { 0o644 } else { 0o755 };
            File::options().write(true).create_new(true).mode(mode).open(place)
        };
        let outcome = match content {
            _ if is_link => symlink(OsStr::from_bytes(blob.data()), place),
            Some(content) => File::open(content)
                .and_then(|mut content| io::copy(&mut content, &mut create()?).map(drop)),
            None => create().and_then(|mut file| file.write_all(blob.data())),
        };
        outcome.map_err(|cause| unwritable(path, &cause))
    }
}

/// Git refuses the others in a push, but the forge's own history is taken as it is.
fn is_safe(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..")
        && !name.contains(&b'/')
        && !name.eq_ignore_ascii_case(b".git")
}

fn printable(path: &Path) -> String {
    safe_line(&path.to_string_lossy())
}

fn unwritable(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::refused(format!("cannot check out {}: {cause}", printable(path)))
}

fn too_large(bound: &str) -> Error {
    Error::refused(format!("the tree is too large to check out: it holds more than {bound}"))
}

#[cfg(test)]
mod tests;
