//! A fixed number of slots, and a queue for them that is fair between clients.
//!
//! A client first passes a gate of its own, which lets only its share through to the common queue.
//! So however much one asks for, a newcomer finds at most that share of it ahead.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Client;
use crate::{Error, Result};

/// How many clients it takes to fill a shared lane.
const SHARES: usize = 4;

#[derive(Debug)]
pub(super) struct Lane {
    slots: Arc<Semaphore>,
    share: usize,
    gates: Mutex<HashMap<Client, Weak<Semaphore>>>,
    /// Whoever waits holds a clone, which counts them even if they are cancelled.
    queue: Arc<()>,
}

/// Given back when it is dropped.
pub(crate) struct Slot {
    _common: OwnedSemaphorePermit,
    _own: OwnedSemaphorePermit,
}

impl Lane {
    pub(super) fn shared(slots: usize) -> Self {
        Self { share: (slots / SHARES).max(1), ..Self::undivided(slots) }
    }

    /// One client may take every slot.
    pub(super) fn undivided(slots: usize) -> Self {
        let (gates, queue) = Default::default();
        Self { slots: Arc::new(Semaphore::new(slots)), share: slots, gates, queue }
    }

    pub(super) async fn enter(&self, client: Client) -> Result<Slot> {
        let _waiting = Arc::clone(&self.queue);
        let own = self.gate(client).acquire_owned().await.map_err(Error::internal)?;
        let common = Arc::clone(&self.slots).acquire_owned().await.map_err(Error::internal)?;
        Ok(Slot { _common: common, _own: own })
    }

    pub(super) fn has_queue(&self) -> bool {
        Arc::strong_count(&self.queue) > 1
    }

    fn gate(&self, client: Client) -> Arc<Semaphore> {
        let mut gates = self.gates.lock().unwrap_or_else(PoisonError::into_inner);
        gates.retain(|_, gate| gate.strong_count() > 0);
        gates.get(&client).and_then(Weak::upgrade).unwrap_or_else(|| {
            let gate = Arc::new(Semaphore::new(self.share));
            gates.insert(client, Arc::downgrade(&gate));
            gate
        })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::model::TaskId;

    const FLOODER: Client = Client::Task(TaskId(1));
    const NEWCOMER: Client = Client::Task(TaskId(2));

    #[tokio::test]
    async fn one_client_gets_a_quarter_of_the_slots() {
        let lane = Lane::shared(8);
        let held: Vec<_> = (0..8).filter_map(|_| lane.enter(FLOODER).now_or_never()).collect();
        assert_eq!(held.len(), 2);
        assert!(lane.enter(NEWCOMER).now_or_never().is_some());
        assert!(!lane.has_queue());
    }

    #[tokio::test]
    async fn a_newcomer_goes_before_the_backlog_of_a_flood() {
        let lane = Lane::shared(1);
        let held = lane.enter(FLOODER).await;
        let mut flood: Vec<_> = (0..20).map(|_| Box::pin(lane.enter(FLOODER))).collect();
        let mut has_flood_moved = || flood.iter_mut().any(|it| it.now_or_never().is_some());
        assert!(!has_flood_moved());
        let mut newcomer = Box::pin(lane.enter(NEWCOMER));
        assert!(newcomer.as_mut().now_or_never().is_none());
        assert!(lane.has_queue());

        drop(held);
        assert!(!has_flood_moved());
        assert!(newcomer.now_or_never().is_some());
        assert!(has_flood_moved());
    }
}
