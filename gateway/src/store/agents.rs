//! What agents say of their work: summaries, and that they are stuck.

use std::num::NonZero;

use sqlx::{query, query_as};

use super::{Flag, Tx};
use crate::Result;
use crate::model::{
    AgentSummary, Answer, ChangeId, Decision, Revision, RevisionId, Stuck, TaskId, Timestamp,
};

impl Tx {
    pub(crate) async fn agent_summary(&mut self, change: ChangeId) -> Result<Option<AgentSummary>> {
        let found = query_as("SELECT * FROM agent_summaries WHERE change_id = $1").bind(change);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn store_agent_summary(
        &mut self,
        revision: &Revision,
        text: &str,
    ) -> Result<()> {
        let upsert = query(
            "INSERT INTO agent_summaries VALUES ($1, $2, 1, $3, $4)
             ON CONFLICT (change_id) DO UPDATE SET revision = $2, text = $3, written_at = $4,
                 version = CASE WHEN agent_summaries.revision = $2
                                THEN agent_summaries.version + 1 ELSE 1 END",
        );
        let upsert = upsert.bind(revision.change_id).bind(revision.number).bind(text);
        upsert.bind(Timestamp::now()).execute(self.connection()).await?;
        Ok(())
    }

    /// The number of the newest revision that has decisions, and those, the newest first.
    pub(crate) async fn last_decisions(
        &mut self,
        change: ChangeId,
    ) -> Result<Option<(i64, Vec<Decision>)>> {
        let found = query_as::<_, (RevisionId, i64)>(
            "SELECT v.id, v.number FROM revisions v JOIN decisions d ON d.revision_id = v.id
             WHERE v.change_id = $1 ORDER BY v.number DESC LIMIT 1",
        );
        let found = found.bind(change).fetch_optional(self.connection()).await?;
        let Some((revision, number)) = found else { return Ok(None) };
        let found = query_as("SELECT * FROM decisions WHERE revision_id = $1 ORDER BY id DESC");
        Ok(Some((number, found.bind(revision).fetch_all(self.connection()).await?)))
    }

    /// Counts a new revision, which also ends whatever the agent said of the one before.
    pub(crate) async fn count_try(
        &mut self,
        change: ChangeId,
        follows_blocked: bool,
        most: Option<NonZero<u16>>,
    ) -> Result<()> {
        let update = query(
            "UPDATE changes SET plea = NULL, has_replied = 0, most_tries = $3,
                                tries = CASE WHEN $2 = 1 THEN tries + 1 ELSE 1 END
             WHERE id = $1",
        );
        let most = most.map(|most| i64::from(most.get()));
        let update = update.bind(change).bind(Flag(follows_blocked)).bind(most);
        update.execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn store_plea(&mut self, change: ChangeId, plea: &Stuck) -> Result<()> {
        let update = query("UPDATE changes SET plea = $2 WHERE id = $1");
        update.bind(change).bind(plea).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn mark_replied(&mut self, change: ChangeId) -> Result<()> {
        let update = query("UPDATE changes SET has_replied = 1 WHERE id = $1");
        update.bind(change).execute(self.connection()).await?;
        Ok(())
    }

    /// For whenever a person speaks to the agent, which then has all its tries again.
    pub(crate) async fn end_stuck(&mut self, change: ChangeId) -> Result<()> {
        let update =
            query("UPDATE changes SET plea = NULL, has_replied = 0, tries = 0 WHERE id = $1");
        update.bind(change).execute(self.connection()).await?;
        Ok(())
    }

    /// Sets whether a task as a whole is stuck, and the last answer that it got.
    pub(crate) async fn set_task_stuck(
        &mut self,
        task: TaskId,
        stuck: Option<&Stuck>,
        answer: Option<&Answer>,
    ) -> Result<()> {
        let update = query("UPDATE tasks SET stuck = $2, answer = $3 WHERE id = $1");
        update.bind(task).bind(stuck).bind(answer).execute(self.connection()).await?;
        self.touch(task);
        Ok(())
    }
}
