//! Pushes that the gateway no longer holds, since it was restored from a backup.
//!
//! The clone then has the only copy, and its remote-tracking refs must not vouch for another.

use super::Step;
use super::git::{Git, commit_of, is_ancestor};
use super::prepare::{tracking_ref, url_of};
use crate::output;

/// Makes their commits unsaved again. No branch is ever deleted at the gateway, so one that is
/// gone, or is back at a commit that this clone had before, has lost a push.
pub(super) fn forget_lost_pushes(repo: &str) -> Step {
    let branches = pushed_branches()?;
    if branches.is_empty() {
        return Ok(());
    }
    // Whatever needs the gateway next says why it does not answer.
    let Ok(listing) = Git::new(["ls-remote", "--heads", &url_of(repo)]).read() else {
        return Ok(());
    };
    for branch in branches {
        let (name, tracking) = (format!("\trefs/heads/{branch}"), tracking_ref(&branch));
        let held = listing.lines().find_map(|line| line.strip_suffix(&name));
        let is_earlier = |tip: &str| {
            commit_of(&format!("{tip}^{{commit}}")).is_some() && !is_ancestor(&tracking, tip)
        };
        if held.is_none_or(is_earlier) {
            output::notice(&format!("The gateway lacks this clone's last push to {branch}."));
            forget(&branch)?;
            if let Some(tip) = held {
                Git::new(["update-ref", &tracking, tip]).read()?;
            }
        }
    }
    Ok(())
}

/// For a task of which the gateway has no change at all.
pub(super) fn forget_all_pushes() -> Step {
    pushed_branches()?.iter().try_for_each(|branch| forget(branch))
}

/// The ref's log goes with it.
fn forget(branch: &str) -> Step {
    Git::new(["update-ref", "--no-deref", "-d", &tracking_ref(branch)]).read().map(drop)
}

/// Those whose remote-tracking refs were last moved by a push from this clone.
fn pushed_branches() -> Step<Vec<String>> {
    let format = "--format=%gD %gs";
    let log = ["log", "--walk-reflogs", "--no-show-signature", format, "--remotes=origin", "--"];
    let log = Git::new(log).read()?;
    let refs = log.lines().filter_map(|entry| entry.strip_suffix("@{0} update by push"));
    let prefix = tracking_ref("");
    Ok(refs.filter_map(|name| name.strip_prefix(&prefix)).map(str::to_owned).collect())
}
