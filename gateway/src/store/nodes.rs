//! Which of the processes that share a PostgreSQL database are there, and whose turn it is to write.
//!
//! A node is there for as long as its session holds the advisory lock that has its id as the key.

use std::fmt;
use std::str::FromStr;

use sqlx::query_scalar;

use super::{Link, Store, Tx};
use crate::{Error, Result};

/// Negative, which the key of no other lock is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(pub(super) i64);

impl NodeId {
    pub(super) fn random() -> Self {
        Self(rand::random::<i64>() | i64::MIN)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

impl FromStr for NodeId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(|id| Self(id.cast_signed()))
    }
}

impl Store {
    /// `None` on SQLite, where a server is alone.
    pub(crate) fn node(&self) -> Option<NodeId> {
        match &self.link {
            Link::Sqlite(_) => None,
            Link::Postgres(session) => Some(session.node),
        }
    }

    /// Drops `work` the moment that this node's locks are lost, as a crash would.
    pub(crate) fn unless_cut_off<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        let work = Box::pin(work);
        async move {
            let Link::Postgres(session) = &self.link else { return work.await };
            let lost = session.term().await?.lost;
            tokio::select! {
                biased;
                () = lost.cancelled() => Err(Error::cut_off()),
                outcome = work => outcome,
            }
        }
    }
}

impl Tx {
    /// Waits for the other nodes' writers. A node that has lost its locks may not know it yet.
    pub(super) async fn take_turn(&mut self, node: NodeId) -> Result<()> {
        let turn = query_scalar(
            "SELECT pg_try_advisory_xact_lock_shared($1) FROM pg_advisory_xact_lock(7700)",
        );
        let is_gone: bool = turn.bind(node.0).fetch_one(self.connection()).await?;
        if is_gone { Err(Error::cut_off()) } else { Ok(()) }
    }

    /// A node that is gone cannot come back before this transaction ends.
    pub(crate) async fn is_gone(&mut self, node: NodeId) -> Result<bool> {
        let look = query_scalar("SELECT pg_try_advisory_xact_lock_shared($1)").bind(node.0);
        Ok(look.fetch_one(self.connection()).await?)
    }
}
