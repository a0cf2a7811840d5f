//! How the tests fared on a repo's recent bases, so that each base is run once.

use sqlx::{query, query_scalar};

use super::Tx;
use crate::Result;
use crate::model::{RepoId, Timestamp};

/// For each repo.
pub(super) const MOST_KEPT: i64 = 32;

impl Tx {
    pub(crate) async fn base_results(
        &mut self,
        repo: RepoId,
        key: &str,
        since: Timestamp,
    ) -> Result<Option<String>> {
        let found = query_scalar(
            "SELECT results FROM base_results WHERE repo_id = $1 AND key = $2 AND stored_at >= $3",
        );
        Ok(found.bind(repo).bind(key).bind(since).fetch_optional(self.connection()).await?)
    }

    /// The oldest make room.
    pub(crate) async fn keep_base_results(
        &mut self,
        repo: RepoId,
        key: &str,
        results: &str,
    ) -> Result<()> {
        let prune = query(
            "DELETE FROM base_results WHERE repo_id = $1 AND key NOT IN (
                 SELECT key FROM base_results WHERE repo_id = $1 ORDER BY stored_at DESC LIMIT $2
             )",
        );
        prune.bind(repo).bind(MOST_KEPT - 1).execute(self.connection()).await?;
        let upsert = query(
            "INSERT INTO base_results VALUES ($1, $2, $3, $4)
             ON CONFLICT (repo_id, key) DO UPDATE SET stored_at = $3, results = $4",
        );
        let upsert = upsert.bind(repo).bind(key).bind(Timestamp::now()).bind(results);
        upsert.execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn drop_base_results(&mut self, repo: RepoId) -> Result<()> {
        let delete = query("DELETE FROM base_results WHERE repo_id = $1");
        delete.bind(repo).execute(self.connection()).await?;
        Ok(())
    }
}
