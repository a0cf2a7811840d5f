//! What one client may take of the server, so that none can starve the others.
//!
//! Slots are queued for, and shares are refused when they are used up. All of it is counted per
//! node. The limits on what a push may hold are applied in `quarantine`.

mod disk;
mod lane;
mod outflow;
mod refusal;
mod shares;
mod sign_ins;
mod spool;

use std::num::NonZero;

use holdbay_config::LimitSettings;

pub(crate) use disk::{BLOCK, size_on_disk};
pub(crate) use lane::Slot;
pub use outflow::Outflow;
pub(crate) use outflow::holding;
pub(crate) use refusal::Deadline;
pub use refusal::Limit;
pub(crate) use shares::Share;
pub(crate) use spool::{Filled, Spooled};

use crate::model::{PersonId, TaskId};
use crate::{Agent, Gateway, Result};
use lane::Lane;
use shares::Shares;

/// Whom a slot or a share is counted against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Client {
    Task(TaskId),
    Person(PersonId),
    /// The gateway's own work, and what it does for a promotion.
    Gateway,
}

#[derive(Debug)]
pub(crate) struct Allowances {
    agents_git: Lane,
    /// Taken on top of `agents_git`, so that long clones leave room for pushes.
    agents_fetches: Lane,
    peoples_git: Lane,
    /// These two bound the memory that reviews take together.
    reviews_of_pushes: Lane,
    other_reviews: Lane,
    transfers: Shares,
    waits: Shares,
    /// Bytes on the disk that are not, or not yet, in a task's folder.
    scratch: Shares,
    disk_use: disk::DiskUse,
    sign_ins: sign_ins::Failures,
}

impl Allowances {
    pub(crate) fn new(limits: &LimitSettings) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let git_processes = limits.git_processes(cores);
        Self {
            agents_git: Lane::shared(git_processes),
            agents_fetches: Lane::shared(git_processes.div_ceil(2)),
            peoples_git: Lane::shared(cores * 2),
            reviews_of_pushes: Lane::shared(cores * 2),
            other_reviews: Lane::undivided(cores),
            transfers: Shares::default(),
            waits: Shares::default(),
            scratch: Shares::default(),
            disk_use: disk::DiskUse::default(),
            sign_ins: sign_ins::Failures::default(),
        }
    }

    pub(crate) async fn slot_for_push(&self, client: Client) -> Result<Slot> {
        self.agents_git.enter(client).await
    }

    pub(crate) async fn slots_for_fetch(&self, client: Client) -> Result<Vec<Slot>> {
        Ok(match client {
            Client::Task(_) => {
                vec![self.agents_fetches.enter(client).await?, self.agents_git.enter(client).await?]
            }
            Client::Person(_) | Client::Gateway => vec![self.peoples_git.enter(client).await?],
        })
    }

    pub(crate) async fn slot_for_review(&self, client: Client) -> Result<Slot> {
        match client {
            Client::Task(_) => self.reviews_of_pushes.enter(client).await,
            Client::Person(_) | Client::Gateway => self.other_reviews.enter(client).await,
        }
    }

    fn has_queue_for_git(&self) -> bool {
        [&self.agents_git, &self.agents_fetches, &self.peoples_git].into_iter().any(Lane::has_queue)
    }
}

impl Agent {
    pub(crate) fn client(&self) -> Client {
        Client::Task(self.task().id)
    }
}

impl Gateway {
    pub fn limits(&self) -> &LimitSettings {
        &self.0.config.limits
    }

    /// Counts a push, a fetch or an LFS transfer for as long as the share is kept.
    pub(crate) fn begin_transfer(&self, client: Client) -> Result<Share> {
        let share = self.0.allowances.transfers.take(client, 1, self.limits().transfers_per_task);
        share.ok_or_else(|| Limit::TransfersPerTask.passed(self.limits()))
    }

    pub(crate) fn begin_wait(&self, task: TaskId) -> Result<Share> {
        let most = self.limits().waits_per_task;
        let share = self.0.allowances.waits.take(Client::Task(task), 1, most);
        share.ok_or_else(|| Limit::WaitsPerTask.passed(self.limits()))
    }
}
