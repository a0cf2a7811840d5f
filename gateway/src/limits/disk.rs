//! How much disk a task takes: its git objects, its refs and its LFS uploads.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quick_cache::unsync::Cache;
use walkdir::WalkDir;

use super::{Client, Limit, Share};
use crate::git::is_unfinished_push;
use crate::model::{Task, TaskId};
use crate::{Gateway, Result};

/// The least that a file takes.
pub(crate) const BLOCK: u64 = 4096;
/// For this long, we add up what we store ourselves. Measuring shows what other nodes stored.
const TRUSTED_FOR: Duration = Duration::from_mins(1);
const TASKS_REMEMBERED: usize = 1000;

#[derive(Debug)]
pub(super) struct DiskUse(Mutex<Cache<TaskId, Measure>>);

#[derive(Clone, Copy, Debug)]
struct Measure {
    bytes: u64,
    taken: Instant,
}

impl Default for DiskUse {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(TASKS_REMEMBERED)))
    }
}

impl DiskUse {
    fn of(&self, task: TaskId, folder: &Path) -> u64 {
        let known = self.measures().get(&task).copied();
        if let Some(known) = known.filter(|known| known.taken.elapsed() < TRUSTED_FOR) {
            return known.bytes;
        }
        let bytes = size_on_disk(folder);
        self.measures().insert(task, Measure { bytes, taken: Instant::now() });
        bytes
    }

    fn measures(&self) -> MutexGuard<'_, Cache<TaskId, Measure>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gateway {
    /// How many bytes a task may still store. This can block.
    pub(crate) fn room_of(&self, task: &Task) -> u64 {
        let folder = self.0.data.task(&task.repo_folder, task.id);
        self.limits()
            .disk_per_task
            .0
            .saturating_sub(self.0.allowances.disk_use.of(task.id, &folder))
    }

    /// Keeps room for what is about to be stored, from others of the task's uploads. This can block.
    pub(crate) fn reserve_room(&self, task: &Task, bytes: u64) -> Result<Share> {
        let (client, bytes) = (Client::Task(task.id), bytes.max(BLOCK));
        let share = self.0.allowances.scratch.take(client, bytes, self.room_of(task));
        share.ok_or_else(|| Limit::DiskPerTask.passed(self.limits()))
    }

    /// Notes that reserved room has been filled.
    pub(crate) fn note_stored(&self, task: TaskId, room: &Share) {
        if let Some(mut known) = self.0.allowances.disk_use.measures().get_mut(&task) {
            known.bytes += room.amount();
        }
    }
}

/// Leaves out any push that is still on its way into `folder`, and any file that goes meanwhile.
pub(crate) fn size_on_disk(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    let entries = entries.filter_entry(|entry| !is_unfinished_push(entry.file_name()));
    let sizes = entries.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.size()));
    sizes.map(|size| size.next_multiple_of(BLOCK)).sum()
}
