//! Finds the work in a clone that the gateway does not hold.

use std::collections::BTreeSet;
use std::path::Path;

use super::Step;
use super::git::{Git, commit_of, require_clone};
use super::lost::forget_all_pushes;
use crate::workspaces::Unsaved;

/// Every tip that the gateway is known to have had. It pins each, so a replaced one is safe too.
pub(super) struct Pushed(BTreeSet<String>);

impl Pushed {
    pub(super) fn read() -> Step<Self> {
        let tips = Git::new(["rev-list", "--walk-reflogs", "--remotes=origin"]).read()?;
        Ok(Self(tips.lines().map(str::to_owned).collect()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any commit that `revisions` lead to is not among them.
    pub(super) fn lacks(&self, revisions: &[&str]) -> Step<bool> {
        let wanted = [&["rev-list", "--max-count=1"], revisions, &["--not", "--remotes=origin"]];
        let arguments = wanted.concat().into_iter().chain(self.0.iter().map(String::as_str));
        Ok(!Git::new(arguments.chain(["--"])).read()?.is_empty())
    }
}

pub(super) fn inspect() -> Step<Vec<Unsaved>> {
    require_clone()?;
    let own_refs = ["--exclude=refs/stash", "--exclude=refs/remotes/*", "--all"];
    let found = [
        (Unsaved::Commits, Pushed::read()?.lacks(&own_refs)?),
        (Unsaved::Files, has_changed_files()?),
        (Unsaved::Stashes, commit_of("refs/stash").is_some()),
    ];
    Ok(found.into_iter().filter_map(|(kind, is_found)| is_found.then_some(kind)).collect())
}

/// If the clone has pushed all the same, the gateway has lost that.
pub(super) fn inspect_without_change() -> Step<Vec<Unsaved>> {
    require_clone()?;
    forget_all_pushes()?;
    inspect()
}

/// Agents often work in further worktrees, which may lie in an ignored folder or in `HOME`.
fn has_changed_files() -> Step<bool> {
    let listing = Git::new(["worktree", "list", "--porcelain"]).read()?;
    let folders = listing.lines().filter_map(|line| line.strip_prefix("worktree "));
    for folder in folders.filter(|folder| Path::new(folder).exists()) {
        let everything = ["--untracked-files=normal", "--ignore-submodules=none"];
        let status = ["-C", folder, "status", "--porcelain"].into_iter().chain(everything);
        if !Git::new(status).read()?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
