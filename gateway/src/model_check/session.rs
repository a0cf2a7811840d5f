//! What the reviewer gets from the gateway: a model within the day's budget, and a stored cache.

use std::time::Duration;

use holdbay_config::ModelSettings;
use holdbay_reviewer::agent::{Cache, Model, ModelError, Reply, Request, Stop, Turn};
use tokio::runtime::Handle;

use crate::checks::Run;
use crate::model::Timestamp;
use crate::model_client::ModelClient;
use crate::{Gateway, Result};

const CACHE_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// For requests whose tokens nobody counted.
const BYTES_PER_TOKEN: u64 = 3;

/// Its methods block, so it belongs on a thread of its own.
pub(super) struct Session {
    pub(super) gateway: Gateway,
    pub(super) run: Run,
    pub(super) settings: ModelSettings,
    pub(super) client: ModelClient,
    pub(super) runtime: Handle,
}

impl Model for Session {
    fn complete(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        self.runtime.block_on(async {
            // The most that it can cost is set aside first, so reviews cannot overspend together.
            let prompt_bytes = prompt_bytes(request);
            let (day, most) = (Timestamp::now().day(), prompt_bytes + request.output_tokens);
            self.set_aside(day, most).await?;

            let asked = self.run.cancellation.run_until_cancelled(self.client.ask(request)).await;
            let guess = |reply_bytes: usize| (prompt_bytes + reply_bytes as u64) / BYTES_PER_TOKEN;
            let spent = match &asked {
                Some(Ok(reply)) if reply.usage.input_tokens > 0 => reply.usage.total(),
                Some(Ok(reply)) if reply.stop == Stop::OutputLimit => {
                    guess(0) + request.output_tokens
                }
                Some(Ok(reply)) => guess(reply.payload.to_string().len()),
                Some(Err(unanswered)) if !unanswered.may_be_billed => 0,
                Some(Err(_)) | None => guess(0),
            };
            if let Err(error) = self.settle(day, most, spent).await {
                tracing::warn!(%error, "cannot record a request's cost; it counts at its highest");
            }
            asked.ok_or(ModelError::Cancelled)?.map_err(|unanswered| unanswered.error)
        })
    }
}

impl Session {
    async fn set_aside(&self, day: i64, tokens: u64) -> Result<(), ModelError> {
        let booked = self.gateway.with_room(|| self.book(day, tokens));
        match self.run.cancellation.run_until_cancelled(booked).await {
            Some(Ok(verdict)) => verdict,
            Some(Err(error)) => Err(ModelError::Failed(format!("cannot keep the budget: {error}"))),
            None => Err(ModelError::Cancelled),
        }
    }

    /// The inner error says why the request must not be made.
    async fn book(&self, day: i64, tokens: u64) -> Result<Result<(), ModelError>> {
        let mut tx = self.gateway.0.store.write().await?;
        self.run.cancel_if_unwanted(&mut tx).await?;
        if self.run.cancellation.is_cancelled() {
            return Ok(Err(ModelError::Cancelled));
        }
        let budget = self.settings.tokens_per_day;
        if tx.book_tokens(day, tokens, 0).await? > budget {
            return Ok(Err(ModelError::BudgetSpent(format!(
                "today's budget of {budget} tokens has no room for a request of up to {tokens}: \
                 raise `tokens_per_day`, or wait for midnight UTC"
            ))));
        }
        tx.commit().await.map(Ok)
    }

    async fn settle(&self, day: i64, set_aside: u64, spent: u64) -> Result<()> {
        let mut tx = self.gateway.0.store.write().await?;
        tx.book_tokens(day, spent, set_aside).await?;
        tx.commit().await
    }
}

/// Each task has its own, since an answer may tell of files that another task must not see.
impl Cache for Session {
    fn get(&self, key: &str) -> Option<String> {
        let read = async {
            self.gateway.0.store.read().await?.cached_answer(self.run.change.task_id, key).await
        };
        let found = self.runtime.block_on(read);
        found.inspect_err(|error| tracing::warn!(%error, "cannot read the model's cache")).ok()?
    }

    fn put(&self, key: &str, value: &str) {
        let write = async {
            let mut tx = self.gateway.0.store.write().await?;
            tx.drop_cached_answers(Timestamp::now().minus(CACHE_LIFETIME)).await?;
            tx.cache_answer(self.run.change.task_id, key, value).await?;
            tx.commit().await
        };
        if let Err(error) = self.runtime.block_on(write) {
            tracing::warn!(%error, "cannot write to the model's cache");
        }
    }
}

/// No token is shorter than a byte, so this also bounds the prompt's tokens.
fn prompt_bytes(request: &Request<'_>) -> u64 {
    let turns = request.turns.iter().map(|turn| match turn {
        Turn::User(text) => text.len(),
        Turn::Assistant(reply) => reply.payload.to_string().len(),
        Turn::ToolResults(results) => results.iter().map(|result| result.content.len()).sum(),
    });
    let tools =
        request.tools.iter().map(|it| it.description.len() + it.parameters.to_string().len());
    let fixed = request.system.len() + request.schema.to_string().len();
    (fixed + turns.chain(tools).sum::<usize>()) as u64
}
