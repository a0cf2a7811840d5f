//! Starts a back end's program, cut off from this process's terminal and open files.

use std::io::{stderr, stdout};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Stdio;

use tokio::process::{Child, Command};

use crate::conduit::{self, Conduits};
use crate::error::Doing;
use crate::terminal::Relay;
use crate::{Result, Streams};

/// What joins a job's streams to ours.
#[derive(Default)]
pub(crate) struct Attachment {
    conduits: Conduits,
    relay: Option<Relay>,
}

impl Attachment {
    /// The terminal stays raw until the job's last output is shown.
    pub(crate) async fn finish(self) {
        self.conduits.finish().await;
        drop(self.relay);
    }
}

pub(crate) fn spawn(
    command: std::process::Command,
    streams: Streams,
) -> Result<(Child, Attachment)> {
    let action = format!("start {}", command.get_program().display());
    let mut command = Command::from(command);
    let (mut attachment, mut terminal) = (Attachment::default(), None);
    match streams {
        Streams::Inherited | Streams::Diverted => {
            let (out, err) = (stdout(), stderr());
            let target = if streams == Streams::Diverted { err.as_fd() } else { out.as_fd() };
            let (output, errors) = attachment.conduits.outputs(target).doing(&action)?;
            command.stdin(conduit::input().doing(&action)?).stdout(output).stderr(errors);
        }
        Streams::Captured { .. } => {
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        Streams::Terminal => {
            let started = Relay::start(&mut attachment.conduits);
            let (relay, inner) = started.doing("make a terminal for the sandbox")?;
            let copy = || inner.try_clone().doing(&action);
            command.stdin(copy()?).stdout(copy()?).stderr(copy()?);
            (attachment.relay, terminal) = (Some(relay), Some(inner));
        }
    }
    detach(&mut command, terminal);
    Ok((command.kill_on_drop(true).spawn().doing(action)?, attachment))
}

/// A process in our session could type into our terminal, and an open file that our own parent left
/// us would lead straight out of the sandbox.
#[expect(unsafe_code, reason = "the standard library has no safe way to start a session")]
fn detach(command: &mut Command, terminal: Option<OwnedFd>) {
    let after_fork = move || {
        close_fds::set_fds_cloexec(3, &[]);
        rustix::process::setsid()?;
        Ok(terminal.as_ref().map_or(Ok(()), rustix::process::ioctl_tiocsctty)?)
    };
    // SAFETY: the closure only makes system calls. It neither allocates nor takes a lock.
    unsafe { command.pre_exec(after_fork) };
}
