//! The figures that are read from the store, and so are the same on every node.

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::{Labels, label};
use crate::State;
use crate::model::Timestamp;
use crate::store::{Census, Work};

const OPEN_STATES: [State; 6] = [
    State::Reviewing,
    State::NeedsWork,
    State::Ready,
    State::Approved,
    State::Promoting,
    State::Promoted,
];

pub(super) fn register(census: &Census, registry: &mut Registry) {
    let changes = gauges("state", &OPEN_STATES, &census.open_changes);
    registry.register("holdbay_open_changes", "Changes that are not merged or closed", changes);
    let tasks = ConstGauge::new(census.live_tasks);
    registry.register("holdbay_live_tasks", "Tasks whose token works", tasks);
    let jobs = gauges("kind", &Work::KINDS, &census.jobs);
    registry.register("holdbay_jobs", "Jobs that wait or run", jobs);
    let age = census.oldest_job.map_or(0.0, |queued| Timestamp::now().since(queued).as_secs_f64());
    registry.register(
        "holdbay_oldest_job_age_seconds",
        "Time since the oldest of those jobs was queued",
        ConstGauge::new(age),
    );
    let mirrors = ConstGauge::new(census.failing_mirrors);
    registry.register("holdbay_failing_mirrors", "Repos whose last sync failed", mirrors);
}

/// A value with no rows is shown as zero, and not left out.
fn gauges(
    name: &'static str,
    values: &[impl ToString],
    counts: &[(String, i64)],
) -> Family<Labels<1>, Gauge> {
    let family = Family::<_, Gauge>::default();
    for value in values {
        family.get_or_create(&label(name, value)).set(0);
    }
    for (value, count) in counts {
        family.get_or_create(&label(name, value)).set(*count);
    }
    family
}
