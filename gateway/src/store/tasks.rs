//! Tasks and their tokens.

use sqlx::{AssertSqlSafe, query, query_as, query_scalar};

use super::conditions::id_list;
use super::{Flag, Tx};
use crate::model::{
    BranchName, ChangeId, PageNumber, Paged, RepoId, Task, TaskId, TaskName, Timestamp,
};
use crate::token::TokenHash;
use crate::{Error, Result};

macro_rules! select_tasks {
    ($rest:literal) => {
        concat!(
            "SELECT t.*, r.name AS repo, r.folder AS repo_folder
             FROM tasks t JOIN repos r ON r.id = t.repo_id ",
            $rest
        )
    };
}

pub(crate) struct TaskRow<'a> {
    pub(crate) repo: RepoId,
    pub(crate) name: &'a TaskName,
    pub(crate) description: &'a str,
    pub(crate) base: &'a BranchName,
    pub(crate) token: &'a TokenHash,
    pub(crate) expires_at: Timestamp,
}

impl Tx {
    pub(crate) async fn insert_task(&mut self, task: &TaskRow<'_>) -> Result<Task> {
        let id = query_scalar(
            "INSERT INTO tasks (repo_id, name, description, base, token_hash, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
        )
        .bind(task.repo)
        .bind(task.name)
        .bind(task.description)
        .bind(task.base)
        .bind(task.token.as_str())
        .bind(Timestamp::now())
        .bind(task.expires_at)
        .fetch_one(self.connection())
        .await?;
        self.task(id).await
    }

    pub(crate) async fn task(&mut self, id: TaskId) -> Result<Task> {
        let found = query_as(select_tasks!("WHERE t.id = $1")).bind(id);
        found.fetch_optional(self.connection()).await?.ok_or_else(|| {
            Error::not_found(format!("there is no task {id}"))
                .with_hint("`holdbay task list` shows the tasks.")
        })
    }

    pub(crate) async fn task_with_token(&mut self, token: &TokenHash) -> Result<Option<Task>> {
        let found = query_as(select_tasks!("WHERE t.token_hash = $1")).bind(token.as_str());
        Ok(found.fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn tasks(&mut self) -> Result<Vec<Task>> {
        Ok(query_as(select_tasks!("ORDER BY t.id")).fetch_all(self.connection()).await?)
    }

    pub(super) async fn tasks_of(&mut self, changes: &[ChangeId]) -> Result<Vec<Task>> {
        let owners = format!("SELECT task_id FROM changes WHERE id IN ({})", id_list(changes));
        let sql = format!("{} ({owners})", select_tasks!("WHERE t.id IN"));
        Ok(query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(self.connection()).await?)
    }

    /// An expired token can be renewed and a run resumed, so those tasks are among them.
    pub(crate) async fn stuck_tasks(&mut self) -> Result<Vec<Task>> {
        let found = query_as(select_tasks!(
            "WHERE t.stuck IS NOT NULL AND t.ended_at IS NULL
             AND (t.revoked_at IS NULL OR t.run_ended_at IS NOT NULL)"
        ));
        Ok(found.fetch_all(self.connection()).await?)
    }

    /// Newest first.
    pub(crate) async fn page_of_tasks(
        &mut self,
        only_active: bool,
        page: PageNumber,
    ) -> Result<Paged<Task>> {
        let found = query_as(select_tasks!(
            "WHERE $1 = 0 OR t.revoked_at IS NULL AND t.ended_at IS NULL AND t.expires_at > $2
             ORDER BY t.id DESC LIMIT $3 OFFSET $4"
        ));
        let found = found.bind(Flag(only_active)).bind(Timestamp::now());
        let found = found.bind(PageNumber::ROWS).bind(page.offset());
        Ok(Paged::of(found.fetch_all(self.connection()).await?))
    }

    pub(crate) async fn renew_task(&mut self, id: TaskId, expires_at: Timestamp) -> Result<()> {
        let update = query("UPDATE tasks SET expires_at = $2, ended_at = NULL WHERE id = $1");
        update.bind(id).bind(expires_at).execute(self.connection()).await?;
        self.touch(id);
        Ok(())
    }

    pub(crate) async fn revoke_task(&mut self, id: TaskId) -> Result<()> {
        let update = query("UPDATE tasks SET revoked_at = $2, run_ended_at = NULL WHERE id = $1");
        update.bind(id).bind(Timestamp::now()).execute(self.connection()).await?;
        self.touch(id);
        Ok(())
    }

    pub(crate) async fn end_run(&mut self, id: TaskId) -> Result<()> {
        let update = query("UPDATE tasks SET revoked_at = $2, run_ended_at = $2 WHERE id = $1");
        update.bind(id).bind(Timestamp::now()).execute(self.connection()).await?;
        self.touch(id);
        Ok(())
    }

    pub(crate) async fn replace_task_token(
        &mut self,
        id: TaskId,
        token: &TokenHash,
        expires_at: Timestamp,
    ) -> Result<()> {
        let update = query(
            "UPDATE tasks SET token_hash = $2, revoked_at = NULL, run_ended_at = NULL WHERE id = $1",
        );
        update.bind(id).bind(token.as_str()).execute(self.connection()).await?;
        self.renew_task(id, expires_at).await
    }

    /// A token ends with the task's last open change, and comes back when one is reopened.
    pub(super) async fn end_task_with_its_changes(&mut self, id: TaskId) -> Result<()> {
        query(
            "UPDATE tasks SET ended_at = CASE
                 WHEN EXISTS (SELECT 1 FROM changes WHERE task_id = $1 AND ending IS NULL) THEN NULL
                 ELSE $2 END
             WHERE id = $1",
        )
        .bind(id)
        .bind(Timestamp::now())
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
