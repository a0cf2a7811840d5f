//! A finished command, and what a story may expect of it.

use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A command with a throw-away home and nothing else of this machine's but its programs.
pub(crate) fn isolated(program: &str, home: &Path) -> Command {
    // By a bare name it would be started with `fork`, which slows a benchmark's peer.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
    command
        .env("USER", "maintainer")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_TERMINAL_PROMPT", "0");
    command.current_dir(home).stdin(Stdio::null());
    command
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self::from_output(&command.output().unwrap())
    }

    /// Waits for a command that was started with its output piped.
    pub(crate) fn of_child(child: Child) -> Self {
        Self::from_output(&child.wait_with_output().unwrap())
    }

    fn from_output(output: &Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub(crate) fn fails(self) -> Self {
        assert_ne!(self.status, Some(0), "\n{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "expected {text:?} in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn omits(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "did not expect {text:?} in:\n{}", self.all());
        self
    }

    /// Standard output, without its final newline.
    pub(crate) fn line(&self) -> String {
        self.stdout.trim_end().to_owned()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.all()))
    }

    pub(crate) fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
