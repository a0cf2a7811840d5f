//! Takes from the queue what nobody holds, as far as this node has room for it.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use tokio::task::JoinSet;

use super::{Origin, fresh_lease};
use crate::store::{Job, Lane, Topic};
use crate::{ErrorKind, Gateway, Result};

const POLL: Duration = Duration::from_secs(2);
const SUPERSEDED_AT_ONCE: usize = 16;
const UNLIMITED: u32 = u32::MAX;

/// How many more jobs a node may take, of each lane that it works in.
type Room = BTreeMap<Lane, u32>;

impl Gateway {
    pub(super) async fn keep_claiming(self) {
        let mut room = self.room();
        let mut under_way = JoinSet::new();
        let mut queue = self.0.store.listen(Topic::Queue);
        loop {
            match self.0.store.unless_cut_off(self.claim(&room)).await {
                Ok(jobs) => {
                    for (lane, job) in jobs {
                        *room.entry(lane).or_default() -= 1;
                        let over = self.start_from(Origin::Claimed, job);
                        under_way.spawn(async move {
                            over.await.ok();
                            lane
                        });
                    }
                }
                // The store has logged why.
                Err(error) if error.kind() == ErrorKind::Unavailable => {}
                Err(error) => tracing::error!(%error, "cannot read the job queue"),
            }
            let regained = async {
                while let Some(Ok(lane)) = under_way.join_next().await {
                    let free = room.entry(lane).or_default();
                    *free += 1;
                    // It was full, so there may be more.
                    if *free == 1 {
                        return;
                    }
                }
                std::future::pending::<()>().await;
            };
            tokio::select! {
                biased;
                () = regained => {}
                () = queue.touched() => {}
                () = tokio::time::sleep(POLL) => {}
            }
        }
    }

    fn room(&self) -> Room {
        let (config, kind) = (&self.0.config, self.0.kind);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        // With no model, its jobs must still be taken, to be found needless.
        let model = config.model.as_ref().map_or(1, |model| model.reviews_at_once);
        let lanes = [
            (Lane::Forge, kind.serves(), usize::MAX),
            (Lane::Rules, kind.reviews(), cores * 2),
            (Lane::Superseded, kind.reviews(), SUPERSEDED_AT_ONCE),
            (Lane::Model, kind.reviews(), model),
            (Lane::Sandbox, kind.reviews(), config.server.checks_at_once.get().into()),
        ];
        // A server that is alone keeps nothing from anyone by taking it all.
        let is_alone = self.0.store.node().is_none();
        let size = |most: usize| u32::try_from(most).ok().filter(|_| !is_alone);
        let own = lanes.into_iter().filter(|(_, is_ours, _)| *is_ours);
        own.map(|(lane, _, most)| (lane, size(most).unwrap_or(UNLIMITED))).collect()
    }

    async fn claim(&self, room: &Room) -> Result<Vec<(Lane, Job)>> {
        let open = || room.iter().filter(|(_, free)| **free > 0).map(|(lane, free)| (*lane, *free));
        let lanes: Vec<Lane> = open().map(|(lane, _)| lane).collect();
        // Writers take turns, so an idle node only reads.
        let mut tx = self.0.store.read().await?;
        if !tx.has_free_jobs(&lanes).await? && tx.gone_holders().await?.is_empty() {
            return Ok(Vec::new());
        }
        drop(tx);

        let mut tx = self.0.store.write().await?;
        for node in tx.gone_holders().await? {
            tracing::warn!(%node, "a node is gone; its jobs go back to the queue");
            tx.end_leases_of(node).await?;
        }
        let mut claimed = Vec::new();
        for (lane, free) in open() {
            let jobs = tx.claim_jobs(lane, free, fresh_lease()).await?;
            claimed.extend(jobs.into_iter().map(|job| (lane, job)));
        }
        tx.commit().await?;
        Ok(claimed)
    }
}
