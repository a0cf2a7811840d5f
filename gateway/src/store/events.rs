//! The audit log. Rows are only ever added.

use sqlx::{query, query_as, query_as_with};

use super::Tx;
use super::conditions::Conditions;
use crate::model::{ChangeSummary, Event, NewEvent, Timestamp};
use crate::{EventFilter, Result};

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

    /// Newest first.
    pub(crate) async fn newest_events(
        &mut self,
        filter: &EventFilter,
        limit: i64,
    ) -> Result<Vec<Event>> {
        let mut conditions = conditions(filter)?;
        let tail = format!("ORDER BY id DESC LIMIT {}", conditions.bind(limit)?);
        let (sql, arguments) = conditions.between("SELECT * FROM events", &tail);
        Ok(query_as_with(sql, arguments).fetch_all(self.connection()).await?)
    }

    /// Oldest first. Writers take turns, so no event can later turn up below an id that was read.
    pub(crate) async fn events_after(
        &mut self,
        filter: &EventFilter,
        after: i64,
        limit: i64,
    ) -> Result<Vec<Event>> {
        let mut conditions = conditions(filter)?;
        conditions.given("id > ?", Some(after))?;
        let tail = format!("ORDER BY id LIMIT {}", conditions.bind(limit)?);
        let (sql, arguments) = conditions.between("SELECT * FROM events", &tail);
        Ok(query_as_with(sql, arguments).fetch_all(self.connection()).await?)
    }
}

fn conditions(filter: &EventFilter) -> Result<Conditions> {
    let mut conditions = Conditions::default();
    conditions.given("repo = ?", filter.repo.as_ref())?;
    conditions.given("actor = ?", filter.actor.as_ref())?;
    conditions.given("action = ?", filter.action)?;
    conditions.given(
        "change_id = ? OR change_id IS NULL AND task_id = (SELECT task_id FROM changes WHERE id = ?)",
        filter.change,
    )?;
    conditions.given("at >= ?", filter.since)?;
    conditions.given("at < ?", filter.until)?;
    conditions.given("id < ?", filter.before)?;
    for word in filter.search.words() {
        let in_detail = conditions.contains("detail", word)?;
        match conditions.commit_pattern(word)? {
            Some(pattern) => {
                conditions.require(&format!("{in_detail} OR commit_id LIKE {pattern}"));
            }
            None => conditions.require(&in_detail),
        }
    }
    Ok(conditions)
}
