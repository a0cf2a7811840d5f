//! Pushes the commits that an agent left behind.

use std::collections::HashSet;
use std::path::Path;

use super::Step;
use super::git::{Git, commit_of, current_branch, is_ancestor, require_clone};
use super::lost::forget_lost_pushes;
use super::prepare::{restore_remote, tracking_ref};
use super::unsaved::{self, Pushed};
use crate::output;
use crate::workspaces::Unsaved;

/// While one of these exists, HEAD is a step on the way and no result.
const OPERATIONS: &[&str] = &[".git/rebase-merge", ".git/rebase-apply", ".git/BISECT_LOG"];

/// Returns what is unsaved afterwards.
pub(super) fn save(repo: &str, own_branch: &str) -> Step<Vec<Unsaved>> {
    require_clone()?;
    forget_lost_pushes(repo)?;
    let unsaved = unsaved::inspect()?;
    if !unsaved.contains(&Unsaved::Commits) {
        return Ok(unsaved);
    }
    restore_remote(repo)?;
    if Pushed::read()?.is_empty() {
        // The remote was removed or renamed, and the base's own commits would pass for new ones.
        Git::new(["fetch", "--quiet", "origin"]).aloud()?;
    }
    let pushed = Pushed::read()?;
    give_head_a_branch(own_branch, &pushed)?;
    for branch in branches_to_push(own_branch, &pushed)? {
        output::notice(&format!("Pushing the commits that were left on {branch}."));
        push(&branch)?;
    }
    unsaved::inspect()
}

/// The task's own branch moves up to a detached HEAD if it can, so that no second change is made.
fn give_head_a_branch(own_branch: &str, pushed: &Pushed) -> Step {
    let is_under_way = OPERATIONS.iter().any(|marker| Path::new(marker).exists());
    if current_branch().is_some() || is_under_way || !pushed.lacks(&["HEAD"])? {
        return Ok(());
    }
    let own = format!("refs/heads/{own_branch}");
    let name = if is_ancestor(&own, "HEAD") {
        own_branch.to_owned()
    } else {
        format!("{own_branch}-{:.7}", commit_of("HEAD").unwrap_or_default())
    };
    Git::new(["switch", "--quiet", "--force-create", &name]).aloud().map(drop)
}

/// Each branch becomes a change, so a new one is left out if another carries all its commits.
fn branches_to_push(own_branch: &str, pushed: &Pushed) -> Step<Vec<String>> {
    let format = "--format=%(objectname) %(refname:strip=2)";
    let listing = Git::new(["for-each-ref", format, "refs/heads"]).read()?;
    let mut branches = Vec::new();
    for (tip, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
        if pushed.lacks(&[tip])? {
            branches.push((tip, name, commit_of(&tracking_ref(name)).is_none()));
        }
    }
    if branches.is_empty() {
        return Ok(Vec::new());
    }
    let tips = branches.iter().map(|(tip, ..)| *tip);
    let foremost = Git::new(["merge-base", "--independent"].into_iter().chain(tips)).read()?;
    let mut foremost: HashSet<&str> = foremost.lines().collect();
    branches.sort_by_key(|&(_, name, is_new)| (is_new, name != own_branch));
    branches.retain(|(tip, _, is_new)| foremost.remove(tip) || !is_new);
    Ok(branches.into_iter().map(|(_, name, _)| name.to_owned()).collect())
}

fn push(branch: &str) -> Step {
    let full = format!("refs/heads/{branch}");
    // A hook would do this.
    let has_large_files = Path::new(".git/lfs/objects").exists();
    if has_large_files && !Git::new(["lfs", "push", "origin", &full]).aloud()? {
        return Ok(());
    }
    let lease = replaced_tip(branch)?.map(|tip| format!("--force-with-lease={full}:{tip}"));
    let options = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"];
    let refspec = format!("{full}:{full}");
    let arguments = options.into_iter().chain(lease.as_deref()).chain(["origin", &refspec]);
    Git::new(arguments).aloud().map(drop)
}

/// The pushed tip, if the branch once had it and was rewritten since. Any other is another run's.
///
/// `--force-if-includes` means the same, but refuses a branch that was not pushed from this clone.
fn replaced_tip(branch: &str) -> Step<Option<String>> {
    let full = format!("refs/heads/{branch}");
    let pushed = commit_of(&tracking_ref(branch));
    let Some(tip) = pushed.filter(|tip| !is_ancestor(tip, &full)) else { return Ok(None) };
    let earlier = Git::new(["rev-list", "--walk-reflogs", &full, "--"]).read()?;
    let unseen = ["rev-list", "--max-count=1", &tip, "--not"].into_iter().chain(earlier.lines());
    Ok(Git::new(unseen).read()?.is_empty().then_some(tip))
}
