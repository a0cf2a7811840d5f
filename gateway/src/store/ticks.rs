//! The files that each person has marked as viewed.

use sqlx::{query, query_as};

use super::Tx;
use crate::model::ChangeId;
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
}
