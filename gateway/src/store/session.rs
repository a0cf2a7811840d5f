//! A node's one lasting connection to PostgreSQL, which holds its locks and hears its signals.
//!
//! PostgreSQL frees a connection's locks when it ends. So all that a node does under one
//! connection is a *term*, and when a term is lost, the next begins only once every holder of one
//! of its locks has let go. Until then nothing can be read or written.

use std::time::Duration;

use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Connection, Executor, PgConnection, query, query_as, query_scalar};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::pools::{KEEPALIVES, Pools};
use super::signals::{CHANNEL, Signals};
use super::{NodeId, PostgresUrl};
use crate::{Error, Result};

const OLDEST_VERSION: i32 = 14;
/// These two together stay well under the 30 s of silence after which PostgreSQL ends a session,
/// so a node that is cut off knows so before another can take its locks.
const PING_EVERY: Duration = Duration::from_secs(5);
const ANSWER_WAIT: Duration = Duration::from_secs(15);
/// For a process that froze, on a machine that still answers keepalives.
const SILENCE_LIMIT: &str = "SET idle_session_timeout = '30s'";
const REJOIN_PAUSE: Duration = Duration::from_millis(500);
/// How long a caller waits for the next term. A restart of PostgreSQL is commonly over by then.
const TERM_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Session {
    pub(super) node: NodeId,
    term: watch::Receiver<Option<Term>>,
    keeper: AbortOnDropHandle<()>,
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    /// Its own, since a query to a machine that has vanished may keep its connection for good.
    pub(super) pools: Pools,
    pub(super) lost: CancellationToken,
    requests: mpsc::UnboundedSender<Request>,
    holders: TaskTracker,
}

/// An advisory lock, which is given back when this is dropped.
pub(super) struct Held {
    key: i64,
    requests: mpsc::UnboundedSender<Request>,
    _holder: TaskTrackerToken,
}

enum Request {
    Lock(i64, oneshot::Sender<Option<Held>>),
    Unlock(i64),
}

/// The task that owns the connection.
struct Keeper {
    url: PostgresUrl,
    node: NodeId,
    signals: Signals,
    published: watch::Sender<Option<Term>>,
}

/// The keeper's side of a term.
struct Line {
    connection: PgListener,
    requests: mpsc::UnboundedReceiver<Request>,
    term: Term,
}

impl Session {
    pub(super) async fn begin(url: &PostgresUrl, signals: Signals) -> Result<Self> {
        let (published, term) = watch::channel(None);
        let keeper = Keeper { url: url.clone(), node: NodeId::random(), signals, published };
        let line = in_time(keeper.connect()).await.map_err(|error| {
            Error::invalid(format!("cannot use {url}: {error}"))
                .with_hint("Start PostgreSQL or mend the URL. docs/cluster.md has the set-up.")
        })?;
        let node = keeper.node;
        Ok(Self { node, term, keeper: AbortOnDropHandle::new(tokio::spawn(keeper.keep(line))) })
    }

    pub(super) async fn term(&self) -> Result<Term> {
        let mut term = self.term.clone();
        let present = async { term.wait_for(Option::is_some).await.ok()?.clone() };
        timeout(TERM_WAIT, present).await.ok().flatten().ok_or_else(Error::cut_off)
    }

    pub(super) async fn end(&self) {
        let term = self.term.borrow().clone();
        if let Some(term) = term {
            term.pools.close().await;
        }
        self.keeper.abort();
    }
}

impl Term {
    /// `None` if another node has it, or this term is lost.
    pub(super) async fn try_lock(&self, key: i64) -> Option<Held> {
        let (reply, answer) = oneshot::channel();
        self.requests.send(Request::Lock(key, reply)).ok()?;
        answer.await.ok()?
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // With nobody to hear it, the lock has gone with its connection.
        self.requests.send(Request::Unlock(self.key)).ok();
    }
}

impl Keeper {
    async fn keep(self, mut line: Line) {
        loop {
            let Term { pools, lost, holders, .. } = line.term.clone();
            self.published.send_replace(Some(line.term.clone()));
            // Nobody told us what was committed while we were away.
            self.signals.raise_all();
            let error = self.attend(line).await;
            self.published.send_replace(None);
            lost.cancel();
            tracing::error!(%error, "lost the database; work is dropped until it is back");
            tokio::spawn(pools.close());
            holders.close();
            holders.wait().await;
            line = self.rejoin().await;
            tracing::info!("the database is back");
        }
    }

