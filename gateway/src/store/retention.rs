//! Which tasks retention may remove, and removing their rows.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
use crate::Result;
use crate::model::{TaskId, Timestamp};

/// Nothing may have happened to a task since these moments.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutoffs {
    pub(crate) with_changes: Option<Timestamp>,
    pub(crate) without_changes: Option<Timestamp>,
}

impl Tx {
    /// The next tasks that nobody has a use for: the token is dead, no change or pull request is
    /// open, no answer is awaited, no job is queued, and the log has been silent since the cutoff.
    pub(crate) async fn spent_tasks(
        &mut self,
        cutoffs: Cutoffs,
        after: TaskId,
        limit: i64,
    ) -> Result<Vec<TaskId>> {
        let found = query_scalar(
            "SELECT t.id FROM (
                 SELECT id, expires_at, revoked_at, ended_at, run_ended_at, stuck,
                        CASE WHEN EXISTS (SELECT 1 FROM changes WHERE task_id = tasks.id)
                             THEN $1 ELSE $2 END AS cutoff
                 FROM tasks WHERE id > $3
             ) AS t
             WHERE (t.expires_at <= t.cutoff OR t.revoked_at <= t.cutoff OR t.ended_at <= t.cutoff)
               AND (t.stuck IS NULL OR t.ended_at IS NOT NULL
                    OR t.revoked_at IS NOT NULL AND t.run_ended_at IS NULL)
               AND NOT EXISTS (
                   SELECT 1 FROM changes c LEFT JOIN pull_requests p ON p.change_id = c.id
                   WHERE c.task_id = t.id AND (c.ending IS NULL OR p.state = 'open'))
               AND NOT EXISTS (SELECT 1 FROM events WHERE task_id = t.id AND at > t.cutoff)
               AND t.id NOT IN (
                   SELECT COALESCE(c.task_id, n.task_id, 0) FROM jobs j
                   LEFT JOIN checks k ON j.kind = 'check' AND k.id = j.subject
                   LEFT JOIN promotions p ON j.kind = 'promote' AND p.id = j.subject
                   LEFT JOIN notices n ON j.kind = 'notify' AND n.id = j.subject
                   LEFT JOIN revisions v ON v.id = CASE WHEN j.kind = 'review' THEN j.subject
                       ELSE COALESCE(k.revision_id, p.revision_id, n.revision_id) END
                   LEFT JOIN changes c ON c.id = CASE WHEN j.kind = 'follow' THEN j.subject
                       ELSE v.change_id END)
             ORDER BY t.id LIMIT $4",
        );
        let found = found.bind(cutoffs.with_changes).bind(cutoffs.without_changes);
        Ok(found.bind(after).bind(limit).fetch_all(self.connection()).await?)
    }

    /// Takes its changes with it, and notes that its folder has yet to go.
    pub(crate) async fn delete_task(&mut self, id: TaskId) -> Result<()> {
        for statement in [
            // The forge may have an old pull request under the name, so it is never used again.
            "UPDATE forge_branches SET change_id = NULL
             WHERE change_id IN (SELECT id FROM changes WHERE task_id = $1)",
            "INSERT INTO discarded_storage SELECT id, repo_id FROM tasks WHERE id = $1",
            "DELETE FROM tasks WHERE id = $1",
        ] {
            query(statement).bind(id).execute(self.connection()).await?;
        }
        self.touch(id);
        Ok(())
    }

    /// The deleted tasks whose folders may still be there, each with its repo's folder.
    pub(crate) async fn discarded_storage(&mut self) -> Result<Vec<(TaskId, String)>> {
        let found = query_as(
            "SELECT d.task_id, r.folder FROM discarded_storage d JOIN repos r ON r.id = d.repo_id",
        );
        Ok(found.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn forget_discarded_storage(&mut self, id: TaskId) -> Result<()> {
        let delete = query("DELETE FROM discarded_storage WHERE task_id = $1");
        delete.bind(id).execute(self.connection()).await?;
        Ok(())
    }
}
