//! Which webhook deliveries have come.

use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::query;

use super::Tx;
use crate::Result;
use crate::model::{RepoId, Timestamp};

/// No forge sends a delivery again later than this, and one that did would only cost a reading.
const MEMORY: Duration = Duration::from_hours(7 * 24);

impl Tx {
    /// Notes a delivery, and says whether it is the first with this id.
    pub(crate) async fn note_delivery(&mut self, repo: RepoId, id: &str) -> Result<bool> {
        let forget = query("DELETE FROM deliveries WHERE received_at < $1");
        forget.bind(Timestamp::now().minus(MEMORY)).execute(self.connection()).await?;
        let insert = query("INSERT INTO deliveries VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        let insert = insert.bind(repo).bind(hex::encode(Sha256::digest(id))).bind(Timestamp::now());
        Ok(insert.execute(self.connection()).await?.rows_affected() > 0)
    }
}
