//! Sends a finding to the agent, as a thread of its own.

use holdbay_reviewer::Side;

use super::Target;
use crate::changes::{ensure_not_promoting, find_finding, open_change};
use crate::model::{Action, Anchor, Change, ChangeId, Column, DecisionKind, FindingRecord, Lines};
use crate::{ErrorKind, Gateway, Person, Result, State};

impl Gateway {
    /// Makes it the agent's turn. A finding that is sent again goes on in the thread that it has.
    pub async fn send_finding(
        &self,
        person: &Person,
        id: ChangeId,
        fingerprint: &str,
    ) -> Result<()> {
        let seen = self.change(id).await?;
        let record = find_finding(&seen.facts.findings, id, fingerprint)?;
        let anchor = self.anchor_of_finding(&seen, record).await?;

        let mut tx = self.0.store.write().await?;
        let Change { summary, facts } = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        // A push may have mended it while its lines were being read.
        let record = find_finding(&facts.findings, id, &record.finding.fingerprint)?;
        let fingerprint = Some(record.finding.fingerprint.as_str());
        let threads = tx.threads(id, None).await?;
        let earlier = threads.iter().find(|thread| thread.finding.as_deref() == fingerprint);
        let is_requested = facts.decision.is_some_and(|it| it.kind == DecisionKind::ChangeRequest);
        let is_sent = earlier.is_some_and(|it| it.awaits_agent_since(facts.revision.pushed_at));
        if is_sent && is_requested && summary.state == State::NeedsWork {
            return Ok(());
        }

        let thread = match earlier {
            Some(thread) => thread.id,
            None => tx.insert_thread(id, anchor.as_ref(), fingerprint).await?,
        };
        tx.set_resolver(thread, None).await?;
        tx.insert_post(thread, person.actor(), &request(record), false).await?;
        // A request that stands keeps its message.
        if !is_requested {
            tx.insert_change_request(&facts.revision, person.name(), "").await?;
        }
        let (place, message) = (record.place(), &record.finding.message);
        let detail = format!("sent \"{message}\" at {place} to the agent, in thread {thread}");
        tx.log(person.actor().did(Action::FindingSent, detail).in_change(&summary)).await?;
        tx.end_stuck(id).await?;
        tx.settle(id).await?;
        tx.commit().await
    }

    /// `None` where the diff has no line for it, as in a commit's message or a binary file.
    async fn anchor_of_finding(
        &self,
        change: &Change,
        FindingRecord { finding, .. }: &FindingRecord,
    ) -> Result<Option<Anchor>> {
        let (path, side) = match (finding.path.clone(), finding.side) {
            (Some(path), Side::New) => (path, Column::New),
            (Some(path), Side::Old) => (path, Column::Old),
            _ => return Ok(None),
        };
        let lines = finding.line.map(|line| Lines { start: line, end: line });
        match self.anchor(change, Target { commit: None, side, path, lines }).await {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(None),
            anchor => anchor.map(Some),
        }
    }
}

/// A finding repeats the agent's own names, so it is set as code, where none can pass for the
/// person's words or become a link.
fn request(record: &FindingRecord) -> String {
    let (finding, place) = (&record.finding, record.place());
    let (severity, rule, message) = (finding.severity, &finding.rule, finding.attributed_message());
    let text = format!("{severity} ({rule}) at {place}: {message}\n{}", finding.advice);
    let code: String = text.lines().flat_map(|line| ["\n    ", line]).collect();
    format!("Please fix this finding:\n{code}")
}
