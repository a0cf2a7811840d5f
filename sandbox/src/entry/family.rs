//! The job's first process and all that descend from it.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, kill_process,
    kill_process_group, setrlimit, wait,
};
use tokio::sync::oneshot;

use crate::processes;
use crate::protocol::Order;
use crate::supervisor::shell_status;

/// The kernel may count the same user's other processes too.
const ROOM_FOR_OTHERS: u64 = 2048;
/// A process of another user, started by a set-uid program, cannot be killed at all.
const KILLING_ROUNDS: u32 = 100;

pub(super) struct Family {
    first: Pid,
    status: oneshot::Receiver<u8>,
}

impl Family {
    pub(super) fn start(mut command: Command, order: &Order) -> io::Result<Self> {
        // So that a daemon stays our descendant. Where it fails, the sandbox's end takes them all.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(getpid())).ok();
        cap_processes(order.process_limit);

        let first = Pid::from_child(&command.process_group(0).spawn()?);
        if order.has_terminal {
            // Ctrl-C must reach the job alone. It may have been stopped for reading too early.
            rustix::termios::tcsetpgrp(io::stdin(), first).ok();
            kill_process_group(first, Signal::CONT).ok();
        }
        let (sender, status) = oneshot::channel();
        std::thread::spawn(move || reap(first, sender));
        Ok(Self { first, status })
    }

    pub(super) async fn first_ended(&mut self) -> u8 {
        (&mut self.status).await.unwrap_or(u8::MAX)
    }

    pub(super) fn ask_to_end(&self) {
        kill_process_group(self.first, Signal::TERM).ok();
    }

    pub(super) async fn end(self) {
        for _ in 0..KILLING_ROUNDS {
            let left = processes::descendants(getpid());
            if left.is_empty() {
                return;
            }
            for pid in left {
                kill_process(pid, Signal::KILL).ok();
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

/// Processes can multiply faster than the supervisor counts them, so the kernel holds a ceiling.
fn cap_processes(limit: u32) {
    let wanted = u64::from(limit) + ROOM_FOR_OTHERS;
    let ceiling = Some(getrlimit(Resource::Nproc).maximum.map_or(wanted, |most| most.min(wanted)));
    setrlimit(Resource::Nproc, Rlimit { current: ceiling, maximum: ceiling }).ok();
}

/// Runs until no child is left.
fn reap(first: Pid, sender: oneshot::Sender<u8>) {
    let mut sender = Some(sender);
    while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| wait(WaitOptions::UNTRACED)) {
        if pid != first {
            continue;
        }
        if status.stopped() {
            // After Ctrl-Z there is no shell to come back to.
            kill_process_group(first, Signal::CONT).ok();
        } else if let Some(sender) = sender.take() {
            sender.send(shell_status(ExitStatus::from_raw(status.as_raw()))).ok();
        }
    }
}
