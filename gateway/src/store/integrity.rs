//! Whether the database is sound, and what its rows expect to find in the data folder.

use sqlx::{AssertSqlSafe, FromRow, query, query_as, query_scalar};

use super::schema::{self, Reference, Table};
use super::{Dialect, FORMAT, Flag, Store, Tx};
use crate::Result;
use crate::model::{BranchName, ChangeId, RepoId, RepoName, Revision, TaskId, Timestamp};

/// The part of a repo's row that names files. A backup reads it in older formats too.
#[derive(Clone, Debug, PartialEq, Eq, FromRow)]
pub(crate) struct StoredRepo {
    pub(crate) id: RepoId,
    pub(crate) name: RepoName,
    pub(crate) folder: String,
    pub(crate) credential: Option<String>,
}

#[derive(Debug, FromRow)]
pub(crate) struct StoredRevision {
    #[sqlx(flatten)]
    pub(crate) revision: Revision,
    pub(crate) branch: BranchName,
    /// Its job writes the pin, should the push not have got that far.
    #[sqlx(try_from = "Flag")]
    pub(crate) awaits_review: bool,
}

impl Store {
    /// Reads every row, and says what is wrong.
    pub(crate) async fn faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        if self.dialect == Dialect::Sqlite {
            match self.read().await?.damaged_pages().await {
                Ok(damaged) => faults.extend(damaged),
                Err(error) => faults.push(error.to_string()),
            }
        }
        for table in schema::tables(FORMAT).await? {
            // A transaction each, since on PostgreSQL an error ends the one that it is in.
            match self.read().await?.faults_in(&table).await {
                Ok(found) => faults.extend(found),
                Err(error) => faults.push(format!("cannot read the table {}: {error}", table.name)),
            }
        }
        if faults.is_empty() {
            let hollow = self.read().await?.changes_without_revision().await?;
            faults.extend(hollow.iter().map(|id| format!("change {id} lacks its newest revision")));
        }
        Ok(faults)
    }
}

impl Tx {
    pub(crate) async fn stored_repos(&mut self) -> Result<Vec<StoredRepo>> {
        let found = query_as("SELECT id, name, folder, credential FROM repos ORDER BY id");
        Ok(found.fetch_all(self.connection()).await?)
    }

    /// Each with its base.
    pub(crate) async fn stored_tasks(&mut self, repo: RepoId) -> Result<Vec<(TaskId, BranchName)>> {
        let found = query_as("SELECT id, base FROM tasks WHERE repo_id = $1 ORDER BY id");
        Ok(found.bind(repo).fetch_all(self.connection()).await?)
    }

    /// In the order in which they were pushed.
    pub(crate) async fn stored_revisions(&mut self, task: TaskId) -> Result<Vec<StoredRevision>> {
        let found = query_as(
            "SELECT v.*, c.branch,
                    (SELECT COUNT(*) FROM jobs WHERE kind = 'review' AND subject = v.id)
                        AS awaits_review
             FROM revisions v JOIN changes c ON c.id = v.change_id
             WHERE c.task_id = $1 ORDER BY v.id",
        );
        Ok(found.bind(task).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn count_stored_changes(&mut self) -> Result<i64> {
        Ok(query_scalar("SELECT COUNT(*) FROM changes").fetch_one(self.connection()).await?)
    }

    pub(crate) async fn record_restore(&mut self) -> Result<()> {
        let insert = query("INSERT INTO restores VALUES ($1)").bind(Timestamp::now());
        insert.execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn last_restore(&mut self) -> Result<Option<Timestamp>> {
        let found = query_scalar("SELECT MAX(restored_at) FROM restores");
        Ok(found.fetch_one(self.connection()).await?)
    }

    async fn damaged_pages(&mut self) -> Result<Vec<String>> {
        let check = query_scalar("PRAGMA integrity_check(10)");
        let lines: Vec<String> = check.fetch_all(self.connection()).await?;
        Ok(lines.into_iter().filter(|line| line != "ok").collect())
    }

    async fn faults_in(&mut self, table: &Table) -> Result<Vec<String>> {
        self.tally(table).await?;
        let (name, mut faults) = (&table.name, Vec::new());
        for Reference { own_column, parent, parent_column } in &table.references {
            let orphans = query_scalar(AssertSqlSafe(format!(
                "SELECT COUNT(*) FROM {name} c WHERE c.{own_column} IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM {parent} p WHERE p.{parent_column} = c.{own_column})"
            )));
            let orphans: i64 = orphans.fetch_one(self.connection()).await?;
            if orphans > 0 {
                faults.push(format!(
                    "{name}.{own_column} names a row that {parent} lacks, in {orphans} of its rows"
                ));
            }
        }
        Ok(faults)
    }

    async fn changes_without_revision(&mut self) -> Result<Vec<ChangeId>> {
        let found = query_scalar(
            "SELECT id FROM changes c WHERE NOT EXISTS
                 (SELECT 1 FROM revisions WHERE change_id = c.id AND number = c.newest_revision)",
        );
        Ok(found.fetch_all(self.connection()).await?)
    }
}
