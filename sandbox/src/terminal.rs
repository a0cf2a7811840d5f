//! Relays between this process's terminal and one that is the job's own.

use std::fs::File;
use std::io::{self, Write, stdin, stdout};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::task::AbortOnDropHandle;

use crate::conduit::{Conduits, duplicate};

const KEY_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// Our terminal is raw for as long as this lives.
pub(crate) struct Relay {
    usual_mode: Termios,
    is_over: Arc<AtomicBool>,
    _resizing: AbortOnDropHandle<()>,
}

impl Relay {
    /// Also returns the job's end of its terminal.
    pub(crate) fn start(output: &mut Conduits) -> io::Result<(Self, OwnedFd)> {
        let (outer, inner) = pty_process::blocking::open().map_err(io::Error::other)?;
        let outer = Arc::new(File::from(OwnedFd::from(outer)));
        let inner = inner.as_fd().try_clone_to_owned()?;
        let usual_mode = tcgetattr(stdin())?;
        tcsetattr(&inner, OptionalActions::Now, &usual_mode)?;
        copy_size(&outer);
        output.carry(outer.try_clone()?, duplicate(stdout())?);

        let (mut changes, resized) = (signal(SignalKind::window_change())?, Arc::clone(&outer));
        let resizing = tokio::spawn(async move {
            while changes.recv().await.is_some() {
                copy_size(&resized);
            }
        });
        let mut raw_mode = usual_mode.clone();
        raw_mode.make_raw();
        tcsetattr(stdin(), OptionalActions::Drain, &raw_mode)?;

        let is_over = Arc::<AtomicBool>::default();
        let until = Arc::clone(&is_over);
        // It fails when one of the terminals has gone, and then nobody is left to tell.
        std::thread::spawn(move || copy_keys(&outer, &until).ok());
        Ok((Self { usual_mode, is_over, _resizing: AbortOnDropHandle::new(resizing) }, inner))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        // Unread input goes too: the job can make a terminal answer, and our shell would read that.
        tcsetattr(stdin(), OptionalActions::Flush, &self.usual_mode).ok();
    }
}

fn copy_size(to: &File) {
    tcgetwinsize(stdin()).and_then(|size| tcsetwinsize(to, size)).ok();
}

/// Never blocks in a read, which would swallow a key that is pressed after the job.
fn copy_keys(mut to: &File, is_over: &AtomicBool) -> io::Result<()> {
    let (keyboard, mut keys) = (stdin(), [0; 1024]);
    while !is_over.load(Ordering::Relaxed) {
        let ready = rustix::io::retry_on_intr(|| {
            poll(&mut [PollFd::new(&keyboard, PollFlags::IN)], Some(&KEY_WAIT))
        })?;
        if ready > 0 && !is_over.load(Ordering::Relaxed) {
            match rustix::io::read(&keyboard, &mut keys)? {
                0 => break,
                count => to.write_all(&keys[..count])?,
            }
        }
    }
    Ok(())
}
