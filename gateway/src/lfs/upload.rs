//! Holding what an agent uploads. The forge hears nothing of it before a promotion.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use holdbay_config::CheckName;
use holdbay_reviewer::lfs::{MISSING_CONTENT_RULE, Pointer};

use super::shelf::Staged;
use crate::limits::BLOCK;
use crate::model::{Change, TaskId};
use crate::store::{ChangeFilter, Tx, Work};
use crate::{Agent, Error, Gateway, Limit, Result, blocking};

/// git-lfs gives up on a reply after 30 seconds of silence.
const PROMOTION_WAIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(200);

impl Gateway {
    /// Whether each object has yet to be uploaded. What other tasks hold makes no difference.
    ///
    /// git-lfs shows a refusal here, where one in the middle of an upload would only break it off.
    pub async fn needs_lfs(&self, agent: &Agent, offered: &[Pointer]) -> Result<Vec<Result<bool>>> {
        let (gateway, agent, offered) = (self.clone(), agent.clone(), offered.to_vec());
        blocking(move || {
            let (source, mut room) = (gateway.agents_lfs(&agent), gateway.room_of(agent.task()));
            let need = |pointer: &Pointer| {
                if source.find(pointer).is_some() {
                    return Ok(false);
                }
                gateway.ensure_fits(pointer)?;
                let left = room.checked_sub(pointer.size().max(BLOCK));
                room = left.ok_or_else(|| Limit::DiskPerTask.passed(gateway.limits()))?;
                Ok(true)
            };
            Ok(offered.iter().map(need).collect())
        })
        .await
    }

    /// Returns once the object is checked and durable.
    pub async fn receive_lfs(
        &self,
        agent: &Agent,
        pointer: &Pointer,
        content: impl Stream<Item = Result<Bytes>>,
    ) -> Result<()> {
        self.ensure_fits(pointer)?;
        let _transfer = self.begin_transfer(agent.client())?;
        let (gateway, task, size) = (self.clone(), agent.task().clone(), pointer.size());
        let room = blocking(move || gateway.reserve_room(&task, size)).await?;
        let mut arrival = self.agents_lfs(agent).held.expect(pointer).await?;
        let mut content = pin!(content);
        while let Some(chunk) = content.try_next().await? {
            arrival.write(&chunk).await?;
        }
        let (gateway, task, staged) = (self.clone(), agent.task().id, arrival.finish().await?);
        self.detached(async move {
            gateway.hold_lfs(task, staged).await.inspect(|()| gateway.note_stored(task, &room))
        })
        .await
    }

    fn ensure_fits(&self, pointer: &Pointer) -> Result<()> {
        if pointer.size() > self.limits().lfs_file_size.0 {
            return Err(Limit::LfsFileSize.passed(self.limits()));
        }
        Ok(())
    }

    async fn hold_lfs(&self, task: TaskId, staged: Staged) -> Result<()> {
        let turn = tokio::time::timeout(PROMOTION_WAIT, self.between_promotions(task)).await;
        let (mut tx, changes) = turn.map_err(|_| {
            Error::refused("a change of this task is being promoted").with_hint("Push again soon.")
        })??;
        staged.shelve().await?;
        for change in changes.iter().filter(|change| may_lack_content(change)) {
            let revision = &change.facts.revision;
            // The job waits for the queue's next round, so that many uploads share one review.
            if !tx.has_released_job(Work::Review(revision.id)).await? {
                let job = self.queue_review(&mut tx, &change.summary.repo, revision).await?;
                tx.release_job(&job).await?;
                tx.settle(change.summary.id).await?;
            }
        }
        tx.commit().await
    }

    /// The task's open changes, in a transaction during which none is being promoted.
    ///
    /// A promotion scans what is held and then uploads it, so nothing may be added in between.
    async fn between_promotions(&self, task: TaskId) -> Result<(Tx, Vec<Change>)> {
        loop {
            let mut tx = self.0.store.write().await?;
            let (mut open, mut is_promoting) = (Vec::new(), false);
            for summary in tx.changes(ChangeFilter::Of(task)).await? {
                is_promoting |= tx.is_promoting(summary.id).await?;
                open.push(tx.change(summary.id).await?);
            }
            if !is_promoting {
                open.retain(|change| change.facts.ending.is_none());
                return Ok((tx, open));
            }
            drop(tx);
            tokio::time::sleep(POLL).await;
        }
    }
}

/// A review that is under way may have looked for the object already.
fn may_lack_content(change: &Change) -> bool {
    change.facts.is_running(CheckName::Rules)
        || change.facts.findings.iter().any(|record| record.finding.rule == MISSING_CONTENT_RULE)
}
