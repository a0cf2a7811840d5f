//! The one place that starts git, so that every run has a known environment.

mod environment;
mod leftovers;
mod login;
pub(crate) mod pktline;
mod process;
mod watcher;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::Resource;
use tokio::process::Command;

pub use environment::HostEnvironment;
pub(crate) use environment::Inherit;
pub(crate) use leftovers::{
    UNFINISHED_PUSH, is_unfinished_push, remove_stale_locks, remove_unfinished_packs,
    remove_unfinished_pushes,
};
pub(crate) use process::{Input, Output, Process};
use watcher::Watcher;

use crate::{Error, Result};

/// The first release with `GIT_CONFIG_GLOBAL`, without which the user's settings would apply.
const OLDEST_GIT: (u32, u32) = (2, 32);
/// The release that replaced `core.fsyncObjectFiles` with `core.fsync`.
const GIT_WITH_FSYNC: (u32, u32) = (2, 36);
const USUAL_PATH: &str = "/usr/bin:/bin";
const LOCAL_TIME_LIMIT: Duration = Duration::from_secs(30);

/// The installed git.
#[derive(Debug)]
pub(crate) struct GitProgram {
    /// In full. A bare name would be started by a fork of the whole server, not by `posix_spawn`.
    path: PathBuf,
    host: HostEnvironment,
    version: (u32, u32),
    watcher: Watcher,
}

/// A git command being put together.
pub(crate) struct Git {
    command: Command,
    settings: Vec<(String, String)>,
    input: Input,
    ceilings: Vec<(Resource, u64)>,
    watcher: Option<Watcher>,
}

/// The version of the installed git, if a gateway can work with it.
pub async fn git_version(host: HostEnvironment) -> Result<String> {
    let (major, minor) = GitProgram::find(host).await?.version;
    Ok(format!("{major}.{minor}"))
}

impl GitProgram {
    pub(crate) async fn find(host: HostEnvironment) -> Result<Self> {
        let (major, minor) = OLDEST_GIT;
        let advice = format!("Install git {major}.{minor} or later, and put it on the PATH.");
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("cannot run git: {cause}")).with_hint(&advice)
        };
        let path = which::which_in("git", Some(host.get("PATH").unwrap_or(USUAL_PATH)), "/");
        let path = path.map_err(|_| unusable(&"it is not on the PATH"))?;
        let output = Git::new(&path, &host).args(["version"]).run(LOCAL_TIME_LIMIT).await;
        let output = output.map_err(|error| unusable(&error))?;
        let reply = String::from_utf8_lossy(&output.stdout);
        let mut numbers = reply.split([' ', '.']).filter_map(|word| word.trim().parse().ok());
        match numbers.next().zip(numbers.next()) {
            Some(version) if version >= OLDEST_GIT => {
                Ok(Self { path, host, version, watcher: Watcher::default() })
            }
            _ => Err(Error::invalid(format!("{} is too old", reply.trim())).with_hint(advice)),
        }
    }

    /// Git that inherits nothing. Whatever faces an agent starts here.
    pub(crate) fn isolated(&self, repository: &Path) -> Git {
        let git = Git { watcher: Some(self.watcher.clone()), ..Git::new(&self.path, &self.host) }
            .env("GIT_DIR", repository)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_ATTR_NOSYSTEM", "1")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .set("core.hooksPath", "/dev/null")
            // Pruning a mirror would break every task that borrows from it.
            .set("gc.auto", "0")
            .set("maintenance.auto", "false");
        // By default git leaves loose objects in the page cache.
        if self.version >= GIT_WITH_FSYNC {
            git.set("core.fsync", "objects")
        } else {
            git.set("core.fsyncObjectFiles", "true")
        }
    }

    /// Git that faces a forge: isolated, but for what it needs to reach one. It never prompts.
    pub(crate) async fn for_forge(&self, repository: &Path, inherit: Inherit) -> Result<Git> {
        let mut git = self
            .isolated(repository)
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:file")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GCM_INTERACTIVE", "never")
            .env("SSH_ASKPASS", "false")
            .env("SSH_ASKPASS_REQUIRE", "force")
            // Git would otherwise fall back on SSH_ASKPASS, and report that it failed.
            .env("GIT_ASKPASS", "");
        git.command.envs(self.host.for_forge(inherit));
        let settings = self.users_settings(&["--list"]).await?;
        git.settings.extend(settings.into_iter().filter(|(key, _)| inherit.takes_setting(key)));
        Ok(git)
    }

    /// Git that signs: isolated, but for what `gpg` and `ssh-keygen` need to find a key.
    pub(crate) async fn for_signing(&self, repository: &Path, key: &str) -> Result<Git> {
        let mut git = self.isolated(repository);
        git.command.envs(self.host.for_forge(Inherit::NetworkAndCredentials));
        git.settings.extend(self.users_settings(&["--get-regexp", r"^gpg\..*program$"]).await?);
        Ok(git
            .env("SSH_ASKPASS", "false")
            .env("SSH_ASKPASS_REQUIRE", "force")
            .set("gpg.format", if key.starts_with('/') { "ssh" } else { "openpgp" })
            .set("user.signingKey", key))
    }

    pub(crate) fn host(&self) -> &HostEnvironment {
        &self.host
    }

    /// The user's settings as `git config QUERY` lists them, with lower-case names.
    ///
    /// Read each time, so that a mended credential helper needs no restart.
    pub(crate) async fn users_settings(&self, query: &[&str]) -> Result<Vec<(String, String)>> {
        let mut git = Git::new(&self.path, &self.host);
        git.command.envs(self.host.for_finding_settings());
        let output = git.args(["config", "--null"]).args(query).run(LOCAL_TIME_LIMIT).await?;
        // A query that matches nothing fails without a word.
        if !output.succeeded && !output.stderr.is_empty() {
            return Err(Error::invalid(format!(
                "cannot read your git settings: {}",
                output.stderr
            )));
        }
        let listing = String::from_utf8_lossy(&output.stdout);
        let settings = listing.split_terminator('\0').map(|entry| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (key.to_owned(), value.to_owned())
        });
        Ok(settings.collect())
    }
}

