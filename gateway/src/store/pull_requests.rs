//! Changes' pull requests, and the comments on them.

use std::time::Duration;

use sqlx::{query, query_as, query_scalar};

use super::{Flag, Json, Tx};
use crate::Result;
use crate::model::{
    ChangeId, Comment, CommentId, CommentRecord, CommitId, Promotion, PullRequestRecord, RepoId,
    Timestamp,
};

/// For this long after its change has ended, a pull request is watched for a merge or a reopening.
const WATCH_AFTER_END: Duration = Duration::from_hours(7 * 24);

/// A repo's changes whose pull request may still have news.
macro_rules! select_followed {
    ($rest:literal) => {
        concat!(
            "SELECT c.id FROM pull_requests p
             JOIN changes c ON c.id = p.change_id
             JOIN tasks t ON t.id = c.task_id
             WHERE t.repo_id = $1 AND p.state <> 'merged'
               AND (c.ending IS NULL OR c.updated_at > $2) ",
            $rest,
            " ORDER BY c.id"
        )
    };
}

impl Tx {
    pub(crate) async fn pull_request(
        &mut self,
        change: ChangeId,
    ) -> Result<Option<PullRequestRecord>> {
        let found = query_as("SELECT * FROM pull_requests WHERE change_id = $1").bind(change);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn followed_changes(&mut self, repo: RepoId) -> Result<Vec<ChangeId>> {
        let found = query_scalar(select_followed!("")).bind(repo).bind(watched_since());
        Ok(found.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn followed_with_number(
        &mut self,
        repo: RepoId,
        number: i64,
    ) -> Result<Vec<ChangeId>> {
        let found = query_scalar(select_followed!("AND p.number = $3")).bind(repo);
        Ok(found.bind(watched_since()).bind(number).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn followed_with_commit(
        &mut self,
        repo: RepoId,
        commit: CommitId,
    ) -> Result<Vec<ChangeId>> {
        let found = query_scalar(select_followed!(
            "AND c.id IN (SELECT change_id FROM promotions WHERE sent_commit = $3)"
        ));
        Ok(found.bind(repo).bind(watched_since()).bind(commit).fetch_all(self.connection()).await?)
    }

    /// The latest promotion that got as far as the pull request.
    pub(crate) async fn latest_proposed(&mut self, change: ChangeId) -> Result<Option<Promotion>> {
        let found = query_as(
            "SELECT * FROM promotions WHERE change_id = $1 AND url IS NOT NULL
             ORDER BY id DESC LIMIT 1",
        );
        Ok(found.bind(change).fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn store_pull_request(&mut self, record: &PullRequestRecord) -> Result<()> {
        query(
            "INSERT INTO pull_requests (change_id, number, url, state, is_draft, ci, wording,
                                        owes_status, activity, read_at, news_at, error)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
             ON CONFLICT (change_id) DO UPDATE
             SET number = $2, url = $3, state = $4, is_draft = $5, ci = $6, wording = $7,
                 owes_status = $8, activity = $9, read_at = $10, news_at = $11, error = $12",
        )
        .bind(record.change_id)
        .bind(record.number)
        .bind(&record.url)
        .bind(record.state)
        .bind(Flag(record.is_draft))
        .bind(Json::of(&record.ci)?)
        .bind(&record.wording)
        .bind(Flag(record.owes_status))
        .bind(&record.activity)
        .bind(record.read_at)
        .bind(record.news_at)
        .bind(&record.error)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Notes who wants the pull request closed or reopened with its change, or that nobody does.
    pub(crate) async fn set_match_owed(
        &mut self,
        change: ChangeId,
        by: Option<&str>,
    ) -> Result<()> {
        let update = query("UPDATE pull_requests SET match_owed_by = $2 WHERE change_id = $1");
        update.bind(change).bind(by).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn match_owed_by(&mut self, change: ChangeId) -> Result<Option<String>> {
        let found = query_scalar(
            "SELECT match_owed_by FROM pull_requests
             WHERE change_id = $1 AND match_owed_by IS NOT NULL",
        );
        Ok(found.bind(change).fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn changes_owing_match(&mut self, repo: RepoId) -> Result<Vec<ChangeId>> {
        let found = query_scalar(select_followed!("AND p.match_owed_by IS NOT NULL")).bind(repo);
        Ok(found.bind(watched_since()).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn forge_comments(&mut self, change: ChangeId) -> Result<Vec<CommentRecord>> {
        let found = query_as("SELECT * FROM forge_comments WHERE change_id = $1 ORDER BY id");
        Ok(found.bind(change).fetch_all(self.connection()).await?)
    }

    /// Makes the stored comments these, and says whether that changed anything.
    pub(crate) async fn replace_forge_comments(
        &mut self,
        change: ChangeId,
        comments: &[Comment],
    ) -> Result<bool> {
        // The line moves with each push, and that makes no new comment.
        let is_same = |a: &Comment, b: &Comment| (&a.key, &a.body) == (&b.key, &b.body);
        let stored = self.forge_comments(change).await?;
        let mut has_changed = false;
        for gone in stored.iter().filter(|it| !comments.iter().any(|c| is_same(c, &it.comment))) {
            let delete = query("DELETE FROM forge_comments WHERE id = $1");
            delete.bind(gone.id).execute(self.connection()).await?;
            has_changed = true;
        }
        for new in comments.iter().filter(|c| !stored.iter().any(|it| is_same(c, &it.comment))) {
            query(
                "INSERT INTO forge_comments (change_id, key, author, body, path, line, url)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
            )
            .bind(change)
            .bind(&new.key)
            .bind(&new.author)
            .bind(&new.body)
            .bind(&new.path)
            .bind(new.line)
            .bind(&new.url)
            .execute(self.connection())
            .await?;
            has_changed = true;
        }
        Ok(has_changed)
    }

    pub(crate) async fn mark_forwarded(&mut self, comment: CommentId, person: &str) -> Result<()> {
        let update = query("UPDATE forge_comments SET forwarded_by = $2 WHERE id = $1");
        update.bind(comment).bind(person).execute(self.connection()).await?;
        Ok(())
    }
}

fn watched_since() -> Timestamp {
    Timestamp::now().minus(WATCH_AFTER_END)
}