    /// Returns why the connection can no longer be trusted.
    async fn attend(&self, mut line: Line) -> Error {
        // Not a pause after the last event: PostgreSQL does not count what it sends as activity.
        let mut pings = tokio::time::interval(PING_EVERY);
        loop {
            let outcome = tokio::select! {
                heard = line.connection.try_recv() => match heard {
                    Ok(Some(signal)) => {
                        self.signals.hear(self.node, signal.payload());
                        Ok(())
                    }
                    Ok(None) => Err(Error::internal("the connection was closed")),
                    Err(error) => Err(error.into()),
                },
                Some(request) = line.requests.recv() => in_time(line.answer(request)).await,
                _ = pings.tick() => in_time(line.run("SELECT 1")).await,
            };
            if let Err(error) = outcome {
                return error;
            }
        }
    }

    async fn rejoin(&self) -> Line {
        let mut last_trouble = String::new();
        loop {
            let attempt = async {
                let mut line = self.connect().await?;
                // They were dropped with the last term, and would now look to be in good hands.
                let give_back = "UPDATE jobs SET holder = NULL, leased_until = 0 WHERE holder = $1";
                query(give_back).bind(self.node.0).execute(&mut line.connection).await?;
                Ok(line)
            };
            match in_time(attempt).await {
                Ok(line) => return line,
                Err(error) if error.to_string() == last_trouble => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot reach the database yet");
                    last_trouble = error.to_string();
                }
            }
            sleep(REJOIN_PAUSE).await;
        }
    }

    async fn connect(&self) -> Result<Line> {
        vet_server(&self.url).await?;
        let own_pool = PgPoolOptions::new()
            .max_connections(1)
            // Or a connection that was given up would live on in the pool, with its locks.
            .after_release(|_, _| Box::pin(async { Ok(false) }))
            .connect_lazy(self.url.expose())?;
        let mut connection = PgListener::connect_with(&own_pool).await?;
        connection.eager_reconnect(false);
        connection.listen(CHANNEL).await?;
        let (sender, requests) = mpsc::unbounded_channel();
        let term = Term {
            pools: Pools::of_postgres(&self.url)?,
            lost: CancellationToken::new(),
            requests: sender,
            holders: TaskTracker::new(),
        };
        let mut line = Line { connection, requests, term };
        line.run(KEEPALIVES).await?;
        line.run(SILENCE_LIMIT).await?;
        // Waits out the last term's connection, and anyone who is looking whether we are there.
        query("SELECT pg_advisory_lock($1)")
            .bind(self.node.0)
            .execute(&mut line.connection)
            .await?;
        Ok(line)
    }
}

impl Line {
    async fn answer(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Lock(key, reply) => {
                let lock = query_scalar("SELECT pg_try_advisory_lock($1)").bind(key);
                let is_ours: bool = lock.fetch_one(&mut self.connection).await?;
                let held = is_ours.then(|| Held {
                    key,
                    requests: self.term.requests.clone(),
                    _holder: self.term.holders.token(),
                });
                // If the asker has left, the lock is dropped here, and so given back.
                reply.send(held).ok();
            }
            Request::Unlock(key) => {
                let unlock = query_scalar("SELECT pg_advisory_unlock($1)").bind(key);
                let was_ours: bool = unlock.fetch_one(&mut self.connection).await?;
                if !was_ours {
                    return Err(Error::internal("a lock was not kept; is a pooler in between?"));
                }
            }
        }
        Ok(())
    }

    async fn run(&mut self, statements: &'static str) -> Result<()> {
        self.connection.execute(statements).await?;
        Ok(())
    }
}

/// Over a connection of its own, since a pool keeps trying and then does not say what went wrong.
async fn vet_server(url: &PostgresUrl) -> Result<()> {
    let mut connection = PgConnection::connect(url.expose()).await.map_err(Error::internal)?;
    let facts = query_as(
        "SELECT current_setting('server_version_num')::int / 10000,
                current_setting('server_encoding'), pg_is_in_recovery()",
    );
    let (version, encoding, is_standby): (i32, String, bool) =
        facts.fetch_one(&mut connection).await?;
    connection.close().await?;
    let problem = if version < OLDEST_VERSION {
        format!("it is PostgreSQL {version}, and Holdbay needs {OLDEST_VERSION} or later")
    } else if encoding != "UTF8" {
        format!("its encoding is {encoding}, and Holdbay needs UTF8")
    } else if is_standby {
        "it is a standby, and Holdbay needs the primary".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::internal(problem))
}

async fn in_time<T>(exchange: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = || Error::internal(format_args!("no answer in {} s", ANSWER_WAIT.as_secs()));
    timeout(ANSWER_WAIT, exchange).await.map_err(|_| silent())?
}
