//! Speaking to a forge with plain git: looking at it, fetching from it and pushing to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::{Address, failure};
use crate::credentials::Loan;
use crate::error::tells_of_full_disk;
use crate::git::{Git, GitProgram, Inherit, Output};
use crate::model::{BranchName, CommitId};
use crate::{Error, Result};

const LOOK_TIME_LIMIT: Duration = Duration::from_mins(1);
const PUSH_TIME_LIMIT: Duration = Duration::from_mins(15);

/// Answers git's question from the environment, so that the token is in no argument and no file.
const TOKEN_HELPER: &str = r#"!f() { if [ "$1" = get ]; then printf 'username=%s\npassword=%s\n' "$HOLDBAY_FORGE_USER" "$HOLDBAY_FORGE_TOKEN"; fi; }; f"#;

/// A repository on a forge, with the credential for one operation.
pub(crate) struct Remote<'a> {
    pub(crate) git: &'a GitProgram,
    pub(crate) address: Address,
    /// Without one, the person's own git credentials are used.
    pub(crate) token: Option<Loan>,
    /// How long the forge may say nothing before it counts as hanging.
    pub(crate) patience: Duration,
}

impl Remote<'_> {
    /// Finds the spelling of the address that answers, and returns its default branch.
    pub(crate) async fn discover(&mut self, repository: &Path) -> Result<BranchName> {
        let as_given = self.look(repository).await?;
        if as_given.succeeded {
            return self.default_branch(&as_given);
        }
        if failure::may_be_misspelt(&as_given.stderr) {
            let given = self.address.clone();
            self.address = given.with_other_suffix();
            let respelt = self.look(repository).await?;
            if respelt.succeeded {
                return self.default_branch(&respelt);
            }
            self.address = given;
        }
        Err(self.cannot("read", &as_given.stderr))
    }

    /// The branch that the forge itself names as its default, if it has that branch.
    pub(crate) async fn head_branch(&self, repository: &Path) -> Result<Option<BranchName>> {
        head_in(&self.listing(repository).await?).map(str::parse).transpose()
    }

    /// Each branch's tip, for a repository that we keep no mirror of.
    pub(crate) async fn branches(&self, repository: &Path) -> Result<BTreeMap<String, CommitId>> {
        let listing = self.listing(repository).await?;
        let tips = listing.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        tips.map(|(tip, branch)| Ok((branch.to_owned(), tip.parse()?))).collect()
    }

    /// Makes the mirror's branches equal to the forge's.
    pub(crate) async fn fetch(
        &self,
        mirror: &Path,
        time_limit: Duration,
        on_progress: impl FnMut(&str),
    ) -> Result<()> {
        let git = self.command(mirror).await?;
        // Packs, unlike loose objects, can be counted at a glance and merged without pruning.
        let git = git.set("fetch.unpackLimit", "1").args([
            "fetch",
            "--progress",
            "--prune",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--",
            self.address.as_str(),
            "+refs/heads/*:refs/heads/*",
        ]);
        let output = git.spawn()?.finish(time_limit, on_progress).await?;
        if output.succeeded && !output.stderr.contains("shallow roots") {
            return Ok(());
        }
        Err(self.cannot("fetch from", &output.stderr))
    }

    /// A later fetch, which is given up once it shows no progress. Over ssh, git would wait for ever.
    pub(crate) async fn refresh(&self, mirror: &Path, time_limit: Duration) -> Result<()> {
        let progress = Notify::new();
        let silence = async { while timeout(self.patience, progress.notified()).await.is_ok() {} };
        tokio::select! {
            fetched = self.fetch(mirror, time_limit, |_| progress.notify_one()) => fetched,
            () = silence => {
                let patience = humantime::format_duration(self.patience);
                Err(self.cannot("fetch from", &format!("it timed out after {patience} of silence")))
            }
        }
    }

    /// Moves `branch` to `commit`, provided that it still is at `expected`, or absent.
    pub(crate) async fn push(
        &self,
        source: &Path,
        commit: CommitId,
        branch: &BranchName,
        expected: Option<CommitId>,
    ) -> Result<()> {
        let name = branch.full_ref();
        let expected = expected.map(|commit| commit.to_string()).unwrap_or_default();
        let git = self.command(source).await?.args([
            "push",
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
            &format!("--force-with-lease={name}:{expected}"),
            "--",
            self.address.as_str(),
            &format!("{commit}:{name}"),
        ]);
        let output = git.run(PUSH_TIME_LIMIT).await?;
        if output.succeeded {
            return Ok(());
        }
        let report = String::from_utf8_lossy(&output.stdout);
        let verdict = report.lines().find_map(|line| line.strip_prefix("!\t")?.rsplit('\t').next());
        // A remote failure is a reply that never came.
        Err(match verdict.filter(|verdict| !verdict.starts_with("[remote failure]")) {
            Some(verdict) => {
                failure::rejection(branch, &self.masked(verdict), &self.masked(&output.stderr))
            }
            None => self.cannot("push to", &output.stderr),
        })
    }

    async fn listing(&self, repository: &Path) -> Result<String> {
        let listing = self.look(repository).await?;
        if !listing.succeeded {
            return Err(self.cannot("read", &listing.stderr));
        }
        Ok(String::from_utf8_lossy(&listing.stdout).into_owned())
    }

    async fn look(&self, repository: &Path) -> Result<Output> {
        let args = ["ls-remote", "--symref", "--", self.address.as_str(), "HEAD", "refs/heads/*"];
        self.command(repository).await?.args(args).run(LOOK_TIME_LIMIT).await
    }

    fn default_branch(&self, listing: &Output) -> Result<BranchName> {
        let listing = String::from_utf8_lossy(&listing.stdout);
        let head = head_in(&listing);
        let tips: Vec<(&str, &str)> =
            listing.lines().filter_map(|line| line.split_once("\trefs/heads/")).collect();
        let Some(&(first_tip, first_branch)) = tips.first() else {
            return Err(Error::refused(format!("{} has no branches yet", self.address))
                .with_hint("Push a first commit to it: agents need a base to start from."));
        };
        if first_tip.len() != CommitId::HEX_LENGTH {
            return Err(Error::refused(format!("{} uses SHA-256 object ids", self.address))
                .with_hint("Holdbay reads only SHA-1 repositories."));
        }
        // A bare repository's HEAD often names a branch that was never pushed.
        let exists = |name: &&str| tips.iter().any(|(_, branch)| branch == name);
        head.into_iter().chain(["main", "master"]).find(exists).unwrap_or(first_branch).parse()
    }

    async fn command(&self, repository: &Path) -> Result<Git> {
        let inherit =
            if self.token.is_some() { Inherit::Network } else { Inherit::NetworkAndCredentials };
        let git = self.git.for_forge(repository, inherit).await?;
        let git = git
            .set("http.lowSpeedLimit", "1")
            .set("http.lowSpeedTime", self.patience.as_secs().max(1).to_string());
        let Some(token) = &self.token else { return Ok(git) };
        let login = self.address.login()?;
        // Scoped to the forge's origin, so that a redirect cannot carry the token off.
        Ok(git
            .set(format!("credential.{}.helper", login.origin), TOKEN_HELPER)
            .env("HOLDBAY_FORGE_USER", login.user)
            .env("HOLDBAY_FORGE_TOKEN", token.expose()))
    }

    fn cannot(&self, verb: &str, words: &str) -> Error {
        if tells_of_full_disk(words) {
            return Error::disk_full();
        }
        failure::explain(verb, &self.address, &self.masked(words), self.token.is_some())
    }

    /// A forge may echo what it was sent, and its hooks may print anything.
    fn masked(&self, words: &str) -> String {
        let words = match &self.token {
            Some(token) => words.replace(token.expose(), "…"),
            None => words.to_owned(),
        };
        holdbay_reviewer::text::safe_lines(&words)
    }
}

fn head_in(listing: &str) -> Option<&str> {
    listing.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"))
}
