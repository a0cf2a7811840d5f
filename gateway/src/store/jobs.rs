//! The queue of slow work.

use sqlx::{query, query_as, query_scalar};

use super::Tx;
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

/// Work that its holder has the lease on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub(crate) id: i64,
    pub(crate) work: Work,
    /// Counts this one, and those that a crash cut short.
    pub(crate) attempts: i64,
}

impl Work {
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

impl Tx {
    /// Queues work with the caller as its first holder, so that it starts without a second write.
    pub(crate) async fn queue_job(&mut self, work: Work, leased_until: Timestamp) -> Result<Job> {
        let (kind, subject) = work.columns();
        let insert = query_scalar(
            "INSERT INTO jobs (kind, subject, attempts, leased_until) VALUES ($1, $2, 1, $3)
             RETURNING id",
        );
        let insert = insert.bind(kind).bind(subject).bind(leased_until);
        Ok(Job { id: insert.fetch_one(self.connection()).await?, work, attempts: 1 })
    }

    /// Leaves a job that was just queued to the queue's next round, with no attempt counted.
    pub(crate) async fn release_job(&mut self, job: &Job) -> Result<()> {
        let update = query("UPDATE jobs SET attempts = 0, leased_until = 0 WHERE id = $1");
        update.bind(job.id).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn has_released_job(&mut self, work: Work) -> Result<bool> {
        let (kind, subject) = work.columns();
        let found = query("SELECT id FROM jobs WHERE kind = $1 AND subject = $2 AND attempts = 0");
        Ok(found.bind(kind).bind(subject).fetch_optional(self.connection()).await?.is_some())
    }

    /// Takes every job that nobody holds.
    pub(crate) async fn claim_jobs(&mut self, leased_until: Timestamp) -> Result<Vec<Job>> {
        let rows: Vec<(i64, String, i64, i64)> = query_as(
            "UPDATE jobs SET attempts = attempts + 1, leased_until = $1 WHERE leased_until <= $2
             RETURNING id, kind, subject, attempts",
        )
        .bind(leased_until)
        .bind(Timestamp::now())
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

    /// Extends a lease, or shortens it to the time of the next attempt.
    pub(crate) async fn set_lease(&mut self, job: &Job, until: Timestamp) -> Result<()> {
        let update = query("UPDATE jobs SET leased_until = $3 WHERE id = $1 AND attempts = $2");
        update.bind(job.id).bind(job.attempts).bind(until).execute(self.connection()).await?;
        Ok(())
    }

    /// For a server that knows it is the only one: whoever held these is gone.
    pub(crate) async fn end_all_leases(&mut self) -> Result<()> {
        query("UPDATE jobs SET leased_until = 0").execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn delete_job(&mut self, job: &Job) -> Result<()> {
        query("DELETE FROM jobs WHERE id = $1").bind(job.id).execute(self.connection()).await?;
        Ok(())
    }
}
