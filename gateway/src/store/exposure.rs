//! What a task may reach, and what it was seen to reach.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
use crate::Result;
use crate::model::{Exposure, Issue, Sighting, SightingKind, TaskAccess, TaskId};

impl Tx {
    pub(crate) async fn set_task_access(&mut self, id: TaskId, access: &TaskAccess) -> Result<()> {
        let update = query("UPDATE tasks SET access = $2 WHERE id = $1");
        update.bind(id).bind(access).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn insert_issue(&mut self, task: TaskId, issue: &Issue) -> Result<()> {
        let insert = query("INSERT INTO task_issues VALUES ($1, $2)");
        insert.bind(task).bind(issue).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn issue(&mut self, task: TaskId) -> Result<Option<Issue>> {
        let found = query_scalar("SELECT issue FROM task_issues WHERE task_id = $1").bind(task);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    /// Counts it once more. A new one is left out, with `false`, if there are `most` of its kind.
    pub(crate) async fn count_sighting(
        &mut self,
        task: TaskId,
        (kind, subject, detail): (SightingKind, &str, &str),
        most: i64,
    ) -> Result<bool> {
        let update = query(
            "UPDATE sightings SET times = times + 1
             WHERE task_id = $1 AND kind = $2 AND subject = $3 AND detail = $4",
        );
        let update = update.bind(task).bind(kind).bind(subject).bind(detail);
        if update.execute(self.connection()).await?.rows_affected() > 0 {
            return Ok(true);
        }
        let insert = query(
            "INSERT INTO sightings (task_id, kind, subject, detail, times) SELECT $1, $2, $3, $4, 1
             WHERE (SELECT COUNT(*) FROM sightings WHERE task_id = $1 AND kind = $2) < $5",
        );
        let insert = insert.bind(task).bind(kind).bind(subject).bind(detail).bind(most);
        Ok(insert.execute(self.connection()).await?.rows_affected() > 0)
    }

    pub(crate) async fn exposure(&mut self, task: TaskId) -> Result<Exposure> {
        let found = query_as("SELECT * FROM sightings WHERE task_id = $1 ORDER BY id").bind(task);
        let sightings: Vec<Sighting> = found.fetch_all(self.connection()).await?;
        Ok(Exposure::of(&sightings, self.issue(task).await?))
    }
}
