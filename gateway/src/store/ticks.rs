//! The files that each person has marked as viewed, and the revisions that they have reviewed.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
use crate::model::{ChangeId, RevisionId};
use crate::{Result, Tick};

impl Tx {
    pub(crate) async fn ticks(&mut self, change: ChangeId, person: &str) -> Result<Vec<Tick>> {
        let found = query_as("SELECT * FROM ticks WHERE change_id = $1 AND person = $2");
        Ok(found.bind(change).bind(person).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn set_tick(
        &mut self,
        change: ChangeId,
        person: &str,
        tick: &Tick,
        is_set: bool,
    ) -> Result<()> {
        let clear = query("DELETE FROM ticks WHERE change_id = $1 AND person = $2 AND path = $3");
        clear.bind(change).bind(person).bind(&tick.path).execute(self.connection()).await?;
        if is_set {
            let insert = query("INSERT INTO ticks VALUES ($1, $2, $3, $4, $5)");
            let insert = insert.bind(change).bind(person).bind(&tick.path);
            insert.bind(tick.base).bind(tick.head).execute(self.connection()).await?;
        }
        Ok(())
    }

    pub(crate) async fn mark_reviewed(&mut self, revision: RevisionId, person: &str) -> Result<()> {
        let insert = query("INSERT INTO reviewed_revisions VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(revision).bind(person).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn last_reviewed(
        &mut self,
        change: ChangeId,
        person: &str,
    ) -> Result<Option<i64>> {
        let found = query_scalar(
            "SELECT v.number FROM reviewed_revisions r JOIN revisions v ON v.id = r.revision_id
             WHERE v.change_id = $1 AND r.person = $2 ORDER BY v.number DESC LIMIT 1",
        );
        Ok(found.bind(change).bind(person).fetch_optional(self.connection()).await?)
    }
}
