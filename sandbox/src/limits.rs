//! Limits on time, memory and processes, watched from outside where a job cannot interfere.
//!
//! An ordinary user gets no control group on many machines, and a limit on address space breaks
//! Node.js and the JVM. So the job's processes are counted, and it is ended once it is over.

use std::time::Duration;

use bytesize::GIB;
use holdbay_config::SandboxSettings;
use rustix::process::Pid;

use crate::{Ending, processes};

const PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    /// In bytes, for all of a job's processes together.
    pub memory: u64,
    /// Threads count, as they do in a control group.
    pub processes: u32,
}

impl From<&SandboxSettings> for Limits {
    fn from(settings: &SandboxSettings) -> Self {
        Self {
            time: settings.time_limit.unwrap_or(Duration::from_hours(8)),
            memory: settings.memory_limit.unwrap_or(8 * GIB),
            processes: settings.process_limit.map_or(4096, u32::from),
        }
    }
}

impl Limits {
    /// Completes once the descendants of `root` take more than they may.
    pub(crate) async fn exceeded_under(self, root: Pid) -> Ending {
        loop {
            tokio::time::sleep(PAUSE).await;
            let usage = tokio::task::spawn_blocking(move || processes::usage_under(root));
            let usage = usage.await.unwrap_or_default();
            if usage.threads > u64::from(self.processes) {
                return Ending::TooManyProcesses(self.processes);
            }
            if usage.memory > self.memory {
                return Ending::OutOfMemory(self.memory);
            }
        }
    }
}
