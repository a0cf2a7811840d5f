//! Tells whoever waits on something that a transaction which touched it has committed.
//!
//! A signal carries no news: the listener reads the store again. Listeners live in their node's
//! memory, and PostgreSQL's `NOTIFY` carries a signal to the other nodes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use sqlx::query;
use tokio::sync::watch;

use super::{NodeId, Store, Tx};
use crate::Result;
use crate::model::TaskId;

pub(super) const CHANNEL: &str = "holdbay";
/// A payload must stay under 8,000 bytes.
const TOPICS_PER_PAYLOAD: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Topic {
    Task(i64),
    /// The job with this id is over.
    Job(i64),
    /// A job was left to whichever node has room for it.
    Queue,
}

/// Holds an entry only for a topic that has a listener.
#[derive(Clone, Debug, Default)]
pub(super) struct Signals(Arc<Mutex<HashMap<Topic, watch::Sender<()>>>>);

pub(crate) struct Listener {
    topic: Topic,
    receiver: watch::Receiver<()>,
    signals: Signals,
}

impl From<TaskId> for Topic {
    fn from(task: TaskId) -> Self {
        Self::Task(task.0)
    }
}

impl Store {
    /// Listen first and read afterwards, and no commit can fall between the two.
    pub(crate) fn listen(&self, topic: impl Into<Topic>) -> Listener {
        let topic = topic.into();
        let receiver = self.signals.senders().entry(topic).or_default().subscribe();
        Listener { topic, receiver, signals: self.signals.clone() }
    }
}

impl Tx {
    /// Has the topic's listeners woken, if and when this transaction commits.
    pub(super) fn touch(&mut self, topic: impl Into<Topic>) {
        self.touched.push(topic.into());
    }

    /// PostgreSQL delivers these at the commit, and not at all without one.
    pub(super) async fn tell_other_nodes(&mut self, from: NodeId, topics: &[Topic]) -> Result<()> {
        for topics in topics.chunks(TOPICS_PER_PAYLOAD) {
            let payload = serde_json::to_string(&(from.0, topics))?;
            let notify = query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(payload);
            notify.execute(self.connection()).await?;
        }
        Ok(())
    }
}

impl Signals {
    pub(super) fn raise(&self, topics: &[Topic]) {
        let senders = self.senders();
        for sender in topics.iter().filter_map(|topic| senders.get(topic)) {
            sender.send_replace(());
        }
    }

    pub(super) fn raise_all(&self) {
        for sender in self.senders().values() {
            sender.send_replace(());
        }
    }

    /// Takes in a payload. A node's own signals were raised when it committed.
    pub(super) fn hear(&self, own: NodeId, payload: &str) {
        match serde_json::from_str::<(i64, Vec<Topic>)>(payload) {
            Ok((from, _)) if from == own.0 => {}
            Ok((_, topics)) => self.raise(&topics),
            // From another version. To wake a listener for nothing does no harm.
            Err(_) => self.raise_all(),
        }
    }

    fn senders(&self) -> MutexGuard<'_, HashMap<Topic, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener {
    /// Returns at once if the topic was touched since the last call.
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
        if senders.get(&self.topic).is_some_and(watch::Sender::is_closed) {
            senders.remove(&self.topic);
        }
    }
}
