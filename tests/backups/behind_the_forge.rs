//! A restore that knows less than the forge does opens no second pull request.

use crate::forges::steps::{added, promote, pull_request_at};
use crate::support::fake::github::GitHub;
use crate::support::forge::{Forge, MergeStyle};

#[test]
fn a_change_that_was_promoted_since_takes_its_pull_request_back() {
    let (mut world, forge) = added::<GitHub>();
    let (agent, first) = world.pushed("fix");
    world.holdbay("backup backup.tar").ok();
    world.holdbay(&format!("promote 1 --approve {first} --squash")).ok();

    world.go_back_to_backup();
    assert_eq!(world.state(1), "ready");
    let second = agent.commit_file("more.txt");
    agent.push();
    promote(&world, &second).ok();
    assert_eq!(pull_request_at(&forge, &second).branch, "agent/fix");
    assert_eq!(forge.pull_requests().len(), 1);
}

#[test]
fn so_does_one_whose_task_had_to_be_made_again() {
    let (mut world, forge) = added::<GitHub>();
    world.holdbay("backup backup.tar").ok();
    let (agent, commit) = world.pushed("fix");
    promote(&world, &commit).ok();

    world.go_back_to_backup();
    let task = world.json("task new app fix");
    agent.git(&format!("push {} HEAD", task["clone_url"].as_str().unwrap())).ok();
    assert_eq!(world.json(&format!("promote 1 --approve {commit}"))["branch"], "agent/fix");
    assert_eq!(forge.pull_requests().len(), 1);
}

#[test]
fn a_branch_with_work_that_the_backup_lacks_is_left_to_a_person() {
    let (mut world, forge) = added::<GitHub>();
    let (agent, first) = world.pushed("fix");
    world.holdbay("backup backup.tar").ok();
    let second = agent.commit_file("more.txt");
    agent.push();
    promote(&world, &second).ok();

    world.go_back_to_backup();
    promote(&world, &first).exits(1).says("may have been promoted since").says("--new-branch");
    assert_eq!(pull_request_at(&forge, &second).branch, "agent/fix");
    assert_eq!(forge.pull_requests().len(), 1);
    assert_eq!(world.json("promote 1 --new-branch")["branch"], "agent/fix-1");
}

#[test]
fn one_that_was_squashed_into_the_target_since_is_not_proposed_again() {
    let (mut world, forge) = added::<GitHub>();
    let (_, commit) = world.pushed("fix");
    world.holdbay("backup backup.tar").ok();
    promote(&world, &commit).ok();
    forge.merge(pull_request_at(&forge, &commit).number, MergeStyle::Squash);
    world.maintainer.git("push origin --delete agent/fix").ok();

    world.go_back_to_backup();
    promote(&world, &commit).exits(1).says("main has the same edits");
    assert_eq!(forge.pull_requests().len(), 1);
}
