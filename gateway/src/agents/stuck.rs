//! An agent's honest way out, and a person's answer to it.
//!
//! It is said of a change under review, which a decision or a comment then answers. Where there
//! is none, as before the first push, it is said of the task.

use super::{agents_words, is_under_review, meant_change};
use crate::access::ensure_active;
use crate::changes::note;
use crate::model::{
    Action, Answer, ChangeId, ChangeSummary, Stuck, StuckCause, Task, TaskId, Timestamp,
};
use crate::store::Tx;
use crate::{Agent, Error, Gateway, Person, Result, State};

const LONGEST_REASON: usize = 4000;

impl Gateway {
    /// Makes it a person's turn. Returns the change that is stuck, or `None` if the task is.
    pub async fn agent_is_stuck(
        &self,
        agent: &Agent,
        named: Option<ChangeId>,
        reason: &str,
    ) -> Result<Option<ChangeId>> {
        let reason = agents_words(reason, "the reason", LONGEST_REASON)?;
        let event = agent.actor().did(Action::Stuck, format!("is stuck: {reason}"));
        let mut tx = self.0.store.write().await?;
        let task = tx.task(agent.task().id).await?;
        ensure_active(&task)?;
        let change = meant_change(&mut tx, task.id, named, trouble).await?;
        // With nothing in its way a change is approved, whatever its agent says.
        let change = change.filter(|it| is_under_review(it.summary.state));

        let earlier = change.as_ref().map_or(&task.stuck, |it| &it.facts.effort.plea).as_ref();
        let since = earlier.map_or_else(Timestamp::now, |earlier| earlier.since);
        let plea = Stuck { cause: StuckCause::Said, reason, since };
        match &change {
            _ if earlier == Some(&plea) => {}
            Some(change) => {
                tx.store_plea(change.summary.id, &plea).await?;
                tx.log(event.in_change(&change.summary)).await?;
                tx.settle(change.summary.id).await?;
            }
            None => {
                tx.set_task_stuck(task.id, Some(&plea), None).await?;
                tx.log(event.in_task(&task)).await?;
                if earlier.is_none() {
                    tx.queue_task_notice(task.id).await?;
                }
            }
        }
        tx.commit().await?;
        Ok(change.map(|change| change.summary.id))
    }

    /// The tasks that are stuck as a whole and can still go on, longest waiting first.
    pub async fn stuck_tasks(&self) -> Result<Vec<Task>> {
        let mut tasks = self.0.store.read().await?.stuck_tasks().await?;
        tasks.sort_by_key(|task| task.stuck.as_ref().map(|stuck| stuck.since));
        Ok(tasks)
    }

    /// Answers a task that is stuck as a whole.
    pub async fn answer_task(&self, person: &Person, id: TaskId, message: &str) -> Result<Task> {
        let message = note(message, "the answer")?;
        let mut tx = self.0.store.write().await?;
        let task = tx.task(id).await?;
        if task.stuck.is_none() || task.is_called_off() {
            return Err(Error::refused(format!("task {id} is not waiting for an answer"))
                .with_hint("To answer on a change, use `holdbay request-changes ID -m TEXT`."));
        }
        let event = person.actor().did(Action::Answered, format!("answered the agent: {message}"));
        let answer = Answer {
            person: person.name().to_owned(),
            message,
            at: Timestamp::now(),
            is_news: true,
        };
        tx.set_task_stuck(id, None, Some(&answer)).await?;
        tx.log(event.in_task(&task)).await?;
        let task = tx.task(id).await?;
        tx.commit().await?;
        Ok(task)
    }

    /// Keeps `wait` from returning for this answer again. It stays for the agent to read.
    pub(super) async fn note_heard(&self, id: TaskId, heard: &Answer) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let task = tx.task(id).await?;
        if task.fresh_answer().is_some_and(|answer| answer.at == heard.at) {
            tx.set_task_stuck(id, None, Some(&Answer { is_news: false, ..heard.clone() })).await?;
        }
        tx.commit().await
    }
}

/// Puts first the change for which `wait` keeps returning, and then one that is stuck already.
fn trouble(change: &ChangeSummary) -> (bool, bool, bool) {
    (change.state == State::NeedsWork, change.stuck.is_some(), is_under_review(change.state))
}

impl Task {
    /// A push shows that the agent has found its way on. The answer stays for it to read.
    pub(crate) async fn note_push(&self, tx: &mut Tx) -> Result<()> {
        if self.stuck.is_none() && self.fresh_answer().is_none() {
            return Ok(());
        }
        let answer = self.answer.clone().map(|answer| Answer { is_news: false, ..answer });
        tx.set_task_stuck(self.id, None, answer.as_ref()).await
    }
}
