//! Closes a pull request with its change, and reopens it with it.
//!
//! That is owed from the person's own transaction on, so it outlasts a crash or an outage.

use super::news::News;
use crate::connection::refused;
use crate::forge::Need;
use crate::model::{Action, Actor, Change, ChangeId, Ending, PullRequestState, RepoId, Timestamp};
use crate::store::Lock;
use crate::{Error, ErrorKind, Gateway, Result};

impl Gateway {
    pub(crate) async fn match_owed_pull_requests(&self, repo: RepoId) -> Result<()> {
        let changes = self.0.store.read().await?.changes_owing_match(repo).await?;
        for id in changes {
            match self.match_pull_request(id).await {
                Err(error) if error.is_ours() => return Err(error),
                Err(error) => self.note_trouble(id, &error).await?,
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Does nothing unless it is owed. The change keeps its state if the forge refuses.
    pub(crate) async fn match_pull_request(&self, id: ChangeId) -> Result<()> {
        let _promotion = self.0.store.lock(Lock::Promotion(id)).await;
        let mut tx = self.0.store.read().await?;
        let Some(person) = tx.match_owed_by(id).await? else { return Ok(()) };
        let change = tx.change(id).await?;
        drop(tx);
        let outcome = self.move_pull_request(&change, &person).await;
        if !outcome.as_ref().is_err_and(may_pass) {
            let mut tx = self.0.store.write().await?;
            // Or else someone has since asked for the opposite.
            if tx.change(id).await?.facts.ending == change.facts.ending {
                tx.set_match_owed(id, None).await?;
            }
            tx.commit().await?;
        }
        outcome
    }

    async fn move_pull_request(&self, change: &Change, person: &str) -> Result<()> {
        use PullRequestState::{Closed, Open};

        let id = change.summary.id;
        let mut tx = self.0.store.read().await?;
        let Some(record) = tx.pull_request(id).await? else { return Ok(()) };
        let repo = tx.repo(change.summary.repo_id).await?;
        drop(tx);
        let (wanted, action, verb) = match (change.facts.ending, record.state) {
            (Some(Ending::Closed), Open) => (Closed, Action::PullRequestClosed, "closed"),
            (None, Closed) => (Open, Action::PullRequestOpened, "reopened"),
            _ => return Ok(()),
        };

        let (began, number) = (Timestamp::now(), record.number);
        let moved = async {
            let forge = self.forge_at(&self.connection(&repo)?, Need::Propose).await?;
            // Someone may have been quicker, or have merged it.
            let now = forge.pull_request(number).await?;
            if now.state != record.state {
                return Ok(now);
            }
            let now = forge.set_open(number, wanted == Open).await?;
            let event = Actor::person(person).did(action, format!("{verb} pull request #{number}"));
            let mut tx = self.0.store.write().await?;
            tx.log(event.in_change(&change.summary)).await?;
            tx.commit().await.map(|()| now)
        };
        let pull_request = moved.await.map_err(|error| {
            let hint = match wanted {
                _ if may_pass(&error) => "Holdbay keeps trying by itself.".to_owned(),
                Open => format!("Try again, or open a new one: `holdbay promote {id}`."),
                _ => format!("Run `holdbay close {id}` again, or close it at {}.", record.url),
            };
            let so_far = format!("change {id} is {verb}, but pull request #{number} is not");
            refused(error).within(&so_far).with_hint(hint)
        })?;
        let news = News { began, pull_request, ci: None, comments: None };
        self.record_news(record, news).await.map(drop)
    }
}

fn may_pass(error: &Error) -> bool {
    error.kind() == ErrorKind::Forge || error.is_ours()
}
