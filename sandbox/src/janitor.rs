//! Clears up after a job that we could not see out, even if we were killed.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::Result;
use crate::error::Doing;

/// A shell that waits on a pipe from us, and runs its command if that closes without a word.
pub(crate) struct Janitor(std::io::PipeWriter);

impl Janitor {
    pub(crate) fn hire(chore: &Command) -> Result<Self> {
        let action = "start /bin/sh";
        let (orders, writer) = std::io::pipe().doing(action)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r dismissal || exec "$@""#, "holdbay-janitor"]);
        shell.arg(chore.get_program()).args(chore.get_args());
        shell.env_clear().envs(chore.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.current_dir("/").stdin(orders).stdout(Stdio::null()).stderr(Stdio::null());
        // A signal to our whole group, such as Ctrl-C, must spare it.
        shell.process_group(0);
        // Tokio collects the status of a child that is dropped.
        tokio::process::Command::from(shell).spawn().doing(action)?;
        Ok(Self(writer))
    }

    pub(crate) fn dismiss(mut self) {
        self.0.write_all(b"\n").ok();
    }
}
