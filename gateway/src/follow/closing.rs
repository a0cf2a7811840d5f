//! Closes a pull request with its change, and reopens it with it.

use super::news::News;
use crate::connection::refused;
use crate::forge::Need;
use crate::model::{Action, ChangeId, Ending, PullRequestState, Timestamp};
use crate::store::Lock;
use crate::{Gateway, Person, Result};

impl Gateway {
    /// Does nothing if the two agree. The change keeps its state if the forge refuses.
    pub(crate) async fn match_pull_request(&self, person: &Person, id: ChangeId) -> Result<()> {
        use PullRequestState::{Closed, Open};

        let _promotion = self.0.store.lock(Lock::Promotion(id)).await;
        let mut tx = self.0.store.read().await?;
        let change = tx.change(id).await?;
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
            let event = person.actor().did(action, format!("{verb} pull request #{number}"));
            let mut tx = self.0.store.write().await?;
            tx.log(event.in_change(&change.summary)).await?;
            tx.commit().await.map(|()| now)
        };
        let pull_request = moved.await.map_err(|error| {
            let hint = match wanted {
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
