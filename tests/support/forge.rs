//! What a person does on a forge. Stories that are written against this hold for every kind.

use std::path::PathBuf;

/// Holdbay's account. It may write to the project.
pub(crate) const BOT: &str = "bot";
/// Administers the project.
pub(crate) const MAINTAINER: &str = "maintainer";
/// May read the project and comment on it.
pub(crate) const VISITOR: &str = "visitor";

/// A private, empty project on anything that serves git over HTTP.
pub(crate) trait Host {
    /// As `repo add` names it.
    const KIND: &str;

    fn start() -> Self;

    fn url(&self) -> String;

    /// For a host that takes a push in only after it has answered.
    fn wait_for_first_push(&self) {}

    /// The certificate of the private authority that vouches for the host, if it uses TLS.
    fn authority(&self) -> Option<PathBuf> {
        None
    }

    /// The maintainer's may do anything. Another's has the least rights that a bot needs.
    fn token(&self, account: &str) -> String;

    /// Makes a fork that the account owns, and returns its URL.
    fn fork(&self, account: &str) -> String;

    /// Closes the branches that match to the bot, and returns what git is then told.
    fn protect(&self, pattern: &str) -> &'static str;

    fn unprotect(&self);
}

/// A host with pull requests. The maintainer does all of this, but for the visitor's comments.
pub(crate) trait Forge: Host {
    /// The most items that one page of a list can hold.
    const PAGE: usize;

    /// Open or not, oldest first.
    fn pull_requests(&self) -> Vec<PullRequest>;

    fn open_pull_request(&self, branch: &str, description: &str) -> u64;

    fn make_ready(&self, number: u64);

    fn merge(&self, number: u64, style: MergeStyle);

    fn close(&self, number: u64);

    fn reopen(&self, number: u64);

    fn comment(&self, number: u64, body: &str);

    fn comment_on_line(&self, number: u64, path: &str, line: u64, body: &str);

    fn review(&self, number: u64, summary: &str);

    /// The newest result of a job, on the pull request's head.
    fn report_ci(&self, number: u64, runner: Runner, job: &str, outcome: Outcome);

    /// The description of the commit status with this name, if it is a success.
    fn passed_status(&self, commit: &str, name: &str) -> Option<String>;

    fn open_issue(&self) -> u64;

    /// The visitor opens it, and the maintainer writes the comments.
    fn report_issue(&self, title: &str, body: &str, comments: &[String]) -> u64;

    fn is_issue_open(&self, number: u64) -> bool;

    fn was_mentioned(&self, account: &str) -> bool;

    /// The URL of each webhook.
    fn webhooks(&self) -> Vec<String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PullRequest {
    pub(crate) number: u64,
    pub(crate) url: String,
    pub(crate) author: String,
    /// With the mark of a draft, on forges that keep it there.
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) branch: String,
    pub(crate) target: String,
    pub(crate) head: String,
    pub(crate) is_from_fork: bool,
    pub(crate) is_draft: bool,
    pub(crate) state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MergeStyle {
    Commit,
    Squash,
}

/// Forges keep the results of their own CI apart from those that others report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    BuiltIn,
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Running,
    Passed,
    Failed,
}
