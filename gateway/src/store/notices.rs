//! Notices, each queued with the job that sends it.

use sqlx::{query, query_as, query_scalar};

use super::{Tx, Work};
use crate::model::{ChangeId, NoticeId, RevisionId, TaskId, Timestamp};
use crate::notices::{Notice, Occasion};
use crate::token::random_text;
use crate::{Error, Result};

impl Tx {
    /// That a revision is ready, or fails CI, is told only once, however often that is seen.
    pub(crate) async fn queue_notice(
        &mut self,
        revision: RevisionId,
        occasion: Occasion,
    ) -> Result<()> {
        self.insert_notice(Some(revision), None, occasion).await
    }

    /// Whether people were told that a change is stuck, at this revision or a later one.
    pub(super) async fn was_told_stuck(&mut self, change: ChangeId, since: i64) -> Result<bool> {
        let found = query(
            "SELECT 1 FROM notices n JOIN revisions v ON v.id = n.revision_id
             WHERE v.change_id = $1 AND v.number >= $2 AND n.occasion = $3 LIMIT 1",
        );
        let found = found.bind(change).bind(since).bind(Occasion::Stuck);
        Ok(found.fetch_optional(self.connection()).await?.is_some())
    }

    /// That a task is stuck as a whole.
    pub(crate) async fn queue_task_notice(&mut self, task: TaskId) -> Result<()> {
        self.insert_notice(None, Some(task), Occasion::Stuck).await
    }

    async fn insert_notice(
        &mut self,
        revision: Option<RevisionId>,
        task: Option<TaskId>,
        occasion: Occasion,
    ) -> Result<()> {
        let insert = query_scalar(
            "INSERT INTO notices (revision_id, task_id, occasion, message_id, created_at)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING id",
        );
        let insert = insert.bind(revision).bind(task).bind(occasion).bind(random_text(24));
        if let Some(id) = insert.bind(Timestamp::now()).fetch_optional(self.connection()).await? {
            let job = self.queue_job(Work::Notify(id), Timestamp::now()).await?;
            self.release_job(&job).await?;
        }
        Ok(())
    }

    pub(crate) async fn notice(&mut self, id: NoticeId) -> Result<Notice> {
        let found = query_as("SELECT * FROM notices WHERE id = $1").bind(id);
        let found = found.fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found("the notice has been removed with its repo"))
    }

    /// The names of the receivers that have taken a notice.
    pub(crate) async fn notice_receipts(&mut self, id: NoticeId) -> Result<Vec<String>> {
        let found = query_scalar("SELECT receiver FROM notice_receipts WHERE notice_id = $1");
        Ok(found.bind(id).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn insert_notice_receipt(&mut self, id: NoticeId, by: &str) -> Result<()> {
        let insert = query(
            "INSERT INTO notice_receipts (notice_id, receiver) VALUES ($1, $2)
             ON CONFLICT DO NOTHING",
        );
        insert.bind(id).bind(by).execute(self.connection()).await?;
        Ok(())
    }
}
