//! The agent's side: reading where its work stands, waiting for its turn, and speaking up.
//!
//! The command, plain HTTP and MCP all end here, and all show the same words.

mod requests;
mod stuck;
mod summary;
mod wait;
mod wording;

pub(crate) use summary::SummaryText;
pub use wait::{DEFAULT_WAIT, LONGEST_WAIT, Next, Waiter, Wake, WakeReason};
pub(crate) use wording::after_push;
pub use wording::prompt;

use holdbay_config::CheckName;
use holdbay_reviewer::text::safe_lines;

use crate::model::{
    AgentSummary, Change, ChangeId, ChangeSummary, CheckLog, CommentRecord, Task, TaskId, Thread,
};
use crate::store::{ChangeFilter, Tx};
use crate::{Agent, Error, Gateway, Result, State};
use requests::{EarlierRequest, earlier_requests};

/// All that an agent may know of its task.
#[derive(Clone, Debug)]
pub struct AgentStatus {
    pub task: Task,
    /// Oldest first.
    pub changes: Vec<AgentsChange>,
}

#[derive(Clone, Debug)]
pub struct AgentsChange {
    pub change: Change,
    pub summary: Option<AgentSummary>,
    earlier_requests: Vec<EarlierRequest>,
    /// Resolved ones too, and never a draft.
    pub threads: Vec<Thread>,
    /// Only those that a person has passed on.
    pub forge_comments: Vec<CommentRecord>,
}

impl Gateway {
    pub async fn agent_status(&self, agent: &Agent) -> Result<AgentStatus> {
        let mut tx = self.0.store.read().await?;
        let task = tx.task(agent.task().id).await?;
        let mut changes = Vec::new();
        for ChangeSummary { id, .. } in tx.changes(ChangeFilter::Of(task.id)).await? {
            let mut forge_comments = tx.forge_comments(id).await?;
            forge_comments.retain(|record| record.forwarded_by.is_some());
            let (change, summary) = (tx.change(id).await?, tx.agent_summary(id).await?);
            changes.push(AgentsChange {
                earlier_requests: earlier_requests(&mut tx, &change).await?,
                change,
                summary,
                threads: Vec::new(),
                forge_comments,
            });
        }
        // Placing a thread reads git, for which no connection should be held.
        drop(tx);
        for own in &mut changes {
            own.threads = self.agents_threads(agent, own.change.summary.id).await?;
        }
        Ok(AgentStatus { task, changes })
    }

    /// Of a change's newest revision.
    pub async fn agents_check_log(
        &self,
        agent: &Agent,
        named: Option<ChangeId>,
        name: CheckName,
    ) -> Result<CheckLog> {
        let mut tx = self.0.store.read().await?;
        let meant =
            meant_change(&mut tx, agent.task().id, named, |it| is_under_review(it.state)).await?;
        drop(tx);
        let Change { summary, .. } = meant.ok_or_else(|| {
            Error::not_found("nothing is pushed yet, so no check has run").with_hint("Push first.")
        })?;
        self.check_log(summary.id, summary.revision, name).await
    }
}

/// The change that an agent speaks of: the one that it names, or else the likeliest, and of equals
/// the one that it pushed to last. Another task's change is as unknown as one that does not exist.
async fn meant_change<L: Ord>(
    tx: &mut Tx,
    task: TaskId,
    named: Option<ChangeId>,
    likelihood: fn(&ChangeSummary) -> L,
) -> Result<Option<Change>> {
    let own = tx.changes(ChangeFilter::Of(task)).await?;
    if let Some(id) = named {
        if !own.iter().any(|change| change.id == id) {
            return Err(Error::not_found(format!("this task has no change {id}"))
                .with_hint("`holdbay agent status` lists its changes."));
        }
        return tx.change(id).await.map(Some);
    }
    let mut changes = Vec::new();
    for summary in own {
        changes.push(tx.change(summary.id).await?);
    }
    let rank = |it: &Change| (likelihood(&it.summary), it.facts.revision.id);
    Ok(changes.into_iter().max_by_key(rank))
}

fn is_under_review(state: State) -> bool {
    matches!(state, State::Reviewing | State::NeedsWork | State::Ready)
}

/// An agent's words, made safe to store and to show.
pub(crate) fn agents_words(text: &str, what: &str, longest: usize) -> Result<String> {
    // They often come straight from a file, as its editor saved it.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    match text.trim() {
        "" => Err(Error::invalid(format!("{what} is empty")).with_hint("Write a few words.")),
        text if text.len() > longest => {
            Err(Error::invalid(format!("{what} is longer than {longest} bytes"))
                .with_hint("Shorten it, and send it again."))
        }
        text => Ok(safe_lines(text)),
    }
}
