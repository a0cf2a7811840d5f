//! All of the gateway's SQL, written to suit both SQLite and PostgreSQL.

mod access;
mod agents;
mod base_results;
mod census;
mod changes;
mod checks;
mod columns;
mod conditions;
mod copy;
mod database;
mod decisions;
mod deliveries;
mod events;
mod exposure;
mod format;
mod inbox;
mod installation;
mod integrity;
mod jobs;
mod locks;
mod model_reviews;
mod nodes;
mod notices;
mod outlooks;
mod people;
mod pools;
mod promotions;
mod pull_requests;
mod repos;
mod retention;
mod reviews;
mod schema;
mod session;
mod signals;
mod surveys;
mod tasks;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod ticks;

use sqlx::{Any, AnyPool, Transaction};

pub(crate) use access::{Grant, Holder};
pub(crate) use census::Census;
pub(crate) use changes::ChangeFilter;
pub(crate) use columns::{Flag, Json, Named};
pub(crate) use database::{Database, PostgresUrl};
pub(crate) use format::{FORMAT, peek_at_format};
pub(crate) use integrity::{StoredRepo, StoredRevision};
pub(crate) use jobs::{Job, Lane, Work};
pub(crate) use locks::{Duty, Lock, LockGuard};
pub(crate) use nodes::NodeId;
pub(crate) use repos::NewRepo;
pub(crate) use retention::Cutoffs;
pub(crate) use reviews::Review;
pub(crate) use signals::Topic;
pub(crate) use surveys::{LastSurvey, Survey, TrialMerge};
pub(crate) use tasks::TaskRow;

use crate::Result;
use pools::{Dialect, Pools};
use session::Session;
use signals::Signals;
use text::WithoutNul;

#[derive(Debug)]
pub(crate) struct Store {
    dialect: Dialect,
    link: Link,
    locks: locks::Locks,
    signals: Signals,
    keeps_reviews: bool,
}

#[derive(Debug)]
enum Link {
    Sqlite(Pools),
    Postgres(Session),
}

/// A transaction. The queries are its methods, and dropping it undoes them.
pub(crate) struct Tx {
    transaction: Transaction<'static, Any>,
    signals: Signals,
    touched: Vec<Topic>,
    node: Option<NodeId>,
    keeps_reviews: bool,
}

impl Store {
    /// Makes no tables, and does not look whose database it is. [`crate::installation`] does both.
    pub(crate) async fn connect(database: &Database) -> Result<Self> {
        let signals = Signals::default();
        let (dialect, link) = match database {
            Database::Sqlite(file) => (Dialect::Sqlite, Link::Sqlite(Pools::of_sqlite(file)?)),
            Database::Postgres(url) => {
                (Dialect::Postgres, Link::Postgres(Session::begin(url, signals.clone()).await?))
            }
        };
        Ok(Self { dialect, link, locks: locks::Locks::default(), signals, keeps_reviews: true })
    }

    /// A consistent view for reading.
    pub(crate) async fn read(&self) -> Result<Tx> {
        self.begin(&self.pools().await?.readers, self.dialect.begin_reading()).await
    }

    /// Writers take turns, so what one has read is still true when it commits.
    pub(crate) async fn write(&self) -> Result<Tx> {
        let mut tx = self.begin(&self.pools().await?.writer, self.dialect.begin_writing()).await?;
        if let Some(node) = self.node() {
            tx.take_turn(node).await?;
        }
        Ok(tx)
    }

    async fn begin(&self, pool: &AnyPool, statement: &'static str) -> Result<Tx> {
        Ok(Tx {
            transaction: pool.begin_with(statement).await?,
            signals: self.signals.clone(),
            touched: Vec::new(),
            node: self.node(),
            keeps_reviews: self.keeps_reviews,
        })
    }

    async fn pools(&self) -> Result<Pools> {
        match &self.link {
            Link::Sqlite(pools) => Ok(pools.clone()),
            Link::Postgres(session) => Ok(session.term().await?.pools),
        }
    }

    pub(crate) async fn close(&self) {
        match &self.link {
            Link::Sqlite(pools) => pools.clone().close().await,
            Link::Postgres(session) => session.end().await,
        }
    }
}

impl Tx {
    /// Returns once the transaction is on disk.
    pub(crate) async fn commit(mut self) -> Result<()> {
        let touched = std::mem::take(&mut self.touched);
        if let Some(node) = self.node {
            self.tell_other_nodes(node, &touched).await?;
        }
        let Self { transaction, signals, .. } = self;
        if touched.is_empty() {
            return Ok(transaction.commit().await?);
        }
        // A commit goes through even if its caller is dropped, and so must its signal.
        let commit = tokio::spawn(async move {
            let outcome = transaction.commit().await;
            signals.raise(&touched);
            outcome
        });
        Ok(commit.await??)
    }

    fn connection(&mut self) -> WithoutNul<'_> {
        WithoutNul(&mut self.transaction)
    }
}
