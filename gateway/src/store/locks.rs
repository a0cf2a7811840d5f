//! Locks for work that outlasts a transaction.
//!
//! A node's own callers queue in its memory, which is all that a SQLite folder's one server needs.
//! On PostgreSQL the first in line then takes an advisory lock, so that any number of holders and
//! waiters share one connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::session::{Held, Session};
use super::{Link, Store};
use crate::model::{ChangeId, CheckId, RepoId, RevisionId, TaskId};

/// Between tries for a lock that another node has. Waiting in PostgreSQL would take a connection.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Whoever needs two takes them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lock {
    /// Making what an installation has only one of: its id, its key and its owner.
    Start,
    Duty(Duty),
    /// Promoting a change, or reading its pull request.
    Promotion(ChangeId),
    Mirror(RepoId),
    /// Writing to a task's repository: a push, a sweep, or moving its base.
    Task(TaskId),
    Review(RevisionId),
    Check(CheckId),
}

/// Periodic work that one node does for all. The numbers are part of the keys of locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Duty {
    Mirrors = 1,
    Surveys = 2,
    Leftovers = 3,
    Retention = 4,
}

pub(crate) struct LockGuard {
    // Dropped first, so that it is given back before the next in line asks for it.
    _advisory: Option<Held>,
    _turn: OwnedMutexGuard<()>,
}

#[derive(Debug, Default)]
pub(super) struct Locks(Mutex<HashMap<Lock, Weak<AsyncMutex<()>>>>);

impl Store {
    pub(crate) async fn lock(&self, lock: Lock) -> LockGuard {
        let turn = self.locks.mutex(lock).lock_owned().await;
        let Link::Postgres(session) = &self.link else {
            return LockGuard { _advisory: None, _turn: turn };
        };
        let mut pause = FIRST_PAUSE;
        loop {
            if let Some(held) = lock.try_in(session).await {
                return LockGuard { _advisory: Some(held), _turn: turn };
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    pub(crate) async fn try_lock(&self, lock: Lock) -> Option<LockGuard> {
        let turn = self.locks.mutex(lock).try_lock_owned().ok()?;
        let advisory = match &self.link {
            Link::Sqlite(_) => None,
            Link::Postgres(session) => Some(lock.try_in(session).await?),
        };
        Some(LockGuard { _advisory: advisory, _turn: turn })
    }
}

impl Lock {
    async fn try_in(self, session: &Session) -> Option<Held> {
        session.term().await.ok()?.try_lock(self.key()).await
    }

    /// Nodes of different versions must agree on these, so a kind never gets another number.
    fn key(self) -> i64 {
        let (kind, id): (i64, i64) = match self {
            Self::Start => (1, 0),
            Self::Duty(duty) => (2, duty as i64),
            Self::Promotion(change) => (3, change.0),
            Self::Mirror(repo) => (4, repo.0),
            Self::Task(task) => (5, task.0),
            Self::Review(revision) => (6, revision.0),
            Self::Check(check) => (7, check.0),
        };
        (kind << 56) | (id & ((1 << 56) - 1))
    }
}

impl Locks {
    fn mutex(&self, lock: Lock) -> Arc<AsyncMutex<()>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Only when it is full, and leaving half of it free, so that a call costs the same on
        // average however many locks are held.
        if known.len() == known.capacity() {
            known.retain(|_, mutex| mutex.strong_count() > 0);
            let in_use = known.len();
            known.reserve(in_use);
        }
        known.get(&lock).and_then(Weak::upgrade).unwrap_or_else(|| {
            let mutex = Arc::default();
            known.insert(lock, Arc::downgrade(&mutex));
            mutex
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locks_that_are_no_longer_in_use_are_forgotten() {
        let locks = Locks::default();
        let held = locks.mutex(Lock::Start);
        for id in 0..10_000 {
            locks.mutex(Lock::Task(TaskId(id)));
        }
        assert!(locks.0.lock().unwrap().len() < 100);
        assert!(Arc::ptr_eq(&held, &locks.mutex(Lock::Start)));
    }
}
