//! The queue of slow work.

use sqlx::{AssertSqlSafe, query, query_as, query_scalar};

use super::{NodeId, Store, Topic, Tx};
use crate::model::{ChangeId, CheckId, NoticeId, PromotionId, RepoId, RevisionId, Timestamp};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Review(RevisionId),
    /// One of the checks that follow the rules.
    Check(CheckId),
    Promote(PromotionId),
    /// A webhook says that a branch has moved.
    Sync(RepoId),
    /// A webhook says that there is news of a change's pull request.
    Follow(ChangeId),
    Notify(NoticeId),
}

/// Kinds of work that take up the same room on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// Whatever speaks to a forge or to a receiver of notices.
    Forge,
    Rules,
    /// Checks that nobody will read, which end at once and so need not wait for a slot.
    Superseded,
    Model,
    Sandbox,
}

/// Work that its holder has the lease on, unless it was left to others as it was queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub(crate) id: i64,
    pub(crate) work: Work,
    /// Counts this one, and those that a crash cut short.
    pub(crate) attempts: i64,
}

/// How a job's attempts have gone.
#[derive(Debug, Default, PartialEq, Eq, sqlx::FromRow)]
pub(crate) struct JobHistory {
    pub(crate) failures: i64,
    /// Those that began and have not failed: each that was cut short, and any that is under way.
    pub(crate) unfinished: i64,
}

impl Job {
    pub(crate) fn is_rerun(&self) -> bool {
        self.attempts > 1
    }

    pub(crate) fn is_left_to_others(&self) -> bool {
        self.attempts == 0
    }
}

impl Lane {
    fn condition(self) -> &'static str {
        match self {
            Self::Forge => "(kind NOT IN ('review', 'check'))",
            Self::Rules => "(kind = 'review')",
            Self::Superseded => {
                "(kind = 'check' AND EXISTS
                  (SELECT 1 FROM checks k
                   JOIN revisions v ON v.id = k.revision_id JOIN changes c ON c.id = v.change_id
                   WHERE k.id = jobs.subject
                     AND (c.ending IS NOT NULL OR c.newest_revision <> v.number)))"
            }
            Self::Model => {
                "(kind = 'check' AND EXISTS
                  (SELECT 1 FROM checks c WHERE c.id = jobs.subject AND c.name = 'model'))"
            }
            Self::Sandbox => {
                "(kind = 'check' AND NOT EXISTS
                  (SELECT 1 FROM checks c WHERE c.id = jobs.subject AND c.name = 'model'))"
            }
        }
    }
}

impl Work {
    pub(crate) const KINDS: [&str; 6] = ["review", "check", "promote", "sync", "follow", "notify"];

    fn columns(self) -> (&'static str, i64) {
        match self {
            Self::Review(revision) => ("review", revision.0),
            Self::Check(check) => ("check", check.0),
            Self::Promote(promotion) => ("promote", promotion.0),
            Self::Sync(repo) => ("sync", repo.0),
            Self::Follow(change) => ("follow", change.0),
            Self::Notify(notice) => ("notify", notice.0),
        }
    }
}

impl Store {
    pub(crate) fn leave_reviews_to_others(&mut self) {
        self.keeps_reviews = false;
    }
}

impl Tx {
    /// Queues work with the caller as its first holder, so that it starts without a second write.
    ///
    /// Among several nodes, a check is left to whichever has room, as is a review that this node
    /// does not do.
    pub(crate) async fn queue_job(&mut self, work: Work, leased_until: Timestamp) -> Result<Job> {
        let is_kept = match work {
            Work::Review(_) => self.keeps_reviews,
            Work::Check(_) => self.node.is_none(),
            _ => true,
        };
        let (attempts, holder, leased_until) = if is_kept {
            (1, self.node.map(|node| node.0), leased_until)
        } else {
            self.touch(Topic::Queue);
            (0, None, Timestamp(0))
        };
        let (kind, subject) = work.columns();
        let insert = query_scalar(
            "INSERT INTO jobs (kind, subject, attempts, holder, leased_until, queued_at)
             VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        );
        let insert = insert.bind(kind).bind(subject).bind(attempts).bind(holder).bind(leased_until);
        let insert = insert.bind(Timestamp::now());
        Ok(Job { id: insert.fetch_one(self.connection()).await?, work, attempts })
    }

