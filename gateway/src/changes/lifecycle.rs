//! Closing and reopening. The change comes first, so that a forge that is away stops neither.

use super::{ensure_not_promoting, open_change};
use crate::model::{Action, ChangeId, Ending};
use crate::{Error, Gateway, Person, Result, State};

impl Gateway {
    /// Its revisions are kept, and a branch that it has on the forge stays there.
    pub async fn close(
        &self,
        person: &Person,
        id: ChangeId,
        keeps_pull_request: bool,
    ) -> Result<()> {
        self.close_change(person, id, keeps_pull_request).await?;
        if keeps_pull_request {
            return Ok(());
        }
        let gateway = self.clone();
        self.detached(async move { gateway.match_pull_request(id).await }).await
    }

    /// Its pull request is reopened too.
    pub async fn reopen(&self, person: &Person, id: ChangeId) -> Result<()> {
        self.reopen_change(person, id).await?;
        let gateway = self.clone();
        self.detached(async move { gateway.match_pull_request(id).await }).await
    }

    async fn close_change(
        &self,
        person: &Person,
        id: ChangeId,
        keeps_pull_request: bool,
    ) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        tx.set_match_owed(id, (!keeps_pull_request).then(|| person.name())).await?;
        if tx.change_summary(id).await?.state == State::Closed {
            return tx.commit().await;
        }
        let change = open_change(&mut tx, id).await?;
        ensure_not_promoting(&mut tx, id).await?;
        tx.set_ending(&change.summary, Some(Ending::Closed)).await?;
        let event = person.actor().did(Action::Closed, "closed the change");
        tx.log(event.in_change(&change.summary)).await?;
        tx.settle(id).await?;
        tx.commit().await
    }

    async fn reopen_change(&self, person: &Person, id: ChangeId) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let change = tx.change_summary(id).await?;
        tx.set_match_owed(id, Some(person.name())).await?;
        if change.state != State::Closed {
            open_change(&mut tx, id).await?;
            return tx.commit().await;
        }
        if let Some(successor) = tx.open_change_on(change.task_id, &change.branch).await? {
            let (branch, successor) = (&change.branch, successor.id);
            return Err(Error::refused(format!(
                "branch {branch} now belongs to change {successor}"
            ))
            .with_hint(format!("Close that one first: `holdbay close {successor}`.")));
        }
        tx.set_ending(&change, None).await?;
        let event = person.actor().did(Action::Reopened, "reopened the change");
        tx.log(event.in_change(&change)).await?;
        tx.settle(id).await?;
        tx.commit().await?;
        // Nobody kept its review up to date while it was closed.
        self.review_if_stale(&change).await
    }
}
