//! Promotions, and the branches that changes reserve on the forge.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
use crate::model::{
    BranchName, ChangeId, ChangeSummary, CommitId, Destination, Identity, Plan, Promotion,
    PromotionId, PromotionStatus, RepoId, Revision, RevisionId, Way,
};
use crate::{Error, Result};

impl Tx {
    pub(crate) async fn insert_promotion(
        &mut self,
        revision: &Revision,
        destination: Destination,
        plan: &Plan,
        acted_as: Identity,
    ) -> Result<Promotion> {
        let insert = query_as(
            "INSERT INTO promotions
                 (change_id, revision_id, commit_id, destination, plan, status, acted_as)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *",
        )
        .bind(revision.change_id)
        .bind(revision.id)
        .bind(revision.commit_id)
        .bind(destination)
        .bind(plan)
        .bind(PromotionStatus::Pending)
        .bind(acted_as);
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub(crate) async fn promotion(&mut self, id: PromotionId) -> Result<Promotion> {
        let found = query_as("SELECT * FROM promotions WHERE id = $1").bind(id);
        let found = found.fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found("the promotion has been removed with its repo"))
    }

    pub(super) async fn latest_promotion(
        &mut self,
        revision: RevisionId,
    ) -> Result<Option<Promotion>> {
        let found =
            query_as("SELECT * FROM promotions WHERE revision_id = $1 ORDER BY id DESC LIMIT 1");
        Ok(found.bind(revision).fetch_optional(self.connection()).await?)
    }

    /// The plan of the change's latest promotion, of whichever revision.
    pub(crate) async fn latest_plan(&mut self, change: ChangeId) -> Result<Option<Plan>> {
        let found = query_scalar(
            "SELECT plan FROM promotions WHERE change_id = $1 ORDER BY id DESC LIMIT 1",
        );
        Ok(found.bind(change).fetch_optional(self.connection()).await?)
    }

    /// The repo's usual way, but by the route that the change has taken, if the repo still allows
    /// that. Another route would mean a second pull request.
    pub(super) async fn standing_way(&mut self, change: &ChangeSummary) -> Result<Way> {
        let repo = self.repo(change.repo_id).await?;
        let done = query_scalar(
            "SELECT plan FROM promotions WHERE change_id = $1 AND status = 'done'
             ORDER BY id DESC LIMIT 1",
        );
        let done: Option<Plan> = done.bind(change.id).fetch_optional(self.connection()).await?;
        let usual = repo.promotion.usual_way();
        let kept = done.map(|plan| Way { route: plan.way.route, ..usual });
        Ok(kept.filter(|&way| repo.ensure_allows(way).is_ok()).unwrap_or(usual))
    }

    /// Every commit that may have reached the forge in a revision's name.
    pub(crate) async fn sent_commits(&mut self, revision: RevisionId) -> Result<Vec<CommitId>> {
        let found = query_scalar(
            "SELECT DISTINCT sent_commit FROM promotions
             WHERE revision_id = $1 AND sent_commit IS NOT NULL",
        );
        Ok(found.bind(revision).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn update_promotion(&mut self, promotion: &Promotion) -> Result<()> {
        query(
            "UPDATE promotions SET status = $2, branch = $3, acted_as = $4, error = $5,
                                   sent_commit = $6, url = $7, retry_at = $8, retry_until = $9
             WHERE id = $1",
        )
        .bind(promotion.id)
        .bind(promotion.status)
        .bind(&promotion.branch)
        .bind(promotion.acted_as)
        .bind(&promotion.error)
        .bind(promotion.sent_commit)
        .bind(&promotion.url)
        .bind(promotion.retry_at)
        .bind(promotion.retry_until)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub(crate) async fn promotions_awaiting_retry(
        &mut self,
        repo: RepoId,
    ) -> Result<Vec<Promotion>> {
        let found = query_as(
            "SELECT m.* FROM promotions m
             WHERE m.retry_until IS NOT NULL AND m.status = 'failed'
               AND (SELECT t.repo_id FROM changes c JOIN tasks t ON t.id = c.task_id
                    WHERE c.id = m.change_id) = $1
             ORDER BY m.change_id",
        );
        Ok(found.bind(repo).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn end_all_retries(&mut self) -> Result<()> {
        let update = query("UPDATE promotions SET retry_at = NULL, retry_until = NULL");
        update.execute(self.connection()).await?;
        Ok(())
    }

    /// Whether any revision of the change is on its way to the forge.
    pub(crate) async fn is_promoting(&mut self, change: ChangeId) -> Result<bool> {
        let found = query("SELECT id FROM promotions WHERE change_id = $1 AND status = 'pending'");
        Ok(found.bind(change).fetch_optional(self.connection()).await?.is_some())
    }

    /// What our last push to a branch sent, and then any later one whose reply may have been lost.
    pub(crate) async fn may_have_left(
        &mut self,
        change: ChangeId,
        branch: &BranchName,
    ) -> Result<Vec<CommitId>> {
        let found = query_scalar(
            "SELECT sent_commit FROM promotions
             WHERE change_id = $1 AND branch = $2 AND sent_commit IS NOT NULL
               AND id >= (SELECT COALESCE(MAX(id), 0) FROM promotions
                          WHERE change_id = $1 AND branch = $2 AND status = 'done')
             ORDER BY id",
        );
        Ok(found.bind(change).bind(branch).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn reserved_branch(&mut self, change: ChangeId) -> Result<Option<BranchName>> {
        let found = query_scalar("SELECT name FROM forge_branches WHERE change_id = $1");
        Ok(found.bind(change).fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn is_reserved(&mut self, repo: RepoId, name: &BranchName) -> Result<bool> {
        let found = query("SELECT name FROM forge_branches WHERE repo_id = $1 AND name = $2");
        Ok(found.bind(repo).bind(name).fetch_optional(self.connection()).await?.is_some())
    }

    pub(crate) async fn reserve_branch(
        &mut self,
        change: &ChangeSummary,
        name: &BranchName,
    ) -> Result<()> {
        let insert = query("INSERT INTO forge_branches VALUES ($1, $2, $3)");
        insert.bind(change.repo_id).bind(name).bind(change.id).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn give_up_branch(&mut self, change: ChangeId) -> Result<()> {
        let update = query("UPDATE forge_branches SET change_id = NULL WHERE change_id = $1");
        update.bind(change).execute(self.connection()).await?;
        Ok(())
    }
}
