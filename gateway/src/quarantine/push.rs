//! A push from first byte to verdict.
//!
//! The whole body is taken in first, so that a slow client holds nothing that others need.
//! After that, the order is what makes it durable: objects, then the row with its review job, then
//! the pin and the branch, and only then `ok`.

use holdbay_reviewer::text::safe_line;
use tokio::io::{AsyncRead, AsyncReadExt};
use tracing::Instrument;

use super::admit::Admitted;
use super::refusal::Refusal;
use super::reply;
use super::request::PushRequest;
use super::vet::{self, Ruling, Tip};
use crate::access::ensure_active;
use crate::agents::{SummaryText, after_push};
use crate::limits::{Filled, Share, Spooled};
use crate::metrics::PushOutcome;
use crate::model::{Action, Revision};
use crate::store::{Job, Lock, Tx};
use crate::{Agent, ErrorKind, Gateway, Limit, Result, blocking, policy};

const REFUSALS_LOGGED: usize = 5;
/// How much of a push is read and thrown away, so that its sender gets to see the refusal.
const MOST_DRAINED: u64 = 16 << 30;
/// Git's own words for a missing parent name no cause.
const IF_SHALLOW: &str = "Your clone is shallow, and may lack commits that Holdbay lacks too. Run \
                          `git fetch --unshallow` from where you cloned it, then push again.\n";

/// A pushed tip that now has its row.
struct Held {
    tip: Tip,
    revision: Revision,
    /// `None` when the push repeats one whose reply was lost.
    review: Option<Job>,
}

impl Gateway {
    pub async fn advertise_for_push(&self, agent: &Agent) -> Result<Vec<u8>> {
        // Git shows the words of an error here, and only the status of one at the push itself.
        let _transfer = self.begin_transfer(agent.client())?;
        let storage = self.storage_of(agent);
        blocking(move || Ok(reply::advertisement(&vet::branches(&storage.open()?)?))).await
    }

