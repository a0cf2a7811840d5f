//! A push from first byte to verdict.
//!
//! The order is what makes it durable: objects, then the row with its review job, then the pin
//! and the branch, and only then `ok`.

use holdbay_reviewer::text::safe_line;
use tokio::io::AsyncRead;
use tracing::Instrument;

use super::receive_pack::{STALL_LIMIT, drain, receive_pack};
use super::refusal::Refusal;
use super::request::PushRequest;
use super::storage::TaskStorage;
use super::vet::{self, Ruling, Tip};
use super::{reply, title};
use crate::access::ensure_active;
use crate::agents::{SummaryText, after_push};
use crate::model::{Action, BranchName, Revision};
use crate::store::{Job, Lock, Tx};
use crate::{Agent, Error, Gateway, Result, blocking, policy};

const REFUSALS_LOGGED: usize = 5;

/// A pushed tip that now has its row.
struct Held {
    tip: Tip,
    revision: Revision,
    /// `None` when the push repeats one whose reply was lost.
    review: Option<Job>,
}

impl Gateway {
    pub async fn advertise_for_push(&self, agent: &Agent) -> Result<Vec<u8>> {
        let storage = self.storage_of(agent);
        blocking(move || Ok(reply::advertisement(&vet::branches(&storage.open()?)?))).await
    }

    /// Takes the body of a `git-receive-pack` request, and returns that of the reply.
    pub async fn receive_push(
        &self,
        agent: Agent,
        mut body: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<Vec<u8>> {
        let head = tokio::time::timeout(STALL_LIMIT, PushRequest::read(&mut body)).await;
        let request = head.map_err(|_| Error::invalid("the push stalled before its pack"))??;
        // Before a large push, git sends an empty one to see whether it will be let in.
        if request.commands.is_empty() {
            return Ok(Vec::new());
        }
        let span = tracing::info_span!("push", task = %agent.task().id);
        let gateway = self.clone();
        self.detached(async move { gateway.push(&agent, request, body).await }.instrument(span))
            .await
    }

    async fn push(
        &self,
        agent: &Agent,
        request: PushRequest,
        mut body: impl AsyncRead + Unpin,
    ) -> Result<Vec<u8>> {
        let lock = self.0.store.lock(Lock::Task(agent.task().id)).await;
        let admitted = self.admit(agent, &request, &mut body).await;
        drain(&mut body).await;
        let (mut rulings, mut message) = admitted?;
        let (summary, remarks) = request.options.vet();
        message.push_str(&remarks);
        let held = self.hold(agent, &mut rulings, summary.as_ref()).await?;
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
        Ok(reply::outcome(&rulings, &message, request.has_side_band))
    }

    /// Takes in the objects of the refs that may come in. Also returns git's complaints.
    async fn admit(
        &self,
        agent: &Agent,
        request: &PushRequest,
        pack: &mut (impl AsyncRead + Unpin),
    ) -> Result<(Vec<Ruling>, String)> {
        let is_atomic = request.is_atomic;
        let (storage, commands) = (self.storage_of(agent), request.commands.clone());
        let mut rulings = blocking(move || {
            storage.sweep()?;
            vet::vet_commands(&storage.open()?, commands)
        })
        .await?;
        if is_atomic {
            vet::enforce_atomic(&mut rulings);
        }
        if !rulings.iter().any(|ruling| ruling.outcome.is_ok()) {
            return Ok((rulings, String::new()));
        }

        let storage = self.storage_of(agent);
        let complaints = receive_pack(&self.0.git, &storage, &request.shallow, &mut rulings, pack);
        let complaints = complaints.await?.lines().flat_map(|line| [line, "\n"]).collect();
        let (mirror, base) = (self.mirror(&agent.task().repo_folder), agent.task().base.clone());
        blocking(move || {
            let forges_tip = mirror.tip(&base)?;
            vet::vet_tips(&storage.open()?, &base, forges_tip, &mut rulings)?;
            if is_atomic {
                vet::enforce_atomic(&mut rulings);
            }
            storage.clear_staging()?;
            Ok((rulings, complaints))
        })
        .await
    }

    /// Makes a revision of each tip that was let in.
    async fn hold(
        &self,
        agent: &Agent,
        rulings: &mut [Ruling],
        summary: Option<&SummaryText>,
    ) -> Result<Vec<Held>> {
        let storage = self.storage_of(agent);
        let tips: Vec<Tip> = rulings.iter().filter_map(Ruling::tip).cloned().collect();
        let base = agent.task().base.clone();
        let mut titled = blocking(move || with_titles(&storage, &base, tips)).await?;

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

        let storage = self.storage_of(agent);
        blocking(move || {
            let repository = storage.open()?;
            for Held { tip, revision, .. } in &held {
                storage.pin(&repository, revision)?;
                storage.write_ref(&repository, &tip.branch.full_ref(), tip.commit)?;
            }
            Ok(held)
        })
        .await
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

    fn storage_of(&self, agent: &Agent) -> TaskStorage {
        self.task_storage(&agent.task().repo_folder, agent.task().id)
    }
}

fn with_titles(
    storage: &TaskStorage,
    base: &BranchName,
    tips: Vec<Tip>,
) -> Result<Vec<(Tip, String)>> {
    let repository = storage.open()?;
    let titled = |tip: Tip| title::of(&repository, base, tip.commit).map(|title| (tip, title));
    tips.into_iter().map(titled).collect()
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
