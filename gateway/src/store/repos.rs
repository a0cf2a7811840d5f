//! Repos.

use sqlx::{query, query_as, query_scalar};

use super::{Json, Tx};
use crate::model::{
    BranchName, BranchPattern, ForgeKind, PromotionSettings, Repo, RepoId, RepoName, TaskId,
    Timestamp,
};
use crate::{Error, Result};

pub(crate) struct NewRepo<'a> {
    pub(crate) name: &'a RepoName,
    pub(crate) url: &'a str,
    pub(crate) forge: ForgeKind,
    pub(crate) default_branch: &'a BranchName,
    pub(crate) branch_pattern: &'a BranchPattern,
    pub(crate) folder: &'a str,
    pub(crate) credential: Option<&'a str>,
    pub(crate) account: Option<&'a str>,
    pub(crate) warnings: &'a [String],
    pub(crate) promotion: &'a PromotionSettings,
}

impl Tx {
    pub(crate) async fn insert_repo(&mut self, repo: &NewRepo<'_>) -> Result<Repo> {
        let insert = query_as(
            "INSERT INTO repos
                 (name, url, forge, default_branch, branch_pattern, folder, credential,
                  account, warnings, promotion, synced_at, sync_tried_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11) RETURNING *",
        )
        .bind(repo.name)
        .bind(repo.url)
        .bind(repo.forge)
        .bind(repo.default_branch)
        .bind(repo.branch_pattern)
        .bind(repo.folder)
        .bind(repo.credential)
        .bind(repo.account)
        .bind(Json::of(repo.warnings)?)
        .bind(repo.promotion)
        .bind(Timestamp::now());
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub(crate) async fn repos(&mut self) -> Result<Vec<Repo>> {
        Ok(query_as("SELECT * FROM repos ORDER BY name").fetch_all(self.connection()).await?)
    }

    pub(crate) async fn repo(&mut self, id: RepoId) -> Result<Repo> {
        let found = query_as("SELECT * FROM repos WHERE id = $1").bind(id);
        let found = found.fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found("the repo has been removed"))
    }

    pub(crate) async fn repo_named(&mut self, name: &RepoName) -> Result<Option<Repo>> {
        let found = query_as("SELECT * FROM repos WHERE name = $1").bind(name);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn update_repo(&mut self, repo: &Repo) -> Result<()> {
        query(
            "UPDATE repos SET url = $2, default_branch = $3, branch_pattern = $4, credential = $5,
                              forge = $6, account = $7, warnings = $8, promotion = $9
             WHERE id = $1",
        )
        .bind(repo.id)
        .bind(&repo.url)
        .bind(&repo.default_branch)
        .bind(&repo.branch_pattern)
        .bind(&repo.credential)
        .bind(repo.forge)
        .bind(&repo.account)
        .bind(Json::of(&repo.warnings)?)
        .bind(&repo.promotion)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Notes an attempt to read the forge. A failed one leaves the time of the last good one.
    pub(crate) async fn record_sync(
        &mut self,
        id: RepoId,
        began: Timestamp,
        error: Option<&str>,
    ) -> Result<()> {
        query(
            "UPDATE repos SET sync_tried_at = $2, sync_error = $3, synced_at = COALESCE($4, synced_at)
             WHERE id = $1",
        )
        .bind(id)
        .bind(began)
        .bind(error)
        .bind(error.is_none().then_some(began))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Takes its tasks and changes with it. The audit log stays.
    pub(crate) async fn delete_repo(&mut self, id: RepoId) -> Result<()> {
        let tasks = query_scalar::<_, TaskId>("SELECT id FROM tasks WHERE repo_id = $1").bind(id);
        for task in tasks.fetch_all(self.connection()).await? {
            self.touch(task);
        }
        query("DELETE FROM repos WHERE id = $1").bind(id).execute(self.connection()).await?;
        Ok(())
    }
}
