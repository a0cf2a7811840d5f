//! Reads a bare repository into a backup while git goes on writing to it.
//!
//! Git writes an object before any ref that needs it, and a new pack before it removes what that
//! replaces. So we read in the opposite order: refs, then loose objects, then packs.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::archive::Writer;

/// Where a backup's files go, and the folder that their names start from.
pub(super) struct Copier {
    pub(super) archive: Writer,
    pub(super) root: PathBuf,
}

impl Copier {
    /// Says whether it was there.
    pub(super) fn repository(&mut self, path: &Path) -> io::Result<bool> {
        if !path.try_exists()? {
            return Ok(false);
        }
        let (objects, packs) = (path.join("objects"), path.join("objects/pack"));
        // A ref that is being packed arrives in `packed-refs` before it leaves `refs`.
        self.tree(&path.join("refs"), &[])?;
        self.tree(path, &[&path.join("refs"), &objects, &path.join("FETCH_HEAD")])?;
        self.tree(&objects, &[&packs])?;
        self.packs(&packs)?;
        Ok(true)
    }

    /// Says whether it was there.
    pub(super) fn file(&mut self, path: &Path) -> io::Result<bool> {
        let Some(file) = open(path)? else { return Ok(false) };
        self.archive.add_file(name(&self.root, path)?, file)?;
        Ok(true)
    }

    fn tree(&mut self, top: &Path, left_out: &[&Path]) -> io::Result<()> {
        let is_wanted = |entry: &DirEntry| !left_out.contains(&entry.path()) && !is_passing(entry);
        for entry in WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    self.archive.add_folder(name(&self.root, entry.path())?)?;
                }
                Ok(entry) => drop(self.file(entry.path())?),
                Err(error) if error.io_error().is_some_and(is_gone) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Looks until it finds no new pack, since one that it missed has a successor by then.
    fn packs(&mut self, folder: &Path) -> io::Result<()> {
        self.archive.add_folder(name(&self.root, folder)?)?;
        let mut seen = BTreeSet::new();
        loop {
            let mut indexes = pack_indexes(folder)?;
            indexes.retain(|index| seen.insert(index.clone()));
            if indexes.is_empty() {
                return Ok(());
            }
            for index in indexes {
                let pack = index.with_extension("pack");
                // Both or neither. A file that is open outlasts its removal.
                if let Some((index_file, pack_file)) = open(&index)?.zip(open(&pack)?) {
                    self.archive.add_file(name(&self.root, &pack)?, pack_file)?;
                    self.archive.add_file(name(&self.root, &index)?, index_file)?;
                }
            }
        }
    }
}

/// A pack counts once it has its index, which git writes last.
pub(super) fn pack_indexes(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if is_gone(&error) => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension().is_some_and(|end| end == "idx")
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"pack-"))
    });
    Ok(paths)
}

/// Locks, and objects that are on their way in. A branch may well be named `tmp_x`.
fn is_passing(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let mut walked = entry.path().ancestors().skip(entry.depth());
    let is_among_objects = walked.next().is_some_and(|top| top.ends_with("objects"));
    name.ends_with(b".lock") || is_among_objects && name.starts_with(b"tmp_")
}

fn open(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Ok(file) => Ok(Some(file)),
        Err(error) if is_gone(&error) => Ok(None),
        Err(error) => Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
    }
}

fn is_gone(error: &io::Error) -> bool {
    error.kind() == ErrorKind::NotFound
}

fn name<'a>(root: &Path, path: &'a Path) -> io::Result<&'a Path> {
    path.strip_prefix(root).map_err(io::Error::other)
}
