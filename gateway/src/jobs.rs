//! Runs stored jobs, so that slow work survives a dropped connection or a crash.
//!
//! A job's body can safely run twice. It reports an outcome that a person must see by storing it,
//! and returns an error only for a fault that another attempt might get past.

mod attempts;
mod claims;

use std::time::Duration;

use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

pub(crate) use attempts::Suspect;

use crate::model::Timestamp;
use crate::store::{Job, Topic, Work};
use crate::{ErrorKind, Gateway, Result};

const LEASE: Duration = Duration::from_mins(1);
const HEARTBEAT: Duration = Duration::from_secs(20);

/// How a node came by a job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// It has just queued it.
    Own,
    /// Whoever queued it may have died, or may still be at what comes before it.
    Claimed,
}

pub(crate) fn fresh_lease() -> Timestamp {
    Timestamp::now().plus(LEASE)
}

/// Trouble with the forge has been stored where a person sees it.
fn unless_ours(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.is_ours() { Err(error) } else { Ok(()) })
}

impl Gateway {
    pub(crate) async fn start_jobs(&self) -> Result<()> {
        if self.0.store.node().is_none() {
            let mut tx = self.0.store.write().await?;
            tx.end_all_leases().await?;
            tx.commit().await?;
        }
        self.in_background(self.clone().keep_claiming());
        Ok(())
    }

    /// Starts a job that the caller has queued. The receiver hears when this attempt is over or,
    /// if the job was left to other nodes, when the job is.
    pub(crate) fn start(&self, job: Job) -> oneshot::Receiver<()> {
        self.start_from(Origin::Own, job)
    }

    fn start_from(&self, origin: Origin, job: Job) -> oneshot::Receiver<()> {
        let (over, receiver) = oneshot::channel();
        let gateway = self.clone();
        if job.is_left_to_others() {
            self.in_background(gateway.await_others(job, over));
            return receiver;
        }
        let run = async move {
            let whole = async {
                let outcome = gateway.attempt(origin, job).await;
                over.send(()).ok();
                gateway.with_room(|| gateway.conclude(job, outcome.clone())).await
            };
            if let Err(error) = gateway.0.store.unless_cut_off(whole).await {
                tracing::error!(%error, "cannot record a job's end, so it will run again");
            }
        };
        self.0.background.spawn(run.instrument(tracing::info_span!("job", work = ?job.work)));
        receiver
    }

    /// Starts jobs that the caller has queued and committed, and does not wait for them.
    pub(crate) fn start_all(&self, jobs: Vec<Job>) {
        for job in jobs.into_iter().filter(|job| !job.is_left_to_others()) {
            self.start(job);
        }
    }

    /// Tells `over` when whoever took a job has done with it, unless nobody listens any more.
    async fn await_others(self, job: Job, mut over: oneshot::Sender<()>) {
        let mut listener = self.0.store.listen(Topic::Job(job.id));
        let is_there = || async { self.0.store.read().await?.has_job(job.id).await };
        while is_there().await.unwrap_or(true) {
            tokio::select! {
                () = listener.touched() => {}
                () = over.closed() => return,
                () = self.0.dismissing.cancelled() => return,
            }
        }
        over.send(()).ok();
    }

    async fn attempt(&self, origin: Origin, job: Job) -> Result<()> {
        // Its own task, so that a panic is one more failed attempt.
        let gateway = self.clone();
        let work = async move {
            let _alone = gateway.with_room(|| gateway.begin_attempt(&job)).await?;
            gateway.with_room(|| gateway.perform(origin, job)).await
        };
        let mut work = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        loop {
            if let Ok(outcome) = tokio::time::timeout(HEARTBEAT, &mut work).await {
                return outcome?;
            }
            if let Err(error) = self.set_lease(&job, fresh_lease()).await {
                tracing::warn!(%error, "cannot extend a job's lease");
            }
        }
    }

    async fn perform(&self, origin: Origin, job: Job) -> Result<()> {
        match job.work {
            Work::Review(revision) => {
                if origin == Origin::Claimed {
                    self.finish_push(revision).await?;
                }
                self.review_in_turn(revision).await
            }
            Work::Check(check) => self.run_check(check).await,
            Work::Promote(promotion) => self.carry_out_promotion(promotion).await,
            Work::Notify(notice) => self.send_notice(notice, job.attempts).await,
            Work::Sync(repo) => unless_ours(self.sync(repo).await),
            Work::Follow(change) => unless_ours(self.follow_change(change).await),
        }
    }

    async fn conclude(&self, job: Job, outcome: Result<()>) -> Result<()> {
        // Not found: the job's subject went with its repo.
        let fault = outcome.err().filter(|error| error.kind() != ErrorKind::NotFound);
        if let Some(error) = fault {
            let is_postponed = self.try_later(&job).await;
            tracing::error!(error = error.to_string(), attempt = job.attempts, "a job failed");
            if is_postponed? {
                return Ok(());
            }
            let given_up = match job.work {
                Work::Review(revision) => self.give_up_review(revision, &error).await,
                Work::Check(check) => self.give_up_check(check, &error).await,
                Work::Promote(promotion) => self.end_promotion(promotion, Err(error)).await,
                Work::Notify(notice) => self.give_up_notice(notice, &error).await,
                // Polling will get there.
                Work::Sync(_) | Work::Follow(_) => Ok(()),
            };
            given_up.or_else(|error| {
                if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
            })?;
        }
        let mut tx = self.0.store.write().await?;
        tx.delete_job(&job).await?;
        tx.commit().await
    }

    async fn set_lease(&self, job: &Job, until: Timestamp) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.set_lease(job, until).await?;
        tx.commit().await
    }
}