    /// Leaves a job that was just queued to the queue's next round, with no attempt counted.
    pub(crate) async fn release_job(&mut self, job: &Job) -> Result<()> {
        let update =
            query("UPDATE jobs SET attempts = 0, holder = NULL, leased_until = 0 WHERE id = $1");
        update.bind(job.id).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn has_released_job(&mut self, work: Work) -> Result<bool> {
        let (kind, subject) = work.columns();
        let found = query("SELECT id FROM jobs WHERE kind = $1 AND subject = $2 AND attempts = 0");
        Ok(found.bind(kind).bind(subject).fetch_optional(self.connection()).await?.is_some())
    }

    pub(crate) async fn has_free_jobs(&mut self, lanes: &[Lane]) -> Result<bool> {
        let lanes = lanes.iter().map(|lane| lane.condition()).chain(["1 = 0"]);
        let lanes = lanes.collect::<Vec<_>>().join(" OR ");
        let found = format!("SELECT id FROM jobs WHERE leased_until <= $1 AND ({lanes}) LIMIT 1");
        let found = query(AssertSqlSafe(found)).bind(Timestamp::now());
        Ok(found.fetch_optional(self.connection()).await?.is_some())
    }

    /// Takes the oldest of a lane's jobs that nobody holds.
    pub(crate) async fn claim_jobs(
        &mut self,
        lane: Lane,
        most: u32,
        leased_until: Timestamp,
    ) -> Result<Vec<Job>> {
        let rows: Vec<(i64, String, i64, i64)> = query_as(AssertSqlSafe(format!(
            "UPDATE jobs SET attempts = attempts + 1, holder = $1, leased_until = $2
             WHERE id IN (SELECT id FROM jobs WHERE leased_until <= $3 AND {} ORDER BY id LIMIT $4)
             RETURNING id, kind, subject, attempts",
            lane.condition()
        )))
        .bind(self.node.map(|node| node.0))
        .bind(leased_until)
        .bind(Timestamp::now())
        .bind(i64::from(most))
        .fetch_all(self.connection())
        .await?;
        let jobs = rows.into_iter().map(|(id, kind, subject, attempts)| {
            let work = match kind.as_str() {
                "review" => Work::Review(RevisionId(subject)),
                "check" => Work::Check(CheckId(subject)),
                "promote" => Work::Promote(PromotionId(subject)),
                "sync" => Work::Sync(RepoId(subject)),
                "follow" => Work::Follow(ChangeId(subject)),
                "notify" => Work::Notify(NoticeId(subject)),
                _ => {
                    return Err(Error::internal(format_args!(
                        "job {id} is of unknown kind {kind}"
                    )));
                }
            };
            Ok(Job { id, work, attempts })
        });
        jobs.collect()
    }

    pub(crate) async fn set_lease(&mut self, job: &Job, until: Timestamp) -> Result<()> {
        let update = query("UPDATE jobs SET leased_until = $3 WHERE id = $1 AND attempts = $2");
        update.bind(job.id).bind(job.attempts).bind(until).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn job_history(&mut self, job: &Job) -> Result<JobHistory> {
        let found = query_as(
            "SELECT failures, 1 + reruns - failures AS unfinished FROM jobs WHERE id = $1",
        );
        Ok(found.bind(job.id).fetch_optional(self.connection()).await?.unwrap_or_default())
    }

    pub(crate) async fn count_rerun(&mut self, job: &Job) -> Result<()> {
        let update = query("UPDATE jobs SET reruns = reruns + 1 WHERE id = $1");
        update.bind(job.id).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn count_failure(&mut self, job: &Job) -> Result<()> {
        let update = query("UPDATE jobs SET failures = failures + 1 WHERE id = $1");
        update.bind(job.id).execute(self.connection()).await?;
        Ok(())
    }

    /// Any node tries it again at that time or, as after a restart, once its holder is gone.
    pub(crate) async fn postpone_job(&mut self, job: &Job, until: Timestamp) -> Result<()> {
        self.set_lease(job, until).await
    }

    /// The nodes that hold jobs, and are no longer there to do them.
    pub(crate) async fn gone_holders(&mut self) -> Result<Vec<NodeId>> {
        let Some(own) = self.node else { return Ok(Vec::new()) };
        let holders = query_scalar("SELECT DISTINCT holder FROM jobs WHERE holder <> $1");
        let holders: Vec<i64> = holders.bind(own.0).fetch_all(self.connection()).await?;
        let mut gone = Vec::new();
        for node in holders.into_iter().map(NodeId) {
            gone.extend(self.is_gone(node).await?.then_some(node));
        }
        Ok(gone)
    }

    pub(crate) async fn end_leases_of(&mut self, node: NodeId) -> Result<()> {
        let update = query("UPDATE jobs SET holder = NULL, leased_until = 0 WHERE holder = $1");
        update.bind(node.0).execute(self.connection()).await?;
        self.touch(Topic::Queue);
        Ok(())
    }

    /// For a server that knows it is the only one: whoever held these is gone.
    pub(crate) async fn end_all_leases(&mut self) -> Result<()> {
        query("UPDATE jobs SET leased_until = 0").execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn delete_job(&mut self, job: &Job) -> Result<()> {
        query("DELETE FROM jobs WHERE id = $1").bind(job.id).execute(self.connection()).await?;
        // Only on PostgreSQL does anyone wait for a job that another holds.
        if self.node.is_some() {
            self.touch(Topic::Job(job.id));
        }
        Ok(())
    }

    pub(crate) async fn has_job(&mut self, id: i64) -> Result<bool> {
        let found = query("SELECT id FROM jobs WHERE id = $1").bind(id);
        Ok(found.fetch_optional(self.connection()).await?.is_some())
    }
}
