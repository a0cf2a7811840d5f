//! Counts over the whole installation, for monitoring. No row leaves the database.

use sqlx::{query, query_as};

use super::Tx;
use crate::Result;
use crate::model::Timestamp;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Census {
    /// By state.
    pub(crate) open_changes: Vec<(String, i64)>,
    pub(crate) live_tasks: i64,
    /// By kind.
    pub(crate) jobs: Vec<(String, i64)>,
    /// When it was queued.
    pub(crate) oldest_job: Option<Timestamp>,
    pub(crate) failing_mirrors: i64,
}

impl Tx {
    pub(crate) async fn census(&mut self) -> Result<Census> {
        let changes =
            query_as("SELECT state, COUNT(*) FROM changes WHERE ending IS NULL GROUP BY state");
        let open_changes = changes.fetch_all(self.connection()).await?;
        let jobs = query_as("SELECT kind, COUNT(*) FROM jobs GROUP BY kind");
        let jobs = jobs.fetch_all(self.connection()).await?;
        let (live_tasks, oldest_job, failing_mirrors) = query_as(
            "SELECT (SELECT COUNT(*) FROM tasks
                     WHERE revoked_at IS NULL AND ended_at IS NULL AND expires_at > $1),
                    (SELECT MIN(queued_at) FROM jobs),
                    (SELECT COUNT(*) FROM repos WHERE sync_error IS NOT NULL)",
        )
        .bind(Timestamp::now())
        .fetch_one(self.connection())
        .await?;
        Ok(Census { open_changes, live_tasks, jobs, oldest_job, failing_mirrors })
    }

    /// Reads a table, which beginning a transaction does not do on SQLite.
    pub(crate) async fn probe(&mut self) -> Result<()> {
        query("SELECT id FROM people LIMIT 1").fetch_optional(self.connection()).await?;
        Ok(())
    }
}
