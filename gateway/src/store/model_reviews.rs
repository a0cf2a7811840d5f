//! The model's reviews, the answers that it need not give twice, and what it has cost.

use holdbay_reviewer::agent::{Outcome, Transcript, Usage};
use sqlx::{query, query_as, query_scalar};

use super::{Json, Tx};
use crate::Result;
use crate::model::{ModelReview, RevisionId, TaskId, Timestamp};

impl Tx {
    /// Replaces what an earlier run said. Its usage stays.
    pub(crate) async fn store_model_outcome(
        &mut self,
        revision: RevisionId,
        outcome: &Outcome,
    ) -> Result<()> {
        let transcript = Some(&outcome.transcript).filter(|it| !it.conversations.is_empty());
        query(
            "INSERT INTO model_reviews VALUES ($1, $2, $3, $4, 0, 0, 0, $5)
             ON CONFLICT (revision_id) DO UPDATE
             SET model = $2, summary = $3, look_first = $4, transcript = $5",
        )
        .bind(revision)
        .bind(&outcome.transcript.model)
        .bind(&outcome.summary)
        .bind(Json::of(&outcome.look_first)?)
        .bind(transcript.map(serde_json::to_string).transpose()?)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Makes the revision one that no model was asked about.
    pub(crate) async fn forget_model_outcome(&mut self, revision: RevisionId) -> Result<()> {
        let update = query("UPDATE model_reviews SET transcript = NULL WHERE revision_id = $1");
        update.bind(revision).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn add_model_usage(
        &mut self,
        revision: RevisionId,
        usage: Usage,
    ) -> Result<()> {
        query(
            "INSERT INTO model_reviews AS m VALUES ($1, '', '', '[]', $2, $3, $4, NULL)
             ON CONFLICT (revision_id) DO UPDATE SET input_tokens = m.input_tokens + $2,
                 cached_input_tokens = m.cached_input_tokens + $3,
                 output_tokens = m.output_tokens + $4",
        )
        .bind(revision)
        .bind(signed(usage.input_tokens))
        .bind(signed(usage.cached_input_tokens))
        .bind(signed(usage.output_tokens))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// `None` unless a model was asked.
    pub(crate) async fn model_review(
        &mut self,
        revision: RevisionId,
    ) -> Result<Option<ModelReview>> {
        let found = query_as(
            "SELECT model, summary, look_first, input_tokens, cached_input_tokens, output_tokens
             FROM model_reviews WHERE revision_id = $1 AND transcript IS NOT NULL",
        );
        let row: Option<(String, String, Json, i64, i64, i64)> =
            found.bind(revision).fetch_optional(self.connection()).await?;
        let Some((model, summary, look_first, input, cached, output)) = row else {
            return Ok(None);
        };
        let usage = Usage {
            input_tokens: input.unsigned_abs(),
            cached_input_tokens: cached.unsigned_abs(),
            output_tokens: output.unsigned_abs(),
        };
        let look_first = look_first.try_into()?;
        Ok(Some(ModelReview { model, summary, look_first, usage, cost: None }))
    }

    pub(crate) async fn transcript(&mut self, revision: RevisionId) -> Result<Option<Transcript>> {
        let found = query_scalar(
            "SELECT transcript FROM model_reviews WHERE revision_id = $1 AND transcript IS NOT NULL",
        );
        let text: Option<String> = found.bind(revision).fetch_optional(self.connection()).await?;
        Ok(text.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// Returns the day's new total.
    pub(crate) async fn book_tokens(&mut self, day: i64, spent: u64, returned: u64) -> Result<u64> {
        let upsert = query_scalar(
            "INSERT INTO model_spending VALUES ($1, $2)
             ON CONFLICT (day) DO UPDATE SET tokens = model_spending.tokens + $2 RETURNING tokens",
        );
        let upsert = upsert.bind(day).bind(signed(spent) - signed(returned));
        let total: i64 = upsert.fetch_one(self.connection()).await?;
        Ok(total.try_into().unwrap_or(0))
    }

    pub(crate) async fn cached_answer(
        &mut self,
        task: TaskId,
        key: &str,
    ) -> Result<Option<String>> {
        let found =
            query_scalar("SELECT answer FROM model_answers WHERE task_id = $1 AND key = $2");
        Ok(found.bind(task).bind(key).fetch_optional(self.connection()).await?)
    }

    pub(crate) async fn cache_answer(
        &mut self,
        task: TaskId,
        key: &str,
        answer: &str,
    ) -> Result<()> {
        let upsert = query(
            "INSERT INTO model_answers VALUES ($1, $2, $3, $4)
             ON CONFLICT (task_id, key) DO UPDATE SET stored_at = $3, answer = $4",
        );
        let upsert = upsert.bind(task).bind(key).bind(Timestamp::now()).bind(answer);
        upsert.execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn drop_cached_answers(&mut self, before: Timestamp) -> Result<()> {
        let delete = query("DELETE FROM model_answers WHERE stored_at < $1");
        delete.bind(before).execute(self.connection()).await?;
        Ok(())
    }
}

/// Capped far above any real count, so that sums of these stay within a column.
fn signed(tokens: u64) -> i64 {
    tokens.min(1 << 40).cast_signed()
}
