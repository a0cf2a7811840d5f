//! `holdbay checkout`

use std::process::Command;

use holdbay_reviewer::text::safe_lines;

use crate::client::Client;
use crate::context::{Context, variable};
use crate::error::{CliError, Result};
use crate::output;

/// Fetch a change's newest revision into this clone, and check it out with a detached HEAD
///
/// Git LFS files come too, if git-lfs is installed. No hook runs. Building or testing what you get runs the agent's code as you.
#[derive(clap::Args)]
pub(crate) struct Checkout {
    /// The change's number
    id: i64,
    /// Only fetch it, and leave the working tree alone
    #[arg(long)]
    fetch_only: bool,
}

impl Checkout {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let newest = client.change(self.id)?.revisions.pop();
        let revision =
            newest.ok_or_else(|| client.not_understood(&"the change has no revision"))?;
        let (pin, commit) = (&revision.pin, &revision.commit);

        let url = format!("{}/git/changes/{}.git", client.origin(), self.id);
        let mut fetch = git(&client, &url);
        fetch.args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", &url]);
        succeed(
            fetch.arg(format!("+{pin}:{pin}")),
            "Run this inside your clone of the change's repo.",
        )?;
        fetch_large_files(&client, &url, commit)?;
        if self.fetch_only {
            return context.show(&revision, |_| format!("Fetched {commit:.7} to {pin}."));
        }
        if plain_git().args(["merge-base", "HEAD", commit]).output()?.status.code() == Some(1) {
            return Err(CliError::refused(
                format!("this clone shares no history with change {}", self.id),
                format!("Run this in a clone of its repo, or switch to {pin} yourself."),
            ));
        }
        // An ignored file may be the person's only copy of something, such as a `.env`.
        let switch =
            ["switch", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "--detach"];
        let hint = format!("It is fetched to {pin}. Commit or stash your work, then try again.");
        succeed(git(&client, &url).args(switch).arg(commit), &hint)?;
        context.show(&revision, |revision| {
            format!(
                "Checked out revision {} at {commit:.7}, from {pin}. Go back with: git switch -",
                revision.number
            )
        })
    }
}

/// Content that cannot be had leaves a pointer in its place, and stops nothing.
fn fetch_large_files(client: &Client, url: &str, commit: &str) -> Result<()> {
    let search = ["grep", "--quiet", "filter=lfs", commit, "--", ":(top,glob)**/.gitattributes"];
    if plain_git().args(search).output()?.status.success()
        && let Err(error) = succeed(git(client, url).args(["lfs", "fetch", url, commit]), "")
    {
        output::warn(&format!("some Git LFS files stay pointers; {}", error.message()));
    }
    Ok(())
}

/// A hook folder that is tracked, as with husky, would be the agent's code.
fn plain_git() -> Command {
    let mut git = Command::new("git");
    git.args(["-c", "core.hooksPath=/dev/null"]).env("GIT_TERMINAL_PROMPT", "0");
    git
}

fn git(client: &Client, url: &str) -> Command {
    git_with_token(client, url, client.token().expose())
}

/// The token travels in the environment, since other users can read a process's arguments.
pub(super) fn git_with_token(client: &Client, url: &str, token: &str) -> Command {
    let mut git = plain_git();
    git.env("HOLDBAY_AUTHORIZATION", format!("Authorization: Bearer {token}"));
    git.arg(format!("--config-env=http.{url}.extraHeader=HOLDBAY_AUTHORIZATION"));
    // An object's link brings that header itself, and nginx refuses a request that has two.
    git.args(["-c", &format!("http.{url}/info/lfs/objects/content.extraHeader=")]);
    // These overrule a `.lfsconfig` in the change, which could name any server.
    git.args(["-c", &format!("lfs.url={url}/info/lfs"), "-c", "lfs.skipDownloadErrors=true"]);
    if client.is_local() {
        git.args(["-c", &format!("http.{url}.proxy=")]);
    }
    // Git does not read this variable, and must trust the server as this program does.
    if let Some(authorities) = variable("SSL_CERT_FILE") {
        git.args(["-c", &format!("http.{url}.sslCAInfo={authorities}")]);
    }
    git
}

pub(super) fn succeed(git: &mut Command, hint: &str) -> Result<()> {
    let output = git.output().map_err(|cause| {
        CliError::cannot_run(
            format!("cannot run git: {cause}"),
            "Install it, and put it on the PATH.",
        )
    })?;
    if output.status.success() {
        return Ok(());
    }
    let words = safe_lines(String::from_utf8_lossy(&output.stderr).trim());
    Err(CliError::cannot_run(format!("git says: {words}"), hint))
}
