//! Turns the signals that would end this process into a request to stop, so that a run can tidy up.

use std::io;
use std::sync::{Arc, OnceLock};

use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Default)]
pub(super) struct Signals {
    first: Arc<OnceLock<u8>>,
    /// Cancelled by the first signal.
    pub(super) stop: CancellationToken,
    /// Cancelled by a Ctrl-C after that. A terminal that closes can send its own signal twice.
    pub(super) give_up: CancellationToken,
}

impl Signals {
    pub(super) fn watch(runtime: &Handle) -> io::Result<Self> {
        let (signals, _entered) = (Self::default(), runtime.enter());
        let hangup = (!is_under_nohup()).then(SignalKind::hangup);
        for kind in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup) {
            let (mut arrivals, signals) = (signal(kind)?, signals.clone());
            runtime.spawn(async move {
                while arrivals.recv().await.is_some() {
                    signals.receive(kind);
                }
            });
        }
        Ok(signals)
    }

    /// As a shell gives it for a command that the first signal ended.
    pub(super) fn exit_status(&self) -> Option<u8> {
        self.first.get().copied()
    }

    fn receive(&self, kind: SignalKind) {
        let status = u8::try_from(128 + kind.as_raw_value()).unwrap_or(u8::MAX);
        if self.first.set(status).is_err() && kind == SignalKind::interrupt() {
            self.give_up.cancel();
        }
        self.stop.cancel();
    }
}

/// Listening for a signal would undo our parent's order to ignore it.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    mask >> (SignalKind::hangup().as_raw_value() - 1) & 1 == 1
}
