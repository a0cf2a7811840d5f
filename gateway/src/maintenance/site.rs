//! The data folder during a restore, which no server may take for a whole one.
//!
//! The backup is unpacked in a folder inside it, and then moved up. A journal marks the folder
//! from first to last, and tells a second attempt what the first one put there.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::archive::stays_inside;
use crate::data_dir::{ignore_missing, sync_path, write_private};
use crate::token::random_text;
use crate::{DataDir, Error, Result};

const JOURNAL: &str = "restore.unfinished";
const STAGE: &str = "restore.partial";
/// What a new file system has, and what a server leaves that could not start.
const HARMLESS: &[&str] = &["lost+found", "server.lock", "backup.lock"];

#[derive(Debug)]
pub(super) struct Site {
    data: DataDir,
    journal: Journal,
    was_there: bool,
    /// Whether a database may hold a copy that only the journal can claim.
    keeps_journal: bool,
    _lock: File,
}

#[derive(Debug, Serialize, Deserialize)]
struct Journal {
    /// A new one, so that the restored folder can never be paired with the original's database.
    installation: String,
    placed: Vec<PathBuf>,
}

impl Site {
    /// Takes a folder that holds nothing but `allowed`, or what an interrupted restore left.
    pub(super) fn prepare(data: &DataDir, allowed: &BTreeSet<PathBuf>) -> Result<Self> {
        let (folder, was_there) = (data.path(), data.path().exists());
        if !folder.join(JOURNAL).exists() {
            ensure_empty(folder, allowed)?;
        }
        data.make_private().map_err(|cause| data.unusable(&cause))?;
        let lock = File::open(folder)?;
        lock.try_lock().map_err(|_| {
            Error::refused(format!("another restore is writing to {}", folder.display()))
                .with_hint("Let that one finish.")
        })?;
        let earlier = Journal::read(folder)?;
        let keeps_journal = earlier.is_some();
        let fresh = || Journal { installation: random_text(24), placed: Vec::new() };
        let journal = earlier.unwrap_or_else(fresh);
        let mut site = Self { data: data.clone(), journal, was_there, keeps_journal, _lock: lock };
        site.clear()?;
        // Again, now that the journal keeps servers away.
        if let Err(error) = ensure_empty(folder, allowed) {
            site.abandon();
            return Err(error);
        }
        site.stage()?.make_private()?;
        Ok(site)
    }

    pub(super) fn stage(&self) -> io::Result<DataDir> {
        DataDir::new(&self.data.path().join(STAGE))
    }

    pub(super) fn installation(&self) -> &str {
        &self.journal.installation
    }

    pub(super) fn note_database_is_filled(&mut self) {
        self.keeps_journal = true;
    }

    /// Moves what is staged into place. Where the folder has a file already, the backup's gets
    /// another name, and those names are returned.
    pub(super) fn finish(&mut self) -> Result<Vec<PathBuf>> {
        let (folder, stage) = (self.data.path(), self.stage()?);
        let moves = moves(stage.path(), folder, Path::new(""))?;
        self.journal.placed = moves.iter().map(|(_, to)| to.clone()).collect();
        self.journal.write(folder)?;
        for (from, to) in &moves {
            fs::rename(stage.path().join(from), folder.join(to))?;
        }
        fs::remove_dir_all(stage.path())?;
        sync_file_system(folder)?;
        fs::remove_file(folder.join(JOURNAL))?;
        sync_path(folder)?;
        Ok(moves.iter().filter(|(from, to)| from != to).map(|(_, to)| folder.join(to)).collect())
    }

    /// Leaves the folder as it was found. Whatever will not go, the journal still accounts for.
    pub(super) fn abandon(mut self) {
        if self.clear().is_ok() && !self.keeps_journal {
            fs::remove_file(self.data.path().join(JOURNAL)).ok();
            if !self.was_there {
                fs::remove_dir(self.data.path()).ok();
            }
        }
    }

    fn clear(&mut self) -> Result<()> {
        let folder = self.data.path();
        let names = self.journal.placed.drain(..).chain([STAGE.into()]);
        for path in names.filter(|name| stays_inside(name)).map(|name| folder.join(name)) {
            let removed =
                if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            ignore_missing(removed)?;
        }
        self.journal.write(folder)
    }
}

impl Journal {
    fn read(folder: &Path) -> Result<Option<Self>> {
        let text = fs::read(folder.join(JOURNAL)).ok();
        Ok(text.as_deref().map(serde_json::from_slice).transpose()?)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        Ok(write_private(&folder.join(JOURNAL), &serde_json::to_string(self)?)?)
    }
}

pub(crate) fn ensure_no_unfinished_restore(data: &DataDir) -> Result<()> {
    if data.path().join(JOURNAL).exists() {
        let problem = format!("a restore into {} has not finished", data.path().display());
        return Err(Error::refused(problem)
            .with_hint("If it was interrupted, run the same `holdbay restore` again."));
    }
    Ok(())
}

/// The name under which a backup's file is kept when it must not take effect.
pub(super) fn aside(path: &Path) -> PathBuf {
    path.with_added_extension("restored")
}

fn ensure_empty(folder: &Path, allowed: &BTreeSet<PathBuf>) -> Result<()> {
    let is_ignored = |entry: &walkdir::DirEntry| {
        let mut names = HARMLESS.iter().chain([&JOURNAL]);
        entry.depth() == 1 && names.any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut entries = entries.filter_entry(|entry| !is_ignored(entry)).flatten();
    let Some(found) = entries.find(|it| !it.file_type().is_dir() && !allowed.contains(it.path()))
    else {
        return Ok(());
    };
    let name = found.path().strip_prefix(folder).unwrap_or(found.path());
    Err(Error::refused(format!("{} is not empty: it holds {}", folder.display(), name.display()))
        .with_hint(
            "A restore overwrites nothing. Move that folder aside, or name another with --data.",
        ))
}

/// For each thing in the stage's folder `within`, its name there and a free one in `folder`.
fn moves(stage: &Path, folder: &Path, within: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let mut planned = Vec::new();
    for entry in fs::read_dir(stage.join(within))? {
        let name = within.join(entry?.file_name());
        let (staged, present) = (stage.join(&name), folder.join(&name));
        if staged.is_dir() && present.is_dir() {
            planned.extend(moves(stage, folder, &name)?);
        } else if !(present.exists() && is_same_file(&staged, &present)) {
            let mut free = name.clone();
            while folder.join(&free).symlink_metadata().is_ok() {
                free = aside(&free);
            }
            planned.push((name, free));
        }
    }
    Ok(planned)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::read(one).is_ok_and(|one| fs::read(other).is_ok_and(|other| one == other))
}

/// One call, where a sync of each file would take minutes.
fn sync_file_system(folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(folder)?)?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    sync_path(folder)
}
