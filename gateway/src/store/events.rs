//! The audit log. Rows are only ever added.

use sqlx::{query, query_as};

use super::Tx;
use crate::Result;
use crate::model::{ChangeSummary, Event, NewEvent, Timestamp};

impl Tx {
    pub(crate) async fn log(&mut self, event: NewEvent<'_>) -> Result<()> {
        query(
            "INSERT INTO events
                 (at, actor_kind, actor, action, repo, task_id, change_id, commit_id, detail)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        )
        .bind(Timestamp::now())
        .bind(event.actor.kind)
        .bind(event.actor.name)
        .bind(event.action)
        .bind(event.repo)
        .bind(event.task)
        .bind(event.change)
        .bind(event.commit)
        .bind(event.detail)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// What happened to a change, and to its task as a whole, oldest first.
    pub(crate) async fn timeline(&mut self, change: &ChangeSummary) -> Result<Vec<Event>> {
        let found = query_as(
            "SELECT * FROM events WHERE task_id = $1 AND (change_id = $2 OR change_id IS NULL)
             ORDER BY id",
        );
        Ok(found.bind(change.task_id).bind(change.id).fetch_all(self.connection()).await?)
    }

    /// The newest events of all, oldest first.
    pub(crate) async fn recent_events(&mut self, limit: u32) -> Result<Vec<Event>> {
        let found = query_as("SELECT * FROM events ORDER BY id DESC LIMIT $1");
        let mut events = found.bind(i64::from(limit)).fetch_all(self.connection()).await?;
        events.reverse();
        Ok(events)
    }
}