    /// Takes the body of a `git-receive-pack` request, and returns that of the reply.
    pub async fn receive_push(
        &self,
        agent: Agent,
        body: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<Vec<u8>> {
        self.answer_push(agent, body).await.inspect_err(|error| {
            let outcome = if error.is_ours() { PushOutcome::Failed } else { PushOutcome::Refused };
            self.0.metrics.count_push(outcome);
        })
    }

    async fn answer_push(
        &self,
        agent: Agent,
        mut body: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<Vec<u8>> {
        let transfer = self.begin_transfer(agent.client())?;
        let request = PushRequest::read(&mut body).await?;
        // Before a large push, git sends an empty one to see whether it will be let in.
        if request.commands.is_empty() {
            return Ok(Vec::new());
        }
        let names: Vec<Vec<u8>> = request.commands.iter().map(|it| it.name.clone()).collect();
        let has_side_band = request.has_side_band;
        let outcome = self.spool_and_push(agent, transfer, request, body).await;
        match outcome.map_err(|error| self.blaming_disk(error)) {
            Err(error) if error.kind() == ErrorKind::DiskFull => {
                tracing::error!(%error, "refusing a push");
                self.0.metrics.count_push(PushOutcome::Failed);
                let refused = |name| Ruling { name, outcome: Err(Refusal::DiskFull) };
                let rulings: Vec<Ruling> = names.into_iter().map(refused).collect();
                Ok(reply::outcome(&rulings, "", has_side_band))
            }
            outcome => outcome,
        }
    }

    async fn spool_and_push(
        &self,
        agent: Agent,
        transfer: Share,
        request: PushRequest,
        mut body: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<Vec<u8>> {
        let limits = self.limits();
        let filled = self.spool(agent.client()).fill(&mut body, limits.push_size.0).await;
        // Git shows no reason for a refusal until it has sent everything.
        if !matches!(filled, Ok(Filled::Whole(_))) {
            tokio::io::copy(&mut body.take(MOST_DRAINED), &mut tokio::io::sink()).await.ok();
        }
        let pack = match filled? {
            Filled::Whole(pack) => Ok(pack),
            Filled::TooLong => Err(Limit::PushSize.passed(limits)),
            Filled::NoRoom => Err(Limit::DiskPerTask.passed(limits)),
        };
        let span = tracing::info_span!("push", task = %agent.task().id);
        let gateway = self.clone();
        let push = async move {
            let _transfer = transfer;
            gateway.push(&agent, request, pack).await
        };
        self.detached(push.instrument(span)).await
    }

    async fn push(
        &self,
        agent: &Agent,
        request: PushRequest,
        pack: Result<Spooled>,
    ) -> Result<Vec<u8>> {
        let lock = self.0.store.lock(Lock::Task(agent.task().id)).await;
        let Admitted { repository, mut rulings, tips, complaints } =
            self.admit(agent, request.commands, request.is_atomic, pack).await?;
        let (summary, remarks) = request.options.vet();
        let mut message = complaints + &remarks;
        let has_bad_objects = |it: &Ruling| matches!(it.outcome, Err(Refusal::BadObjects { .. }));
        if request.is_shallow && rulings.iter().any(has_bad_objects) {
            message.push_str(IF_SHALLOW);
        }
        let held = self.hold(agent, tips, &mut rulings, summary.as_ref()).await?;
        let storage = self.storage_of(agent);
        let held = blocking(move || {
            for Held { tip, revision, .. } in &held {
                storage.pin(&repository, revision)?;
                storage.write_ref(&repository, &tip.branch.full_ref(), tip.commit)?;
            }
            Ok(held)
        })
        .await?;
        drop(lock);

        let reviews: Vec<_> =
            held.iter().filter_map(|held| Some(self.start(held.review?))).collect();
        let all_reviewed = async {
            for review in reviews {
                review.await.ok();
            }
        };
        tokio::time::timeout(self.0.config.server.review_wait, all_reviewed).await.ok();

        let mut tx = self.0.store.read().await?;
        for Held { revision, .. } in &held {
            message.push_str(&after_push(&mut tx, revision.change_id).await?);
        }
        let outcome = if held.is_empty() { PushOutcome::Refused } else { PushOutcome::Accepted };
        self.0.metrics.count_push(outcome);
        Ok(reply::outcome(&rulings, &message, request.has_side_band))
    }

    /// Makes a revision of each tip that was let in.
    async fn hold(
        &self,
        agent: &Agent,
        mut titled: Vec<(Tip, String)>,
        rulings: &mut [Ruling],
        summary: Option<&SummaryText>,
    ) -> Result<Vec<Held>> {
        let mut tx = self.0.store.write().await?;
        let task = tx.task(agent.task().id).await?;
        // An upload can outlast its token.
        if let Err(error) = ensure_active(&task) {
            let refusal = Refusal::TokenEnded { reason: error.explained().replace('\n', ". ") };
            for ruling in rulings.iter_mut() {
                ruling.refuse(refusal.clone());
            }
            titled.clear();
        }
        let mut held = Vec::new();
        for (tip, title) in titled {
            held.push(self.record(&mut tx, agent, tip, &title).await?);
        }
        for Held { revision, review, .. } in &held {
            // A push that only repeats another changes nothing.
            if review.is_none() {
                continue;
            }
            task.note_push(&mut tx).await?;
            if let Some(summary) = summary {
                tx.store_agent_summary(revision, summary.as_str()).await?;
            }
        }
        log_refusals(&mut tx, agent, rulings).await?;
        tx.commit().await?;
        Ok(held)
    }

    async fn record(&self, tx: &mut Tx, agent: &Agent, tip: Tip, title: &str) -> Result<Held> {
        let task = agent.task();
        let (change, was_blocked) = match tx.open_change_on(task.id, &tip.branch).await? {
            Some(change) if change.commit_id == tip.commit => {
                let revision = tx.revision_numbered(change.id, change.revision).await?;
                return Ok(Held { tip, revision, review: None });
            }
            Some(change) => (change.id, policy::is_blocked(&change.blockers)),
            None => (tx.insert_change(task.id, &tip.branch).await?, false),
        };
        tx.count_try(change, was_blocked, self.0.config.stuck_after(task.repo.as_str())).await?;
        let revision = tx.insert_revision(change, tip.commit, title).await?;
        let review = self.queue_review(tx, &task.repo, &revision).await?;
        let summary = tx.settle(change).await?.summary;
        let detail = format!("pushed revision {} to {}", revision.number, tip.branch);
        tx.log(agent.actor().did(Action::Pushed, detail).in_change(&summary)).await?;
        tracing::info!(%change, revision = revision.number, commit = %tip.commit, "holding a revision");
        Ok(Held { tip, revision, review: Some(review) })
    }
}

async fn log_refusals(tx: &mut Tx, agent: &Agent, rulings: &[Ruling]) -> Result<()> {
    let refused =
        rulings.iter().filter_map(|ruling| Some((&ruling.name, ruling.outcome.as_ref().err()?)));
    for (name, refusal) in refused.take(REFUSALS_LOGGED) {
        let name = safe_line(&String::from_utf8_lossy(name));
        tracing::info!(name, %refusal, "refusing a pushed ref");
        let detail = format!("was refused a push to {name}: {refusal}");
        tx.log(agent.actor().did(Action::PushRefused, detail).in_task(agent.task())).await?;
    }
    Ok(())
}
