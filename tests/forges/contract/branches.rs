//! What git alone does on any forge.

use crate::forges::steps::{add, added, hosted, promote, tip};
use crate::support::forge::{BOT, Host};

pub(crate) fn a_protected_branch_is_refused_in_the_forges_words_and_the_approval_stands<H: Host>() {
    let (world, host) = added::<H>();
    let words = host.protect("agent/*");
    let (_, commit) = world.pushed("fix");
    promote(&world, &commit).exits(1).says(words);
    assert!(world.page("/changes/1").contains(words));
    assert_eq!(world.state(1), "approved");
    assert_eq!(tip(&world, &host.url(), "agent/fix"), None);

    host.unprotect();
    world.holdbay("promote 1").ok();
    assert_eq!(tip(&world, &host.url(), "agent/fix"), Some(commit));
}

pub(crate) fn a_fork_gets_the_branch_and_the_project_does_not<H: Host>() {
    let (world, host) = hosted::<H>();
    let fork = host.fork(BOT);
    add(&world, &host, &format!("--token-file bot.token --fork {fork}")).ok();
    // The fork is now behind.
    world.maintainer.commit_file("newer.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();

    let (_, commit) = world.pushed("fix");
    promote(&world, &commit).ok();
    assert_eq!(tip(&world, &fork, "agent/fix"), Some(commit));
    assert_eq!(tip(&world, &host.url(), "agent/fix"), None);
}

pub(crate) fn the_target_is_fast_forwarded_where_the_repo_allows_it<H: Host>() {
    let (world, host) = added::<H>();
    let (_, commit) = world.pushed("fix");
    let promote = format!("promote 1 --approve {commit} --to target");
    world.holdbay(&promote).exits(1).says("--fast-forward");

    world.holdbay("repo set app --fast-forward").ok();
    let words = host.protect("main");
    world.holdbay(&promote).exits(1).says(words);
    assert_eq!(tip(&world, &host.url(), "main"), Some(world.maintainer.id("main")));

    host.unprotect();
    assert!(world.json(&promote)["url"].is_null());
    assert_eq!(tip(&world, &host.url(), "main"), Some(commit));
    assert_eq!(world.state(1), "merged");
}

pub(crate) fn a_merge_made_with_git_ends_the_change<H: Host>() {
    let (world, _host) = added::<H>();
    let (_, commit) = world.pushed("fix");
    promote(&world, &commit).ok();
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "promoted");

    world.maintainer.git("pull --no-ff --no-rebase --no-edit origin agent/fix").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "merged");
}
