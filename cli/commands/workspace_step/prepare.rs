//! Makes a task's clone, or readies a kept one for another run.

use super::git::{Git, commit_of, current_branch, require_clone};
use super::lost::forget_lost_pushes;
use super::{GATEWAY_ALIAS, Step};
use crate::output;

const SETTINGS: &[&str] = &[
    "user.name=Holdbay agent",
    "user.email=agent@holdbay.invalid",
    "push.default=current",
    "push.autoSetupRemote=true",
];
/// What `git lfs install` would set, without the time that it takes to start.
const LFS_SETTINGS: &[&str] = &[
    "filter.lfs.clean=git-lfs clean -- %f",
    "filter.lfs.smudge=git-lfs smudge -- %f",
    "filter.lfs.process=git-lfs filter-process",
    "filter.lfs.required=true",
    "lfs.skipDownloadErrors=true",
];

pub(super) fn clone(repo: &str, branch: &str) -> Step {
    let url = url_of(repo);
    // This overrules a `.lfsconfig`, whose server would be out of reach.
    let lfs_url = format!("lfs.url={url}/info/lfs");
    let for_lfs = if has_lfs() { LFS_SETTINGS } else { &[] };
    let settings = SETTINGS.iter().chain(for_lfs).copied().chain([lfs_url.as_str()]);
    let options = settings.flat_map(|setting| ["--config", setting]);
    let place = ["--origin", "origin", "--", &url, "."];
    Git::new(["clone", "--quiet"].into_iter().chain(options).chain(place)).read()?;

    let pushed = tracking_ref(branch);
    let start = commit_of(&pushed).map(|_| pushed.as_str());
    Git::new(["switch", "--quiet", "--force-create", branch].into_iter().chain(start)).read()?;
    Ok(())
}

/// Follows what another run has pushed meanwhile, if that loses nothing here.
pub(super) fn refresh(repo: &str) -> Step {
    require_clone()?;
    // Nothing else runs in the workspace, so it was left by a git that was killed.
    std::fs::remove_file(".git/index.lock").ok();
    restore_remote(repo)?;
    forget_lost_pushes(repo)?;
    let pushed = || commit_of(&tracking_ref(&current_branch()?));
    let before = pushed();
    Git::new(["fetch", "--quiet", "origin"]).read()?;
    if let Some(tip) = pushed().filter(|tip| before.as_ref() != Some(tip)) {
        let is_untouched = commit_of("HEAD") == before;
        if !is_untouched || Git::new(["reset", "--quiet", "--keep", &tip]).read().is_err() {
            output::notice("The branch has moved at the gateway, and differs from this clone's.");
        }
    }
    Ok(())
}

/// A push to some other `origin` would pass for work that the gateway holds.
pub(super) fn restore_remote(repo: &str) -> Step {
    let refspec = "+refs/heads/*:refs/remotes/origin/*";
    for (name, value) in [("remote.origin.url", &*url_of(repo)), ("remote.origin.fetch", refspec)] {
        Git::new(["config", "--replace-all", name, value]).read()?;
    }
    // It fails where there is none.
    Git::new(["config", "--unset-all", "remote.origin.pushurl"]).read().ok();
    Ok(())
}

pub(super) fn tracking_ref(branch: &str) -> String {
    format!("refs/remotes/origin/{branch}")
}

pub(super) fn url_of(repo: &str) -> String {
    format!("{GATEWAY_ALIAS}/git/{repo}.git")
}

fn has_lfs() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join("git-lfs").is_file())
}
