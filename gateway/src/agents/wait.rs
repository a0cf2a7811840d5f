//! Waiting until it is the agent's turn, or until no turn will come.
//!
//! The outcome depends on how things stand and not on what has just happened, so an agent that
//! was not listening at the time misses nothing. Between looks, a waiter holds only a listener.

use std::ops::ControlFlow;
use std::time::Duration;

use strum::Display;
use tokio::time::{Instant, sleep, sleep_until};

use super::AgentStatus;
use crate::model::{ChangeId, ChangeSummary, Task, TaskId, TaskStatus, Timestamp};
use crate::store::{ChangeFilter, Tx};
use crate::{Agent, Error, Gateway, Result, State, policy};

/// Under the minute that MCP clients commonly give a tool.
pub const DEFAULT_WAIT: Duration = Duration::from_secs(50);
pub const LONGEST_WAIT: Duration = Duration::from_hours(1);

/// The holder of a task's token, live or not. With one that has ended, it learns only why.
#[derive(Clone, Copy, Debug)]
pub struct Waiter(pub(crate) TaskId);

#[derive(Clone, Debug)]
pub struct Wake {
    pub reason: WakeReason,
    /// The change that the reason is about.
    pub change: Option<ChangeId>,
    /// Unless the wait timed out, or the token no longer works.
    pub status: Option<AgentStatus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum WakeReason {
    NothingPushed,
    /// A person has answered a task that was stuck.
    Answered,
    ChangesRequested,
    Blocked,
    Comment,
    Promoted,
    Merged,
    Closed,
    Revoked,
    Expired,
    /// Also when the server stops.
    Timeout,
}

/// What an agent should do once its wait is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Next {
    Work,
    Wait,
    Stop,
}

impl WakeReason {
    pub fn next(self) -> Next {
        match self {
            Self::NothingPushed
            | Self::Answered
            | Self::ChangesRequested
            | Self::Blocked
            | Self::Comment => Next::Work,
            Self::Promoted | Self::Merged | Self::Closed | Self::Revoked | Self::Expired => {
                Next::Stop
            }
            Self::Timeout => Next::Wait,
        }
    }
}

type News = (WakeReason, Option<ChangeId>);

impl Gateway {
    pub async fn wait(&self, Waiter(id): Waiter, timeout: Duration) -> Result<Wake> {
        if timeout > LONGEST_WAIT {
            return Err(Error::invalid("one wait lasts at most an hour")
                .with_hint("Give a shorter timeout, and wait again when it has passed."));
        }
        let _wait = self.begin_wait(id)?;
        let deadline = Instant::now() + timeout;
        let mut listener = self.0.store.listen(id);
        let _counted = self.0.metrics.waiter();
        loop {
            // Boxed, so that its large state is given back while the agent waits.
            let expires_at = match Box::pin(self.look(id)).await? {
                ControlFlow::Break(wake) => return Ok(wake),
                ControlFlow::Continue(expires_at) => expires_at,
            };
            tracing::debug!(task = %id, "an agent waits");
            tokio::select! {
                () = listener.touched() => {}
                () = sleep(expires_at.since(Timestamp::now())) => {}
                () = sleep_until(deadline) => break,
                () = self.0.dismissing.cancelled() => break,
            }
        }
        Ok(Wake { reason: WakeReason::Timeout, change: None, status: None })
    }

    /// The end of the wait, or else when the token expires, of which no transaction will tell.
    async fn look(&self, id: TaskId) -> Result<ControlFlow<Wake, Timestamp>> {
        let mut tx = self.0.store.read().await?;
        let task = tx.task(id).await?;
        let Some((reason, change)) = news(&mut tx, &task).await? else {
            return Ok(ControlFlow::Continue(task.expires_at));
        };
        drop(tx);
        let answer = task.fresh_answer().filter(|_| reason == WakeReason::Answered).cloned();
        let status = match Agent::of(task) {
            Ok(agent) => Some(self.agent_status(&agent).await?),
            Err(_) => None,
        };
        // With work already pushed, an answer may call for no push, and then nothing would end it.
        let has_pushed = status.as_ref().is_some_and(|it| !it.changes.is_empty());
        if let Some(answer) = answer.filter(|_| has_pushed) {
            self.note_heard(id, &answer).await?;
        }
        Ok(ControlFlow::Break(Wake { reason, change, status }))
    }

    /// Ends every wait, now and from now on, so that none holds up a server that is stopping.
    pub fn dismiss_waiters(&self) {
        self.0.dismissing.cancel();
    }
}

/// `None` while it is someone else's turn.
async fn news(tx: &mut Tx, task: &Task) -> Result<Option<News>> {
    let changes = tx.changes(ChangeFilter::Of(task.id)).await?;
    let reason = match task.status() {
        TaskStatus::Revoked => WakeReason::Revoked,
        TaskStatus::Ended => return Ok(ending(&changes)),
        TaskStatus::Expired => WakeReason::Expired,
        TaskStatus::Active if task.fresh_answer().is_some() => WakeReason::Answered,
        TaskStatus::Active => {
            for change in &changes {
                if let Some(reason) = work_on(tx, task, change).await? {
                    return Ok(Some((reason, Some(change.id))));
                }
            }
            match task.stuck {
                Some(_) => return Ok(None),
                None if changes.is_empty() => WakeReason::NothingPushed,
                None => return Ok(ending(&changes)),
            }
        }
    };
    Ok(Some((reason, None)))
}

async fn work_on(tx: &mut Tx, task: &Task, change: &ChangeSummary) -> Result<Option<WakeReason>> {
    if change.state == State::NeedsWork {
        let is_asked = policy::is_asked(&change.blockers);
        return Ok(Some(if is_asked { WakeReason::ChangesRequested } else { WakeReason::Blocked }));
    }
    // An agent that is stuck has spoken last, since any comment after that would have ended it.
    if change.stuck.is_some() || outcome(change.state).is_some() {
        return Ok(None);
    }
    let has_comment = match &task.stuck {
        Some(stuck) => {
            tx.threads(change.id, None).await?.iter().any(|it| it.awaits_agent_since(stuck.since))
        }
        None => !tx.threads_awaiting_agent(change.id).await?.is_empty(),
    };
    Ok(has_comment.then_some(WakeReason::Comment))
}

/// What became of the change that ended last, once all have.
fn ending(changes: &[ChangeSummary]) -> Option<News> {
    let endings: Option<Vec<_>> = changes.iter().map(|it| Some((outcome(it.state)?, it))).collect();
    let (reason, change) = endings?.into_iter().max_by_key(|(_, change)| change.updated_at)?;
    Some((reason, Some(change.id)))
}

fn outcome(state: State) -> Option<WakeReason> {
    match state {
        State::Promoted => Some(WakeReason::Promoted),
        State::Merged => Some(WakeReason::Merged),
        State::Closed => Some(WakeReason::Closed),
        _ => None,
    }
}