impl Git {
    fn new(program: &Path, host: &HostEnvironment) -> Self {
        #[expect(clippy::disallowed_methods, reason = "this is the one place")]
        let mut command = Command::new(program);
        command.env_clear().envs(host.for_running()).env("LC_ALL", "C").current_dir("/");
        let input = Input::Bytes(Vec::new());
        Self { command, settings: Vec::new(), input, ceilings: Vec::new(), watcher: None }
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.command.env(name, value.into());
        self
    }

    pub(crate) fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((key.into(), value.into()));
        self
    }

    pub(crate) fn within(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub(crate) fn reading(self, input: Input) -> Self {
        Self { input, ..self }
    }

    /// Mapped packs do not count. Beyond Linux, this bounds only each allocation.
    pub(crate) fn with_memory(mut self, bytes: u64) -> Self {
        self.ceilings.push((Resource::Data, bytes));
        self.env("GIT_ALLOC_LIMIT", bytes.to_string())
    }

    /// For git and for each of its children, on Linux. Waiting does not count.
    pub(crate) fn with_processor_time(mut self, time: Duration) -> Self {
        self.ceilings.push((Resource::Cpu, time.as_secs()));
        self
    }

    pub(crate) fn spawn(mut self) -> Result<Process> {
        // In the environment, since other users can read a process's arguments.
        self.command.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (index, (key, value)) in self.settings.iter().enumerate() {
            self.command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            self.command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        let (stdin, input) = match self.input {
            Input::Bytes(bytes) => (Stdio::piped(), bytes),
            Input::File(file) => (file.into(), Vec::new()),
        };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Process::new(self.command.process_group(0).spawn()?)?;
        process.confine(&self.ceilings);
        Ok(process.fed_with(input).watched_by(self.watcher))
    }

    pub(crate) async fn run(self, time_limit: Duration) -> Result<Output> {
        self.spawn()?.finish(time_limit, |_| {}).await
    }
}
