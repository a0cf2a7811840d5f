//! Two ways to measure, which `web` uses too.

use std::hash::Hash;
use std::time::Duration;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;

/// In seconds, from a page to a test run.
const BUCKETS: [f64; 12] = [0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0];

/// A histogram for each set of labels.
#[derive(Debug)]
pub struct Durations<L>(Family<L, Histogram>);

/// Counts as one in a gauge for as long as it lives.
#[derive(Debug)]
pub struct Presence(Gauge);

impl<L: Clone + Eq + Hash> Durations<L> {
    pub fn observe(&self, labels: &L, took: Duration) {
        self.0.get_or_create(labels).observe(took.as_secs_f64());
    }

    pub fn family(&self) -> Family<L, Histogram> {
        self.0.clone()
    }
}

impl<L: Clone + Eq + Hash> Default for Durations<L> {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(BUCKETS)))
    }
}

impl Presence {
    pub fn in_gauge(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.dec();
    }
}
