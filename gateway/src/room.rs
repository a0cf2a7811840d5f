//! Waiting out a full disk. A request is turned away, but work that was accepted waits for room.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::time::sleep;

use crate::{Error, ErrorKind, Gateway, Result};

/// With less than this, hardly a transaction fits.
const LEAST_ROOM: u64 = 1 << 20;
const LOOK_EVERY: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// How much of this node's work waits for room.
#[derive(Debug, Default)]
pub(crate) struct Waiting(AtomicUsize);

struct Counted<'a>(&'a Waiting);

impl Gateway {
    /// Repeats `work` until it ends in any other way than for lack of room.
    pub(crate) async fn with_room<T, Work>(&self, work: impl Fn() -> Work) -> Result<T>
    where
        Work: Future<Output = Result<T>>,
    {
        let mut pause = LOOK_EVERY;
        loop {
            match work().await.map_err(|error| self.blaming_disk(error)) {
                Err(error) if error.kind() == ErrorKind::DiskFull => {
                    tracing::error!(%error, "waiting for room");
                }
                outcome => return outcome,
            }
            let _counted = self.0.waiting_for_room.count_one();
            // Neither a quota nor the database's own disk shows in the data folder's free space.
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            while self.is_disk_full() {
                sleep(LOOK_EVERY).await;
            }
        }
    }

    /// Fails while work waits for room, so that nobody waits for that work unawares.
    pub(crate) fn ensure_room(&self) -> Result<()> {
        if self.0.waiting_for_room.0.load(Ordering::Relaxed) > 0 {
            return Err(Error::disk_full());
        }
        Ok(())
    }

    /// Git and SQLite do not always say why a write failed.
    pub(crate) fn blaming_disk(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::Internal && self.is_disk_full() {
            tracing::debug!(%error, "taking a fault for a full disk");
            return Error::disk_full();
        }
        error
    }

    pub(crate) fn is_disk_full(&self) -> bool {
        // A filesystem that keeps no count gives totals of zero.
        rustix::fs::statvfs(self.0.data.path()).is_ok_and(|disk| {
            let room = disk.f_bavail.saturating_mul(disk.f_frsize);
            (disk.f_blocks > 0 && room < LEAST_ROOM) || (disk.f_files > 0 && disk.f_favail == 0)
        })
    }
}

impl Waiting {
    fn count_one(&self) -> Counted<'_> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Counted(self)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}
