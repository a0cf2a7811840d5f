//! Tells whoever waits on a task that a transaction which touched it has committed.
//!
//! A signal carries no news: the listener reads the store again. A SQLite folder has one server,
//! so the listeners live in its memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use super::{Store, Tx};
use crate::model::TaskId;

/// Holds an entry only for a task that has a listener.
#[derive(Clone, Debug, Default)]
pub(super) struct Signals(Arc<Mutex<HashMap<TaskId, watch::Sender<()>>>>);

pub(crate) struct Listener {
    task: TaskId,
    receiver: watch::Receiver<()>,
    signals: Signals,
}

impl Store {
    /// Listen first and read afterwards, and no commit can fall between the two.
    pub(crate) fn listen(&self, task: TaskId) -> Listener {
        let receiver = self.signals.senders().entry(task).or_default().subscribe();
        Listener { task, receiver, signals: self.signals.clone() }
    }
}

impl Tx {
    /// Has the task's listeners woken, if and when this transaction commits.
    pub(super) fn touch(&mut self, task: TaskId) {
        self.touched.push(task);
    }
}

impl Signals {
    pub(super) fn raise(&self, tasks: &[TaskId]) {
        let senders = self.senders();
        for sender in tasks.iter().filter_map(|task| senders.get(task)) {
            sender.send_replace(());
        }
    }

    fn senders(&self) -> MutexGuard<'_, HashMap<TaskId, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener {
    /// Returns at once if the task was touched since the last call.
    pub(crate) async fn touched(&mut self) {
        // The sender outlives its listeners, so this cannot fail.
        self.receiver.changed().await.ok();
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut senders = self.signals.senders();
        // Given up under the lock, or two that leave together could each count the other.
        self.receiver = watch::channel(()).1;
        if senders.get(&self.task).is_some_and(watch::Sender::is_closed) {
            senders.remove(&self.task);
        }
    }
}
