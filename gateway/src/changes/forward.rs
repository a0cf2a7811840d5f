//! Passing the forge's comments on to the agent. Anyone may have written them, so only a person can.

use super::{ensure_not_promoting, open_change};
use crate::model::{Action, ChangeId, Comment, CommentId, DecisionKind};
use crate::{Error, Gateway, Person, Result};

impl Gateway {
    /// Makes it the agent's turn, with these comments added to what it was already asked.
    pub async fn forward_comments(
        &self,
        person: &Person,
        id: ChangeId,
        chosen: &[CommentId],
    ) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        let mut records = tx.forge_comments(id).await?;
        let listed_by = format!("`holdbay show {id}` lists them.");
        if let Some(unknown) = chosen.iter().find(|id| !records.iter().any(|it| it.id == **id)) {
            return Err(Error::refused(format!("change {id} has no comment {unknown}"))
                .with_hint(format!("One that is edited gets a new number. {listed_by}")));
        }
        records.retain(|record| chosen.contains(&record.id));
        if records.is_empty() {
            return Err(Error::invalid("name at least one comment").with_hint(listed_by));
        }

        let earlier = change.facts.decision.filter(|it| it.kind == DecisionKind::ChangeRequest);
        let mut message = earlier.map(|request| request.message).unwrap_or_default();
        for record in &records {
            let quotation = quoted(&record.comment);
            if !message.contains(&quotation) {
                message += if message.is_empty() { "" } else { "\n\n" };
                message += &quotation;
            }
            tx.mark_forwarded(record.id, person.name()).await?;
        }
        tx.insert_change_request(&change.facts.revision, person.name(), &message).await?;
        let numbers: Vec<String> = records.iter().map(|record| record.id.to_string()).collect();
        let noun = if numbers.len() == 1 { "comment" } else { "comments" };
        let detail = format!("passed the forge's {noun} {} on to the agent", numbers.join(", "));
        let event = person.actor().did(Action::CommentsForwarded, detail);
        tx.log(event.in_change(&change.summary)).await?;
        tx.settle(id).await?;
        tx.commit().await
    }
}

/// Each line is marked, so that none can pass for the person's own words.
fn quoted(comment: &Comment) -> String {
    let place = comment.place().map(|place| format!(", at {place}")).unwrap_or_default();
    let lines: String = comment.body.lines().flat_map(|line| ["\n> ", line]).collect();
    format!("{} wrote on the forge{place}:{lines}", comment.author)
}
