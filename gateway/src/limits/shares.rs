//! How much of something each client holds just now.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Client;

/// Has an entry only for a client that holds something.
#[derive(Clone, Debug, Default)]
pub(super) struct Shares(Arc<Mutex<HashMap<Client, u64>>>);

/// Given back when it is dropped.
pub(crate) struct Share {
    shares: Shares,
    client: Client,
    amount: u64,
}

impl Shares {
    /// `None` if the client would then hold more than `most`.
    pub(super) fn take(&self, client: Client, amount: u64, most: u64) -> Option<Share> {
        let mut share = self.empty(client);
        share.grow(amount, most).then_some(share)
    }

    pub(super) fn empty(&self, client: Client) -> Share {
        Share { shares: self.clone(), client, amount: 0 }
    }

    fn held(&self) -> MutexGuard<'_, HashMap<Client, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share {
    /// False, with nothing taken, if the client would then hold more than `most`.
    pub(super) fn grow(&mut self, more: u64, most: u64) -> bool {
        let mut held = self.shares.held();
        let total = held.get(&self.client).map_or(more, |held| held.saturating_add(more));
        if total <= most {
            held.insert(self.client, total);
            self.amount += more;
        }
        total <= most
    }

    pub(super) fn amount(&self) -> u64 {
        self.amount
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut held = self.shares.held();
        if let Some(total) = held.remove(&self.client).filter(|total| *total > self.amount) {
            held.insert(self.client, total - self.amount);
        }
    }
}
