//! The folder in which a push's objects wait until they are let in. Dropping it leaves nothing.
//!
//! Git checks each object, and that whatever it names is in the pack or was here before. That makes
//! every tip complete without the further processes of `git receive-pack`.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use git2::{Odb, Oid, Repository};
use holdbay_config::LimitSettings;
use tempfile::TempDir;

use super::pack::Contents;
use super::storage::TaskStorage;
use crate::data_dir::sync_path;
use crate::error::tells_of_full_disk;
use crate::git::{GitProgram, Input, Output, UNFINISHED_PUSH};
use crate::limits::{Deadline, size_on_disk};
use crate::{Error, Limit, Result};

/// A pack takes fewer syncs than loose objects do, but each one slows every later lookup.
const FEW_PACKS: usize = 16;
/// As git's own `transfer.unpackLimit`.
const FEW_OBJECTS: u32 = 100;
/// Loose objects keep no deltas.
const FEW_BYTES: u64 = 8 << 20;

pub(super) struct Incoming {
    folder: TempDir,
    storage: TaskStorage,
    keeps_pack: bool,
}

impl Incoming {
    pub(super) fn create(storage: &TaskStorage, contents: Contents) -> Result<Self> {
        let objects = storage.path().join("objects");
        let is_large = contents.objects >= FEW_OBJECTS || contents.bytes > FEW_BYTES;
        // Each pack has an index beside it.
        let has_few_packs = files_in(&objects.join("pack"))?.len() < 2 * FEW_PACKS;
        Ok(Self {
            folder: TempDir::with_prefix_in(UNFINISHED_PUSH, objects)?,
            storage: storage.clone(),
            keeps_pack: contents.objects > 0 && (is_large || has_few_packs),
        })
    }

    /// Has git check the pack's objects and make them durable.
    pub(super) async fn unpack(
        &self,
        git: &GitProgram,
        pack: Input,
        limits: &LimitSettings,
        deadline: &Deadline,
    ) -> Result<Output> {
        let command: &[&str] = if self.keeps_pack {
            &["index-pack", "--strict", "--stdin", "--fix-thin", "--threads=1"]
        } else {
            &["unpack-objects", "--strict", "-q"]
        };
        let git = git
            .isolated(self.storage.path())
            .env("GIT_OBJECT_DIRECTORY", self.folder.path())
            // Relative, since a colon in the data folder's name would split it.
            .within(self.storage.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", "objects")
            .set("pack.writeReverseIndex", "false")
            // Larger files are streamed.
            .set("core.bigFileThreshold", "16m")
            .with_memory(limits.push_memory.0);
        let output = git.args(command).reading(pack).run(deadline.check()?).await?;
        if output.succeeded {
            return Ok(output);
        }
        deadline.check()?;
        let words = output.stderr.to_lowercase();
        if words.contains("out of memory") || words.contains("attempting to allocate") {
            return Err(Limit::PushMemory.passed(limits));
        }
        // The agent's commits are not to blame for this.
        if tells_of_full_disk(&output.stderr) {
            return Err(Error::disk_full());
        }
        Ok(output)
    }

    /// Lets `repository` read the objects where they are, and lists them.
    pub(super) fn lend_to(&self, repository: &Repository) -> Result<Vec<Oid>> {
        let path = self.folder.path().to_str();
        let path = path.ok_or_else(|| Error::internal("the data folder's name is not UTF-8"))?;
        repository.odb()?.add_disk_alternate(path)?;
        let (alone, mut ids) = (Odb::new()?, Vec::new());
        alone.add_disk_alternate(path)?;
        alone.foreach(|id| {
            ids.push(*id);
            true
        })?;
        Ok(ids)
    }

    pub(super) fn size(&self) -> u64 {
        size_on_disk(self.folder.path())
    }

    /// Moves the objects in, durably. They go in the order given, so that a crash can leave no tree
    /// or commit without its files. It can leave a commit without a parent, which a walk then finds.
    pub(super) fn move_in(self, objects: &[Oid]) -> Result<()> {
        let files = if self.keeps_pack {
            let mut files = files_in(&self.folder.path().join("pack"))?;
            // A pack counts as there once its index is.
            files.sort_by_key(|file| file.extension().is_some_and(|end| end == "idx"));
            files.iter().map(|file| Path::new("pack").join(file)).collect()
        } else {
            let names = objects.iter().map(Oid::to_string);
            names.map(|name| Path::new(&name[..2]).join(&name[2..])).collect::<Vec<_>>()
        };
        let store = self.storage.path().join("objects");
        let mut changed = BTreeSet::new();
        for file in files {
            let destination = store.join(&file);
            let folder = destination.parent().unwrap_or(&store);
            if !folder.exists() {
                fs::create_dir(folder)?;
                changed.insert(store.clone());
            }
            fs::rename(self.folder.path().join(file), &destination)?;
            changed.insert(folder.to_owned());
        }
        Ok(changed.iter().try_for_each(|folder| sync_path(folder))?)
    }
}

/// Their names alone. A folder that is not there has none.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.file_name().into())).collect(),
    }
}
