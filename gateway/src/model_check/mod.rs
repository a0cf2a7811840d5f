//! The model's check: what its review is given, and what people read of it afterwards.

mod consult;
mod session;

use holdbay_reviewer::agent::Transcript;

use crate::model::{Change, ChangeId, ModelReview};
use crate::store::Tx;
use crate::{Error, Gateway, Result};

impl Gateway {
    /// What was said in the model's latest review of one revision.
    pub async fn transcript(&self, change: ChangeId, number: i64) -> Result<Transcript> {
        let mut tx = self.0.store.read().await?;
        let revision = tx.revision_numbered(change, number).await?;
        tx.transcript(revision.id).await?.ok_or_else(|| {
            Error::not_found(format!("no model has reviewed revision {number} of change {change}"))
                .with_hint(format!("`holdbay show {change}` tells how its checks stand."))
        })
    }

    pub(crate) async fn model_review(
        &self,
        tx: &mut Tx,
        change: &Change,
    ) -> Result<Option<ModelReview>> {
        let review = tx.model_review(change.facts.revision.id).await?;
        Ok(review.map(|review| {
            // Today's prices say nothing about another model.
            let settings = self.0.config.model.as_ref().filter(|it| it.name == review.model);
            let cost = settings.and_then(|it| it.prices).map(|prices| review.usage.cost(prices));
            ModelReview { cost, ..review }
        }))
    }
}
