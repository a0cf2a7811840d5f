//! Asking for an approved commit to be published, and waiting for the outcome.

mod branch;
mod defuse;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod propose;
mod publish;
mod restored;
mod retry;
mod rewrite;
mod wording;

use std::time::Duration;

use tokio::sync::oneshot;

pub(crate) use propose::approval_status;

use crate::changes::{blocked, ensure_newest};
use crate::jobs::fresh_lease;
use crate::model::{
    Action, Change, ChangeId, Choices, CommitId, Destination, Plan, Promotion, PromotionId,
    PromotionStatus, PullRequestState, Repo,
};
use crate::store::{Tx, Work};
use crate::{Approval, Error, ErrorKind, Gateway, Person, Result, State};

const POLL: Duration = Duration::from_millis(200);

/// What `None` stands for is as it was last time, or as the repo has it.
#[derive(Clone, Debug)]
pub struct PromotionRequest {
    /// Must be the newest revision.
    pub commit: CommitId,
    pub destination: Destination,
    /// Choosing another way than the approved one makes the person its approver.
    pub choices: Choices,
    pub acknowledges_ci: bool,
    pub title: Option<String>,
    pub description: Option<String>,
    pub is_draft: Option<bool>,
}

impl Gateway {
    /// Promotes an approved revision, and waits for the outcome.
    pub async fn promote(
        &self,
        person: &Person,
        id: ChangeId,
        request: PromotionRequest,
    ) -> Result<Promotion> {
        let (gateway, person) = (self.clone(), person.clone());
        let request = async move { gateway.request_promotion(&person, id, &request).await };
        let (promotion, attempt) = self.detached(request).await?;
        let promotion = self.outcome_of(promotion, attempt).await?;
        let kind = match promotion.status {
            PromotionStatus::Done => return Ok(promotion),
            PromotionStatus::Refused => ErrorKind::Refused,
            PromotionStatus::Failed | PromotionStatus::Pending => ErrorKind::Forge,
        };
        let unfinished = "the server is stopping; the promotion goes on at its next start";
        let error = Error::from_explained(kind, promotion.error.as_deref().unwrap_or(unfinished));
        let Some(until) = promotion.retry_until else { return Err(error) };
        let hint = format!(
            "{} Holdbay also tries again by itself until {until}, unless you request changes or \
             close the change.",
            error.hint().unwrap_or_default()
        );
        Err(error.with_hint(hint.trim_start()))
    }

    /// The receiver hears when the attempt that this started, if any, is over.
    async fn request_promotion(
        &self,
        person: &Person,
        id: ChangeId,
        request: &PromotionRequest,
    ) -> Result<(PromotionId, Option<oneshot::Receiver<()>>)> {
        self.catch_up(id).await?;
        let is_delivered = self.is_delivered(id).await?;
        let mut tx = self.0.store.write().await?;
        let mut change = tx.change(id).await?;
        ensure_newest(&mut tx, &change.summary, request.commit).await?;
        let earlier = change.facts.promotion.clone();
        if let Some(earlier) = &earlier
            && matches!(
                (earlier.status, change.summary.state),
                (PromotionStatus::Pending, _) | (PromotionStatus::Done, State::Merged)
            )
        {
            return Ok((earlier.id, None));
        }
        if change.summary.blockers.is_empty() {
            let PromotionRequest { commit, acknowledges_ci, choices, .. } = *request;
            let approval = Approval { commit, merge_base: None, acknowledges_ci, choices };
            change = self.record_approval(&mut tx, person, change, approval).await?;
        }
        let repo = tx.repo(change.summary.repo_id).await?;
        let plan = self.plan(&mut tx, &repo, &change, request).await?;
        if let Some(repeated) = earlier.filter(|earlier| is_delivered && earlier.plan == plan) {
            return Ok((repeated.id, None));
        }
        ensure_gate_is_open(&change)?;
        let revision = &change.facts.revision;
        let promotion =
            tx.insert_promotion(revision, request.destination, &plan, repo.acts_as()).await?;
        let job = tx.queue_job(Work::Promote(promotion.id), fresh_lease()).await?;
        let detail = format!("asked to promote revision {}", change.summary.revision);
        tx.log(person.actor().did(Action::PromotionRequested, detail).in_change(&change.summary))
            .await?;
        tx.settle(id).await?;
        tx.commit().await?;
        Ok((promotion.id, Some(self.start(job))))
    }

    async fn plan(
        &self,
        tx: &mut Tx,
        repo: &Repo,
        change: &Change,
        request: &PromotionRequest,
    ) -> Result<Plan> {
        let (proposed, was_edited) = self.proposed_wording(tx, change).await?;
        let (title, description) = (request.title.as_deref(), request.description.as_deref());
        let wording = proposed.clone().edited(title, description)?;
        let was_draft = tx.latest_plan(change.summary.id).await?.map(|plan| plan.is_draft);
        Ok(Plan {
            way: change.facts.way,
            is_edited: was_edited || wording != proposed,
            wording,
            is_draft: request.is_draft.or(was_draft).unwrap_or(repo.promotion.draft),
            approver: change.facts.approval().map(|it| it.person.clone()).unwrap_or_default(),
        })
    }

    /// A pull request that was closed since the last poll must end its change, and not be replaced.
    async fn catch_up(&self, id: ChangeId) -> Result<()> {
        if self.0.store.read().await?.change_summary(id).await?.state == State::Approved {
            // Trouble that matters will show in the promotion itself.
            self.follow_change(id).await.ok();
        }
        Ok(())
    }

    /// Whether the newest revision's promotion still stands on the forge, which only that knows.
    async fn is_delivered(&self, id: ChangeId) -> Result<bool> {
        let Change { summary, facts } = self.change(id).await?;
        let Some(promotion) = facts.promotion.filter(|_| summary.state == State::Promoted) else {
            return Ok(false);
        };
        self.sync(summary.repo_id).await?;
        match self.follow_change(id).await {
            // It may have been deleted. A promotion looks for it, and replaces it only if so.
            Err(error) if error.kind() == ErrorKind::Refused => return Ok(false),
            followed => followed?,
        }
        let mut tx = self.0.store.read().await?;
        let (repo, way) = (tx.repo(summary.repo_id).await?, promotion.plan.way);
        let is_open =
            tx.pull_request(id).await?.is_some_and(|it| it.state == PullRequestState::Open);
        drop(tx);
        Ok((is_open || !repo.opens_pull_request(way))
            && self.branches(&repo, way.route).await?.show(&promotion)?)
    }

    async fn outcome_of(
        &self,
        id: PromotionId,
        mut attempt: Option<oneshot::Receiver<()>>,
    ) -> Result<Promotion> {
        loop {
            let promotion = self.0.store.read().await?.promotion(id).await?;
            if promotion.status != PromotionStatus::Pending || self.0.stopping.is_cancelled() {
                return Ok(promotion);
            }
            self.ensure_room().map_err(|full| {
                full.with_hint("The promotion goes on by itself once there is room.")
            })?;
            match &mut attempt {
                Some(over) => {
                    if tokio::time::timeout(POLL, over).await.is_ok() {
                        attempt = None;
                    }
                }
                None => tokio::time::sleep(POLL).await,
            }
        }
    }
}

fn ensure_gate_is_open(change: &Change) -> Result<()> {
    let blockers = crate::policy::blockers(&change.facts);
    if blockers.is_empty() {
        return Ok(());
    }
    Err(blocked("promoted", change.summary.id, &blockers.iter().collect::<Vec<_>>()))
}
