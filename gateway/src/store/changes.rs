//! Changes and their revisions.

use holdbay_config::Severity;
use sqlx::{AssertSqlSafe, query, query_as, query_scalar};

use super::conditions::id_list;
use super::{Json, Tx};
use crate::model::{
    Action, Actor, BranchName, Change, ChangeId, ChangeSummary, CommitId, Effort, Ending, Facts,
    FindingRecord, Footing, RepoId, Revision, RevisionId, Stuck, StuckCause, TaskId, Timestamp,
};
use crate::notices::Occasion;
use crate::policy::{self, State};
use crate::{Error, Result};

macro_rules! select_changes {
    ($rest:literal) => {
        concat!(
            "SELECT c.*, c.newest_revision AS revision, v.commit_id, v.title,
                    t.repo_id, t.name AS task, t.base AS target,
                    r.name AS repo, r.folder AS repo_folder,
                    m.error AS promotion_error, m.retry_until AS promotion_retry_until,
                    p.url AS pull_request_url, p.news_at AS forge_news_at,
                    COALESCE(p.ci, '[]') AS ci,
                    (SELECT COUNT(*) FROM forge_comments WHERE change_id = c.id) AS forge_comments
             FROM changes c
             JOIN revisions v ON v.change_id = c.id AND v.number = c.newest_revision
             JOIN tasks t ON t.id = c.task_id
             JOIN repos r ON r.id = t.repo_id
             LEFT JOIN promotions m
                 ON m.id = (SELECT MAX(id) FROM promotions WHERE revision_id = v.id)
             LEFT JOIN pull_requests p ON p.change_id = c.id ",
            $rest,
            " ORDER BY c.id"
        )
    };
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ChangeFilter {
    All,
    Open,
    OpenIn(RepoId),
    Of(TaskId),
}

/// The facts that a change's own row holds.
#[derive(sqlx::FromRow)]
struct OwnFacts {
    ending: Option<Ending>,
    #[sqlx(flatten)]
    effort: Effort,
}

impl Tx {
    pub(crate) async fn changes(&mut self, filter: ChangeFilter) -> Result<Vec<ChangeSummary>> {
        let found = match filter {
            ChangeFilter::All => query_as(select_changes!("")),
            ChangeFilter::Open => query_as(select_changes!("WHERE c.ending IS NULL")),
            ChangeFilter::OpenIn(repo) => {
                query_as(select_changes!("WHERE c.ending IS NULL AND t.repo_id = $1")).bind(repo)
            }
            ChangeFilter::Of(task) => query_as(select_changes!("WHERE c.task_id = $1")).bind(task),
        };
        Ok(found.fetch_all(self.connection()).await?)
    }

    /// Each open change of a repo, with its target and the time of the last write to its facts.
    pub(crate) async fn last_updates(
        &mut self,
        repo: RepoId,
    ) -> Result<Vec<(ChangeId, BranchName, Timestamp)>> {
        let found = query_as(
            "SELECT c.id, t.base, c.updated_at FROM changes c JOIN tasks t ON t.id = c.task_id
             WHERE c.ending IS NULL AND t.repo_id = $1 ORDER BY c.id",
        );
        Ok(found.bind(repo).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn changes_among(&mut self, ids: &[ChangeId]) -> Result<Vec<ChangeSummary>> {
        let sql = format!(select_changes!("WHERE c.id IN ({})"), id_list(ids));
        Ok(query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn change_summary(&mut self, id: ChangeId) -> Result<ChangeSummary> {
        let found = query_as(select_changes!("WHERE c.id = $1")).bind(id);
        found.fetch_optional(self.connection()).await?.ok_or_else(|| {
            Error::not_found(format!("there is no change {id}"))
                .with_hint("`holdbay list --all` shows the changes.")
        })
    }

    pub(crate) async fn change(&mut self, id: ChangeId) -> Result<Change> {
        let summary = self.change_summary(id).await?;
        let revision = self.revision_numbered(id, summary.revision).await?;
        let own = query_as("SELECT * FROM changes WHERE id = $1").bind(id);
        let OwnFacts { ending, effort } = own.fetch_one(self.connection()).await?;
        let decision = self.latest_decision(revision.id).await?;
        let way = match decision.as_ref().and_then(|decision| decision.way) {
            Some(approved) => approved,
            None => self.standing_way(&summary).await?,
        };
        let facts = Facts {
            ending,
            effort,
            checks: self.checks(revision.id).await?,
            findings: self.findings(&revision).await?,
            promotion: self.latest_promotion(revision.id).await?,
            revision,
            decision,
            way,
        };
        Ok(Change { summary, facts })
    }

    /// Stores what the policy makes of a change. Every write to its facts ends with this.
    pub(crate) async fn settle(&mut self, id: ChangeId) -> Result<Change> {
        let Change { mut summary, mut facts } = self.change(id).await?;
        let is_open_warning = |record: &&FindingRecord| {
            record.finding.severity == Severity::Warn && record.waiver.is_none()
        };
        summary.state = policy::state(&facts);
        summary.blockers = policy::blockers(&facts);
        let was_stuck = summary.stuck.is_some();
        summary.stuck = policy::stuck(&facts, &summary.blockers);
        summary.blocks = facts.blocking_findings().map(|_| 1).sum();
        summary.warnings = facts.findings.iter().filter(is_open_warning).map(|_| 1).sum();
        summary.updated_at = Timestamp::now();
        query(
            "UPDATE changes SET state = $2, blockers = $3, blocks = $4, warnings = $5, updated_at = $6
             WHERE id = $1",
        )
        .bind(id)
        .bind(summary.state)
        .bind(Json::of(&summary.blockers)?)
        .bind(summary.blocks)
        .bind(summary.warnings)
        .bind(summary.updated_at)
        .execute(self.connection())
        .await?;
        if let Some(promotion) = facts.promotion.as_mut().filter(|it| it.awaits_retry())
            && (!summary.blockers.is_empty() || promotion.plan.way != facts.way)
        {
            // For good: whoever opens the gate again has not asked for a promotion.
            promotion.end_retries();
            summary.promotion_retry_until = None;
            self.update_promotion(promotion).await?;
            let detail = format!("called off the promotion of revision {}", summary.revision);
            let event = Actor::GATEWAY.did(Action::PromotionFailed, detail);
            self.log(event.in_change(&summary)).await?;
        }
        self.place_in_inbox(&summary).await?;
        if summary.stuck.is_some() || was_stuck {
            self.store_stuck(&summary, &facts, was_stuck).await?;
        }
        // When it is a reply that hands a request back, the reply has a notice of its own.
        let is_asked = policy::is_asked(&summary.blockers);
        if summary.state == State::Ready && summary.stuck.is_none() && !is_asked {
            self.queue_notice(facts.revision.id, Occasion::Ready).await?;
        }
        self.touch(summary.task_id);
        Ok(Change { summary, facts })
    }

    /// Also tells people, unless they know.
    async fn store_stuck(
        &mut self,
        change: &ChangeSummary,
        facts: &Facts,
        is_known: bool,
    ) -> Result<()> {
        let update = query("UPDATE changes SET stuck = $2 WHERE id = $1");
        update.bind(change.id).bind(&change.stuck).execute(self.connection()).await?;
        if is_known {
            return Ok(());
        }
        if let Some(Stuck { cause: StuckCause::Blocked, reason, .. }) = &change.stuck {
            let detail = format!("made it a person's turn, as {reason}");
            self.log(Actor::GATEWAY.did(Action::Stuck, detail).in_change(change)).await?;
            // An agent that goes on pushing blocked revisions is no news.
            let Effort { tries, most_tries, .. } = facts.effort;
            let first = change.revision - (tries - most_tries.unwrap_or(tries));
            if self.was_told_stuck(change.id, first).await? {
                return Ok(());
            }
        }
        self.queue_notice(facts.revision.id, Occasion::Stuck).await
    }

    pub(crate) async fn is_change_of(&mut self, id: ChangeId, task: TaskId) -> Result<bool> {
        let found = query("SELECT 1 FROM changes WHERE id = $1 AND task_id = $2");
        Ok(found.bind(id).bind(task).fetch_optional(self.connection()).await?.is_some())
    }

    pub(crate) async fn open_change_on(
        &mut self,
        task: TaskId,
        branch: &BranchName,
    ) -> Result<Option<ChangeSummary>> {
        let found = query_as(select_changes!(
            "WHERE c.task_id = $1 AND c.branch = $2 AND c.ending IS NULL"
        ));
        Ok(found.bind(task).bind(branch).fetch_optional(self.connection()).await?)
    }

    /// The change is whole only once it has a revision, which belongs in the same transaction.
    pub(crate) async fn insert_change(
        &mut self,
        task: TaskId,
        branch: &BranchName,
    ) -> Result<ChangeId> {
        let insert = query_scalar(
            "INSERT INTO changes (task_id, branch, newest_revision, state, blockers, blocks,
                                  warnings, created_at, updated_at)
             VALUES ($1, $2, 0, $3, '[]', 0, 0, $4, $4) RETURNING id",
        );
        let insert = insert.bind(task).bind(branch).bind(State::Reviewing).bind(Timestamp::now());
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub(crate) async fn set_ending(
        &mut self,
        change: &ChangeSummary,
        ending: Option<Ending>,
    ) -> Result<()> {
        let update = query("UPDATE changes SET ending = $2 WHERE id = $1");
        update.bind(change.id).bind(ending).execute(self.connection()).await?;
        match ending {
            Some(_) => self.end_survey(change.id).await?,
            None => self.queue_survey(change.id).await?,
        }
        self.end_task_with_its_changes(change.task_id).await
    }

    pub(crate) async fn insert_revision(
        &mut self,
        change: ChangeId,
        commit: CommitId,
        title: &str,
    ) -> Result<Revision> {
        let number: i64 = query_scalar(
            "UPDATE changes SET newest_revision = newest_revision + 1 WHERE id = $1
             RETURNING newest_revision",
        )
        .bind(change)
        .fetch_one(self.connection())
        .await?;
        self.queue_survey(change).await?;
        let insert = query_as(
            "INSERT INTO revisions
                 (change_id, number, commit_id, title, pushed_at, footing, ci_paths, review_digest)
             VALUES ($1, $2, $3, $4, $5, $6, '[]', '') RETURNING *",
        )
        .bind(change)
        .bind(number)
        .bind(commit)
        .bind(title)
        .bind(Timestamp::now())
        .bind(Footing::Unknown);
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub(crate) async fn revision(&mut self, id: RevisionId) -> Result<Revision> {
        let found = query_as("SELECT * FROM revisions WHERE id = $1").bind(id);
        let found = found.fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found("the revision has been removed with its repo"))
    }

    pub(crate) async fn revision_numbered(
        &mut self,
        change: ChangeId,
        number: i64,
    ) -> Result<Revision> {
        let found = query_as("SELECT * FROM revisions WHERE change_id = $1 AND number = $2");
        let found = found.bind(change).bind(number).fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found(format!("change {change} has no revision {number}")))
    }

    pub(crate) async fn revisions(&mut self, change: ChangeId) -> Result<Vec<Revision>> {
        let found = query_as("SELECT * FROM revisions WHERE change_id = $1 ORDER BY number");
        Ok(found.bind(change).fetch_all(self.connection()).await?)
    }
}
