//! What the server takes of the machine, as `/proc` tells it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use procfs::process::Process;

use crate::support::Server;

const SAMPLE_EVERY: Duration = Duration::from_millis(100);
/// Longer than the server leaves due work unnoticed.
const QUIET_FOR: Duration = Duration::from_secs(2);

pub(crate) struct Usage(Process);

impl Usage {
    pub(crate) fn of(server: &Server) -> Self {
        Self(Process::new(server.id().as_raw_pid()).unwrap())
    }

    /// The most that the server alone has had resident since its start, in bytes.
    pub(crate) fn peak_memory(&self) -> u64 {
        self.0.status().unwrap().vmhwm.unwrap() * 1024
    }

    /// Also returns the most that the server and its descendants had resident together meanwhile.
    pub(crate) fn watching_family<R>(&self, work: impl FnOnce() -> R) -> (R, u64) {
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let peak = scope.spawn(|| {
                let mut peak = 0;
                while !is_over.load(Ordering::Relaxed) {
                    peak = peak.max(family_memory(self.0.pid));
                    thread::sleep(SAMPLE_EVERY);
                }
                peak
            });
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            is_over.store(true, Ordering::Relaxed);
            (outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)), peak.join().unwrap())
        })
    }

    /// Waits until the server uses under a twentieth of a core, and says for how long it used more.
    pub(crate) fn wait_until_quiet(&self) -> Duration {
        let started = Instant::now();
        loop {
            let (busy_for, before) = (started.elapsed(), self.cpu_time());
            assert!(busy_for < Duration::from_mins(10), "the server does not come to rest");
            thread::sleep(QUIET_FOR);
            if self.cpu_time() < before + QUIET_FOR / 20 {
                return busy_for;
            }
        }
    }

    fn cpu_time(&self) -> Duration {
        let stat = self.0.stat().unwrap();
        Duration::from_millis((stat.utime + stat.stime) * 1000 / procfs::ticks_per_second())
    }
}

/// Pages that processes share are counted for each, so this errs on the high side.
fn family_memory(id: i32) -> u64 {
    // It may have ended since its parent named it.
    let Ok(process) = Process::new(id) else { return 0 };
    let own = process.statm().map_or(0, |statm| statm.resident * procfs::page_size());
    let threads = process.tasks().into_iter().flatten().flatten();
    let children = threads.flat_map(|thread| thread.children().unwrap_or_default());
    own + children.map(|child| family_memory(child.cast_signed())).sum::<u64>()
}
