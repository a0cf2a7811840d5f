//! The process itself, under the names that Prometheus's own clients use.

use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use crate::model::Timestamp;

pub(super) fn register(started_at: Timestamp, registry: &mut Registry) {
    let start = ConstGauge::new(started_at.since(Timestamp(0)).as_secs_f64());
    registry.register("process_start_time_seconds", "Start of the process, in Unix time", start);
    if let Some(bytes) = resident_bytes() {
        let memory = ConstGauge::new(bytes);
        registry.register("process_resident_memory_bytes", "Memory, without that of git", memory);
    }
    let version = ("version".into(), env!("CARGO_PKG_VERSION").into());
    let labelled = registry.sub_registry_with_label(version);
    labelled.register("holdbay_build_info", "The version that runs", ConstGauge::new(1));
}

/// Only Linux has this file.
fn resident_bytes() -> Option<i64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let amount = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"))?;
    Some(amount.trim().parse::<i64>().ok()? * 1024)
}
