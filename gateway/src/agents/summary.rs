//! The agent's own account of a change, which a person reads and the model checks.

use holdbay_config::CheckName;

use super::{agents_words, is_under_review, meant_change};
use crate::access::ensure_active;
use crate::model::{Action, AgentSummary, Change, ChangeId, Footing};
use crate::{Agent, Error, Gateway, Result};

/// Each one has the model check its claims again, at a price.
const MOST_PER_REVISION: i64 = 5;

/// A summary that is fit to store.
#[derive(Debug)]
pub(crate) struct SummaryText(String);

impl SummaryText {
    pub(crate) const LONGEST: usize = 10_000;

    pub(crate) fn new(text: &str) -> Result<Self> {
        agents_words(text, "the summary", Self::LONGEST).map(Self)
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Gateway {
    pub async fn agent_summary(&self, id: ChangeId) -> Result<Option<AgentSummary>> {
        self.0.store.read().await?.agent_summary(id).await
    }

    /// Replaces a change's summary, and returns which change that is.
    pub async fn set_agent_summary(
        &self,
        agent: &Agent,
        named: Option<ChangeId>,
        text: &str,
    ) -> Result<ChangeId> {
        let text = SummaryText::new(text)?;
        let mut tx = self.0.store.write().await?;
        ensure_active(&tx.task(agent.task().id).await?)?;
        let Some(Change { summary: change, facts }) =
            meant_change(&mut tx, agent.task().id, named, |it| is_under_review(it.state)).await?
        else {
            return Err(Error::refused("a summary belongs to a change, and nothing is pushed yet")
                .with_hint("Push first, or send both at once: git push -o summary=\"…\""));
        };
        let (id, revision) = (change.id, &facts.revision);
        let stored = tx.agent_summary(id).await?.filter(|it| it.revision == revision.number);
        if stored.as_ref().is_some_and(|it| it.text == text.as_str()) {
            return Ok(id);
        }
        // What a person approved must not read differently afterwards.
        let obstacle = match change.state {
            state if !is_under_review(state) => Some(format!("is {state}")),
            _ if facts.approval().is_some() => Some("was approved".to_owned()),
            _ if stored.is_some_and(|it| it.version >= MOST_PER_REVISION) => {
                Some(format!("has had {MOST_PER_REVISION} summaries of this revision"))
            }
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            return Err(Error::refused(format!(
                "change {id} {obstacle}, so its summary stays as it is"
            ))
            .with_hint("A new revision can have a new one."));
        }
        tx.store_agent_summary(revision, text.as_str()).await?;
        let detail = format!("wrote a summary of revision {}", revision.number);
        tx.log(agent.actor().did(Action::Summarized, detail).in_change(&change)).await?;
        // Rules that have yet to finish will plan the other checks themselves.
        let is_reviewed =
            revision.footing != Footing::Unknown && !facts.is_running(CheckName::Rules);
        let jobs = if is_reviewed { self.plan_checks(&mut tx, revision.id).await? } else { vec![] };
        tx.settle(id).await?;
        tx.commit().await?;
        self.start_all(jobs);
        Ok(id)
    }
}
