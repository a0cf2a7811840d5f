//! The agent's part: it reads what was sent on its own changes, and replies.

use crate::agents::agents_words;
use crate::changes::open_change;
use crate::model::{Action, Change, ChangeId, Thread, ThreadId};
use crate::notices::Occasion;
use crate::store::Tx;
use crate::{Agent, Error, Gateway, Result, State};

const LONGEST_REPLY: usize = 20_000;
/// Only a person starts a thread or lets it go on, so an agent cannot fill the database.
const MOST_REPLIES_IN_A_ROW: usize = 20;

impl Gateway {
    /// Oldest first, resolved ones included, and never a draft.
    pub async fn agents_threads(&self, agent: &Agent, id: ChangeId) -> Result<Vec<Thread>> {
        let mut tx = self.0.store.read().await?;
        if !tx.is_change_of(id, agent.task().id).await? {
            return Err(Error::not_found(format!("this task has no change {id}"))
                .with_hint("`holdbay agent status` lists its changes."));
        }
        let (change, threads) = (tx.change(id).await?, tx.threads(id, None).await?);
        drop(tx);
        self.follow_threads(&change, threads).await
    }

    /// A reply neither resolves a thread nor reopens it: that is for a person to say.
    pub async fn agent_replies(&self, agent: &Agent, id: ThreadId, text: &str) -> Result<Thread> {
        let body = agents_words(text, "the reply", LONGEST_REPLY)?;
        let mut tx = self.0.store.write().await?;
        let change = match tx.change_of_thread(id).await? {
            Some(change) if tx.is_change_of(change, agent.task().id).await? => {
                open_change(&mut tx, change).await?
            }
            _ => {
                return Err(Error::not_found(format!("this task has no thread {id}"))
                    .with_hint("`holdbay agent status` lists its threads."));
            }
        };
        let thread = tx.thread(change.summary.id, id, None).await?;
        let in_a_row = thread.posts.iter().rev().take_while(|post| post.is_by_agent()).count();
        if in_a_row >= MOST_REPLIES_IN_A_ROW {
            return Err(Error::refused(format!(
                "thread {id} already ends in {MOST_REPLIES_IN_A_ROW} replies of yours"
            ))
            .with_hint("Wait for a person to answer."));
        }
        tx.insert_post(id, agent.actor(), &body, false).await?;
        let event = agent.actor().did(Action::Commented, format!("replied in thread {id}"));
        tx.log(event.in_change(&change.summary)).await?;
        // A word in a thread that was already settled or answered is no answer to a request.
        if thread.awaits_agent() && tx.threads_awaiting_agent(change.summary.id).await?.is_empty() {
            hand_back(&mut tx, &change, &thread).await?;
        } else {
            tx.settle(change.summary.id).await?;
        }
        tx.commit().await?;
        self.thread(&change, id, None).await
    }
}

/// For the reply to the last comment that had none. Both arguments are as they were before it.
async fn hand_back(tx: &mut Tx, before: &Change, thread: &Thread) -> Result<()> {
    tx.mark_replied(before.summary.id).await?;
    let Change { summary, facts } = tx.settle(before.summary.id).await?;
    // Replies that follow their fix are announced by that revision's notice.
    let is_news = summary.state != before.summary.state
        || thread.awaits_agent_since(facts.revision.pushed_at);
    if is_news && summary.state != State::NeedsWork {
        tx.queue_notice(facts.revision.id, Occasion::Replied).await?;
    }
    Ok(())
}
