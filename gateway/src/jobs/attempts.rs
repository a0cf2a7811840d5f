//! How often a job is tried, after failures and after crashes.
//!
//! A crash says little about any one job, so it is not counted as a failure. But a job can be what
//! brings the server down. Those that keep being cut short therefore run alone, which spares the
//! others, and are in the end given up.

use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};

use crate::model::Timestamp;
use crate::store::{Job, Work};
use crate::{Error, Gateway, Result, notices};

const CRASHES_UNTIL_ALONE: i64 = 2;
const MOST_CRASHES: i64 = 8;

/// Held by the one job of this node that runs under suspicion.
#[derive(Debug, Default)]
pub(crate) struct Suspect(Mutex<()>);

/// The pause after each failure but the last.
fn pauses(work: Work) -> &'static [Duration] {
    match work {
        Work::Notify(_) => notices::PAUSES,
        _ => &[Duration::ZERO; 2],
    }
}

impl Gateway {
    /// A rerun is counted only here, so that waiting for its turn costs a job nothing.
    pub(super) async fn begin_attempt(&self, job: &Job) -> Result<Option<MutexGuard<'_, ()>>> {
        if !job.is_rerun() {
            return Ok(None);
        }
        let crashes = self.0.store.read().await?.job_history(job).await?.unfinished;
        if crashes >= MOST_CRASHES {
            return Err(Error::internal("the server stopped during each attempt"));
        }
        let alone =
            if crashes >= CRASHES_UNTIL_ALONE { Some(self.0.suspect.0.lock().await) } else { None };
        let mut tx = self.0.store.write().await?;
        tx.count_rerun(job).await?;
        tx.commit().await.map(|()| alone)
    }

    /// Gives a job that has failed back to the queue, and returns false if it has no attempt left.
    pub(super) async fn try_later(&self, job: &Job) -> Result<bool> {
        let mut tx = self.0.store.write().await?;
        let history = tx.job_history(job).await?;
        let mut pauses = (0..).zip(pauses(job.work));
        let pause = pauses.find(|(earlier_failures, _)| *earlier_failures == history.failures);
        let Some((_, &pause)) = pause.filter(|_| history.unfinished < MOST_CRASHES) else {
            return Ok(false);
        };
        tx.count_failure(job).await?;
        tx.postpone_job(job, Timestamp::now().plus(pause)).await?;
        tx.commit().await.map(|()| true)
    }
}
