//! Starts a back end's program, cut off from this process's terminal and open files.

use std::io::{self, IsTerminal};
use std::os::fd::OwnedFd;
use std::process::Stdio;

use tokio::process::{Child, Command};

use crate::error::Doing;
use crate::terminal::Relay;
use crate::{Result, Streams};

pub(crate) fn spawn(
    command: std::process::Command,
    streams: Streams,
) -> Result<(Child, Option<Relay>)> {
    let action = format!("start {}", command.get_program().display());
    let mut command = Command::from(command);
    let (mut relay, mut terminal) = (None, None);
    match streams {
        Streams::Inherited => drop(command.stdin(input_unless_terminal())),
        Streams::Diverted => drop(command.stdin(input_unless_terminal()).stdout(io::stderr())),
        Streams::Captured { .. } => {
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        Streams::Terminal => {
            let (started, inner) = Relay::start().doing("make a terminal for the sandbox")?;
            let copy = || inner.try_clone().doing(&action);
            command.stdin(copy()?).stdout(copy()?).stderr(copy()?);
            (relay, terminal) = (Some(started), Some(inner));
        }
    }
    detach(&mut command, terminal);
    Ok((command.kill_on_drop(true).spawn().doing(action)?, relay))
}

fn input_unless_terminal() -> Stdio {
    if io::stdin().is_terminal() { Stdio::null() } else { Stdio::inherit() }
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
