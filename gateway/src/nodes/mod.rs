//! The processes that share one installation, and the work that only one of them should do.
//!
//! On SQLite there is one server. On PostgreSQL there are any number of nodes, and none is special.

mod folder;
mod report;

use std::time::Duration;

pub use folder::NodeRecord;
pub use report::{DatabaseReport, examine_database};

use crate::data_dir::{ServerLock, write_private};
use crate::store::{Database, Duty, Lock, LockGuard, Store};
use crate::{DataDir, Error, Gateway, Result, format, installation};

/// How often a node looks whether a duty has fallen free.
const TAKEOVER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    /// Answers requests, and does every kind of work.
    Server,
    /// Leaves reviews and checks to other nodes.
    ServerWithoutReviews,
    /// Does reviews and checks, and nothing else.
    Worker,
}

/// What a process holds once it has joined its installation.
pub(crate) struct Joined {
    /// With this node's own place for work in progress.
    pub(crate) data: DataDir,
    pub(crate) store: Store,
    pub(crate) folder_locks: Vec<ServerLock>,
    /// Keeps other nodes from starting.
    pub(crate) starting: LockGuard,
}

impl NodeKind {
    pub fn serves(self) -> bool {
        self != Self::Worker
    }

    pub fn reviews(self) -> bool {
        self != Self::ServerWithoutReviews
    }

    fn ensure_suits(self, database: &Database) -> Result<()> {
        let who = match (self, database) {
            (Self::Server, _) | (_, Database::Postgres(_)) => return Ok(()),
            (Self::Worker, _) => "a worker",
            (Self::ServerWithoutReviews, _) => "a server that leaves reviews to others",
        };
        Err(Error::refused(format!("{who} needs PostgreSQL, and no database's URL is set"))
            .with_hint(
                "On SQLite, `holdbay serve` does all the work. Set `url` under [database], or \
                 HOLDBAY_DATABASE_URL, as docs/cluster.md describes.",
            ))
    }
}

pub(crate) async fn join(data: DataDir, database: &Database, kind: NodeKind) -> Result<Joined> {
    kind.ensure_suits(database)?;
    format::ensure_usable(&data).await?;
    let mut folder_locks = vec![match database {
        Database::Sqlite(_) => data.claim()?,
        Database::Postgres(_) => data.share()?,
    }];
    let (mut store, starting) = installation::open_or_create(&data, database).await?;
    if !kind.reviews() {
        store.leave_reviews_to_others();
    }
    let Some(node) = store.node() else {
        return Ok(Joined { data, store, folder_locks, starting });
    };
    let data = data.of_node(node);
    folder_locks.push(data.claim_own_folder()?);
    tracing::info!(%node, %database, "joined the installation");
    Ok(Joined { data, store, folder_locks, starting })
}

impl Gateway {
    /// Says where this process listens on its own machine, for its checks and for client commands.
    pub fn announce(&self, url: &str) -> Result<()> {
        self.0.own_url.set(url.to_owned()).map_err(Error::internal)?;
        if self.0.store.node().is_none() {
            return Ok(self.0.data.announce_server(url)?);
        }
        let record = NodeRecord::new(self.0.kind, url, &self.0.config)?;
        Ok(write_private(&self.0.data.node_file(), &serde_json::to_string(&record)?)?)
    }

    /// Runs endless work on one node at a time. When that node goes, another takes it over.
    pub(crate) fn on_one_node<Work: Future<Output = ()> + Send>(
        &self,
        duty: Duty,
        work: impl Fn(Self) -> Work + Send + Sync + 'static,
    ) {
        let gateway = self.clone();
        self.in_background(async move {
            let store = &gateway.0.store;
            loop {
                let turn = async {
                    if let Some(_duty) = store.try_lock(Lock::Duty(duty)).await {
                        tracing::debug!(?duty, "taking on a duty");
                        work(gateway.clone()).await;
                    }
                    Ok(())
                };
                // The store has logged why.
                store.unless_cut_off(turn).await.ok();
                tokio::time::sleep(TAKEOVER).await;
            }
        });
    }
}
