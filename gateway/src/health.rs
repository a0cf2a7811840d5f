//! Whether this node is fit to be sent requests.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::fs::{Access, access};
use strum::Display;
use tokio::sync::Mutex;

use crate::{Error, Gateway, Result, blocking};

const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(crate) struct Health {
    is_leaving: AtomicBool,
    /// Held through a look at the folder, so that a mount which hangs takes only one thread.
    folder_look: Arc<Mutex<()>>,
}

/// Anyone may be told this much. The log has the cause.
#[derive(Clone, Copy, Debug, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum NotReady {
    Stopping,
    DataFolder,
    Database,
}

impl Gateway {
    pub async fn readiness(&self) -> Result<(), NotReady> {
        if self.0.health.is_leaving.load(Ordering::Relaxed) {
            return Err(NotReady::Stopping);
        }
        probe(NotReady::DataFolder, self.look_at_folder()).await?;
        probe(NotReady::Database, async { self.0.store.read().await?.probe().await }).await
    }

    /// From now on it is not ready, though all else goes on.
    pub fn announce_stop(&self) {
        self.0.health.is_leaving.store(true, Ordering::Relaxed);
    }

    /// A full disk passes: all nodes share it, and they can still be read and say what is wrong.
    async fn look_at_folder(&self) -> Result<()> {
        let turn = self.0.health.folder_look.clone().lock_owned().await;
        let repos = self.0.data.repo("");
        blocking(move || {
            let _turn = turn;
            Ok(access(&repos, Access::WRITE_OK).map_err(io::Error::from)?)
        })
        .await
    }
}

async fn probe(part: NotReady, look: impl Future<Output = Result<()>>) -> Result<(), NotReady> {
    let outcome = tokio::time::timeout(TIME_LIMIT, look).await;
    outcome.unwrap_or_else(|_| Err(Error::internal("it does not answer"))).map_err(|error| {
        tracing::warn!(%part, %error, "not ready");
        part
    })
}
