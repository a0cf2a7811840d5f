//! Figures for Prometheus: what this process has done, and how the whole installation stands.
//!
//! Users' alerts depend on these names. A label's values come from our own code or the settings.

mod instruments;
mod process;
mod standing;

use std::time::Duration;

use holdbay_config::CheckName;
use holdbay_reviewer::CheckStatus;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use strum::{Display, VariantArray};

pub use instruments::{Durations, Presence};

use crate::model::{PromotionStatus, Timestamp};
use crate::{Gateway, Member, Result};

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Debug)]
pub(crate) struct Metrics {
    started_at: Timestamp,
    pushes: Family<Labels<1>, Counter>,
    reviews: Family<Labels<2>, Counter>,
    review_durations: Durations<Labels<1>>,
    promotions: Family<Labels<1>, Counter>,
    waiters: Gauge,
}

#[derive(Clone, Copy, Debug, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum PushOutcome {
    /// At least one of its refs came in.
    Accepted,
    Refused,
    /// The fault was ours.
    Failed,
}

impl Gateway {
    /// The figures as they are now. Any role may read them.
    pub async fn metrics(&self, _: &Member) -> Result<Registry> {
        let census = self.0.store.read().await?.census().await?;
        let mut registry = Registry::default();
        self.0.metrics.register(&mut registry);
        standing::register(&census, &mut registry);
        process::register(self.0.metrics.started_at, &mut registry);
        Ok(registry)
    }
}

impl Metrics {
    pub(crate) fn count_push(&self, outcome: PushOutcome) {
        self.pushes.get_or_create(&label("outcome", &outcome)).inc();
    }

    pub(crate) fn count_review(&self, check: CheckName, status: CheckStatus, took: Duration) {
        let labels = [("check", check.to_string()), ("status", status.to_string())];
        self.reviews.get_or_create(&labels).inc();
        self.review_durations.observe(&label("check", &check), took);
    }

    pub(crate) fn count_promotion(&self, outcome: PromotionStatus) {
        self.promotions.get_or_create(&label("outcome", &outcome)).inc();
    }

    pub(crate) fn waiter(&self) -> Presence {
        Presence::in_gauge(&self.waiters)
    }

    fn register(&self, registry: &mut Registry) {
        // A series that first appears at 1 shows no increase, and an alert would miss it.
        for outcome in PushOutcome::VARIANTS {
            self.pushes.get_or_create_owned(&label("outcome", outcome));
        }
        for outcome in [PromotionStatus::Done, PromotionStatus::Refused, PromotionStatus::Failed] {
            self.promotions.get_or_create_owned(&label("outcome", &outcome));
        }
        registry.register("holdbay_pushes", "Pushes by agents", self.pushes.clone());
        registry.register("holdbay_reviews", "Checks that ran to an end", self.reviews.clone());
        registry.register(
            "holdbay_review_duration_seconds",
            "Time that a check took",
            self.review_durations.family(),
        );
        registry.register("holdbay_promotions", "Promotions that ended", self.promotions.clone());
        registry.register("holdbay_waiting_agents", "Agents in a wait", self.waiters.clone());
    }
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            started_at: Timestamp::now(),
            pushes: Family::default(),
            reviews: Family::default(),
            review_durations: Durations::default(),
            promotions: Family::default(),
            waiters: Gauge::default(),
        }
    }
}

fn label(name: &'static str, value: &impl ToString) -> Labels<1> {
    [(name, value.to_string())]
}
