//! Locks for work that outlasts a transaction.
//!
//! A SQLite folder has one server, so they live in its memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::Store;
use crate::model::{ChangeId, CheckId, RepoId, RevisionId, TaskId};

/// Whoever needs two takes them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lock {
    /// Promoting a change, or reading its pull request.
    Promotion(ChangeId),
    Mirror(RepoId),
    /// Writing to a task's repository: a push, a sweep, or moving its base.
    Task(TaskId),
    Review(RevisionId),
    Check(CheckId),
}

pub(crate) type LockGuard = OwnedMutexGuard<()>;

#[derive(Debug, Default)]
pub(super) struct Locks(Mutex<HashMap<Lock, Weak<AsyncMutex<()>>>>);

impl Store {
    pub(crate) async fn lock(&self, lock: Lock) -> LockGuard {
        self.locks.mutex(lock).lock_owned().await
    }

    pub(crate) fn try_lock(&self, lock: Lock) -> Option<LockGuard> {
        self.locks.mutex(lock).try_lock_owned().ok()
    }
}

impl Locks {
    fn mutex(&self, lock: Lock) -> Arc<AsyncMutex<()>> {
        let mut in_use = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|_, mutex| mutex.strong_count() > 0);
        in_use.get(&lock).and_then(Weak::upgrade).unwrap_or_else(|| {
            let mutex = Arc::default();
            in_use.insert(lock, Arc::downgrade(&mutex));
            mutex
        })
    }
}
