//! The sandbox's own git, in the clone that is the current folder.

use std::path::Path;
use std::process::{Command, Output};

use super::Step;
use crate::output;

pub(super) struct Git(Command);

impl Git {
    /// No hook runs: one that fails or hangs would keep work from being saved.
    pub(super) fn new<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Self {
        let mut git = Command::new("git");
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
        git.args(arguments).env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        Self(git)
    }

    pub(super) fn read(self) -> Step<String> {
        let Output { status, stdout, stderr } = self.output()?;
        if !status.success() {
            return Err(format!("git says: {}", String::from_utf8_lossy(&stderr).trim()));
        }
        Ok(String::from_utf8_lossy(&stdout).trim_end().to_owned())
    }

    /// Passes on what git has to say, and returns whether it succeeded.
    pub(super) fn aloud(self) -> Step<bool> {
        let Output { status, stderr, .. } = self.output()?;
        String::from_utf8_lossy(&stderr).lines().for_each(|line| output::notice(line.trim_end()));
        Ok(status.success())
    }

    fn output(mut self) -> Step<Output> {
        self.0.output().map_err(|cause| format!("cannot run git in the sandbox: {cause}"))
    }
}

pub(super) fn commit_of(name: &str) -> Option<String> {
    Git::new(["rev-parse", "--quiet", "--verify", name]).read().ok()
}

pub(super) fn is_ancestor(older: &str, newer: &str) -> bool {
    Git::new(["merge-base", "--is-ancestor", older, newer]).read().is_ok()
}

/// `None` with a detached HEAD.
pub(super) fn current_branch() -> Option<String> {
    let name = Git::new(["symbolic-ref", "--quiet", "HEAD"]).read().ok()?;
    name.strip_prefix("refs/heads/").map(str::to_owned)
}

/// Without it, git would go on to look in the folders above.
pub(super) fn require_clone() -> Step {
    if Path::new(".git").exists() { Ok(()) } else { Err("the clone's .git is gone".to_owned()) }
}
