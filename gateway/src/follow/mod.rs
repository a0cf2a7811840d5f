//! Follows pull requests until they are merged or closed.
//!
//! Polling and webhooks both end here, in reading the forge's API. So neither the order of
//! deliveries nor the loss of one makes any difference to where a change ends up.

mod closing;
mod news;
mod webhook;

use tokio::sync::OnceCell;

pub(crate) use news::web_link;
pub use webhook::{Receipt, Webhook};

use crate::connection::refused;
use crate::forge::{Forge, Need, StatusOutcome};
use crate::model::{ChangeId, PullRequestRecord, PullRequestState, Repo, RepoId, Timestamp};
use crate::promotion::approval_status;
use crate::store::Lock;
use crate::{Gateway, Result, State};
use news::News;

/// Not every forge shows that a comment has come, so every so many polls they are read regardless.
const POLLS_BETWEEN_WHOLE_READINGS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// To spare the rate limit, comments are read only on a sign of activity, and a closed pull
    /// request is not read.
    WhatChanged,
    Whole,
}

impl Gateway {
    pub(crate) async fn follow_repo(&self, id: RepoId, reading: Reading) -> Result<()> {
        let changes = self.0.store.read().await?.followed_changes(id).await?;
        self.follow(id, &changes, reading).await
    }

    pub(crate) async fn follow_change(&self, id: ChangeId) -> Result<()> {
        let change = self.0.store.read().await?.change_summary(id).await?;
        let followed = change.pull_request_url.map(|_| id);
        self.follow(change.repo_id, followed.as_slice(), Reading::Whole).await
    }

    /// Each change keeps its own trouble for a person to see, and the first open one's is returned.
    async fn follow(&self, repo: RepoId, changes: &[ChangeId], reading: Reading) -> Result<()> {
        let asked = Timestamp::now();
        let repo = self.0.store.read().await?.repo(repo).await?;
        // A loan can cost a command or a minted token, so none is taken until there is a use for it.
        let forge = OnceCell::new();
        let connect = || async { self.forge_at(&self.connection(&repo)?, Need::Follow).await };
        let mut outcome = Ok(());
        for &id in changes {
            let _promotion = self.0.store.lock(Lock::Promotion(id)).await;
            let Some(record) = self.0.store.read().await?.pull_request(id).await? else { continue };
            // A reading that began while we queued answers for us too.
            if asked < record.read_at && record.read_at <= Timestamp::now() {
                continue;
            }
            let longest_pause = self.0.config.server.refresh_every * POLLS_BETWEEN_WHOLE_READINGS;
            let is_overdue = asked.since(record.read_at) >= longest_pause;
            let reading = if is_overdue { Reading::Whole } else { reading };
            if reading == Reading::WhatChanged && record.state == PullRequestState::Closed {
                continue;
            }
            let news = match forge.get_or_init(connect).await {
                Ok(forge) => read_news(&**forge, &record, reading).await,
                Err(error) => Err(error.clone()),
            };
            let followed = match news {
                Ok(news) => self.take_in(&repo, record, news).await,
                Err(error) => Err(error),
            };
            if let Err(error) = followed {
                self.note_trouble(id, &error).await?;
                // A pull request that was deleted must not fail each sync once it is given up.
                let state = self.0.store.read().await?.change_summary(id).await?.state;
                let has_ended = matches!(state, State::Merged | State::Closed);
                if !has_ended || error.is_ours() {
                    outcome = outcome.and(Err(error.within(&format!("change {id}"))));
                }
            }
        }
        outcome.map_err(refused)
    }

    async fn take_in(&self, repo: &Repo, record: PullRequestRecord, news: News) -> Result<()> {
        let record = self.record_news(record, news).await?;
        if record.owes_status && record.state == PullRequestState::Open {
            self.set_owed_status(repo, record).await?;
        }
        Ok(())
    }

    async fn set_owed_status(&self, repo: &Repo, mut record: PullRequestRecord) -> Result<()> {
        let promotion = self.0.store.read().await?.latest_proposed(record.change_id).await?;
        let Some((sent, plan)) = promotion.and_then(|it| Some((it.sent_commit?, it.plan))) else {
            return Ok(());
        };
        let forge = self.forge_at(&self.connection(repo)?, Need::Propose).await?;
        let status = approval_status(&plan.approver);
        if forge.report_approval(record.number, sent, &status).await? == StatusOutcome::TooEarly {
            return Ok(());
        }
        record.owes_status = false;
        let mut tx = self.0.store.write().await?;
        tx.store_pull_request(&record).await?;
        tx.commit().await
    }
}

async fn read_news(
    forge: &dyn Forge,
    record: &PullRequestRecord,
    reading: Reading,
) -> Result<News> {
    let began = Timestamp::now();
    let pull_request = forge.pull_request(record.number).await?;
    let has_changed =
        pull_request.activity != record.activity || pull_request.state != record.state;
    if record.state == PullRequestState::Closed && !has_changed {
        return Ok(News { began, pull_request, ci: None, comments: None });
    }
    let ci = Some(forge.ci_results(&pull_request).await);
    let wants_comments = reading == Reading::Whole || has_changed;
    let comments = if wants_comments { Some(forge.comments(record.number).await) } else { None };
    Ok(News { began, pull_request, ci, comments })
}
