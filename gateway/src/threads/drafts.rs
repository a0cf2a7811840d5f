//! A person's comments. Each begins as a draft that only its author can see, change or delete.

use std::collections::BTreeSet;

use super::Target;
use crate::changes::{note, open_change};
use crate::model::{Action, ChangeId, ChangeSummary, Post, PostId, Thread, ThreadId};
use crate::store::Tx;
use crate::{Error, Gateway, Person, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Draft,
    /// By itself. The person's other drafts stay drafts.
    AtOnce,
}

impl Gateway {
    /// Starts a thread. With no target, it is on the change as a whole.
    pub async fn comment(
        &self,
        person: &Person,
        id: ChangeId,
        target: Option<Target>,
        text: &str,
        delivery: Delivery,
    ) -> Result<Thread> {
        let body = note(text, "the comment")?;
        let anchor = match target {
            Some(target) => Some(self.anchor(&self.change(id).await?, target).await?),
            None => None,
        };
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let thread = tx.insert_thread(id, anchor.as_ref(), None).await?;
        write(&mut tx, person, &change.summary, thread, &body, delivery).await?;
        tx.commit().await?;
        self.thread(&change, thread, Some(person.name())).await
    }

    /// Once it is sent, a reply to a resolved thread reopens it.
    pub async fn reply(
        &self,
        person: &Person,
        id: ChangeId,
        thread: ThreadId,
        text: &str,
        delivery: Delivery,
    ) -> Result<Thread> {
        let body = note(text, "the reply")?;
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let found = tx.thread(id, thread, Some(person.name())).await?;
        if delivery == Delivery::AtOnce && found.last_word().is_none() {
            return Err(Error::refused(format!("thread {thread} is only a draft"))
                .with_hint("Send it first, or make the reply a draft too."));
        }
        write(&mut tx, person, &change.summary, thread, &body, delivery).await?;
        tx.commit().await?;
        self.thread(&change, thread, Some(person.name())).await
    }

    pub async fn edit_draft(
        &self,
        person: &Person,
        id: ChangeId,
        post: PostId,
        text: &str,
    ) -> Result<()> {
        let body = note(text, "the comment")?;
        let mut tx = self.0.store.write().await?;
        let draft = own_draft(&mut tx, person, id, post).await?;
        tx.reword_draft(&draft, &body).await?;
        tx.commit().await
    }

    pub async fn delete_draft(&self, person: &Person, id: ChangeId, post: PostId) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let draft = own_draft(&mut tx, person, id, post).await?;
        tx.delete_draft(&draft).await?;
        tx.commit().await
    }

    /// Sends the person's drafts with no decision, so an approval or a request stands.
    pub async fn send_drafts(&self, person: &Person, id: ChangeId) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        if send_drafts(&mut tx, person, &change.summary).await? == 0 {
            return Err(Error::refused(format!("you have no drafts on change {id}"))
                .with_hint(format!("Write one with `holdbay comment {id} --draft -m TEXT`.")));
        }
        tx.commit().await
    }
}

/// Sends all of a person's drafts on a change, and says how many there were.
pub(crate) async fn send_drafts(
    tx: &mut Tx,
    person: &Person,
    change: &ChangeSummary,
) -> Result<usize> {
    let drafts = tx.drafts(change.id, person.name()).await?;
    if !drafts.is_empty() {
        send(tx, person, change, &drafts).await?;
    }
    Ok(drafts.len())
}

async fn write(
    tx: &mut Tx,
    person: &Person,
    change: &ChangeSummary,
    thread: ThreadId,
    body: &str,
    delivery: Delivery,
) -> Result<()> {
    let draft = tx.insert_post(thread, person.actor(), body, true).await?;
    match delivery {
        Delivery::Draft => Ok(()),
        Delivery::AtOnce => send(tx, person, change, &[draft]).await,
    }
}

async fn send(tx: &mut Tx, person: &Person, change: &ChangeSummary, drafts: &[Post]) -> Result<()> {
    for draft in drafts {
        tx.send_draft(draft).await?;
    }
    let threads: BTreeSet<ThreadId> = drafts.iter().map(|draft| draft.thread_id).collect();
    let numbers: Vec<String> = threads.iter().map(ThreadId::to_string).collect();
    let noun = if numbers.len() == 1 { "thread" } else { "threads" };
    let detail = format!("commented in {noun} {}", numbers.join(", "));
    tx.log(person.actor().did(Action::Commented, detail).in_change(change)).await?;
    tx.end_stuck(change.id).await?;
    tx.settle(change.id).await.map(drop)
}

async fn own_draft(tx: &mut Tx, person: &Person, change: ChangeId, id: PostId) -> Result<Post> {
    let drafts = tx.drafts(change, person.name()).await?;
    drafts.into_iter().find(|draft| draft.id == id).ok_or_else(|| {
        Error::not_found(format!("you have no draft {id} on change {change}"))
            .with_hint("A comment that has been sent cannot be changed. Reply to it instead.")
    })
}
