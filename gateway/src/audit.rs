//! Reading the audit log.

use futures_util::{Stream, stream};

use crate::model::{Action, ChangeId, Event, PageNumber, Paged, RepoName, Search, Timestamp};
use crate::{Gateway, Result};

/// Bounds what an export holds in memory, and how long it holds a connection to the database.
const BATCH: i64 = 500;

/// An event must pass each part that is given.
#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    pub repo: Option<RepoName>,
    pub actor: Option<String>,
    pub action: Option<Action>,
    /// That change's timeline, which includes what happened to its task as a whole.
    pub change: Option<ChangeId>,
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
    /// Only events with a lower id.
    pub before: Option<i64>,
    pub search: Search,
}

impl Gateway {
    /// The newest events that match, oldest first.
    pub async fn recent_events(&self, filter: &EventFilter, limit: u32) -> Result<Vec<Event>> {
        let mut events = self.0.store.read().await?.newest_events(filter, limit.into()).await?;
        events.reverse();
        Ok(events)
    }

    /// Newest first.
    pub async fn page_of_events(&self, filter: &EventFilter) -> Result<Paged<Event>> {
        Ok(Paged::of(self.0.store.read().await?.newest_events(filter, PageNumber::ROWS).await?))
    }

    /// Every event that matches, oldest first. Each batch is read only once it is asked for.
    pub fn all_events(
        &self,
        filter: EventFilter,
    ) -> impl Stream<Item = Result<Vec<Event>>> + use<> {
        stream::try_unfold((self.clone(), filter, 0), |(gateway, filter, after)| async move {
            let batch = gateway.0.store.read().await?.events_after(&filter, after, BATCH).await?;
            let last = batch.last().map(|event| event.id);
            Ok(last.map(|last| (batch, (gateway, filter, last))))
        })
    }
}
