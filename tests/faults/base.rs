//! A base branch that is force-pushed or deleted. The guarantees cover one that is rewound.

use super::{WATCHFUL, wait_for_state};
use crate::support::{World, wait_until};

#[test]
fn when_the_base_is_replaced_nothing_is_lost_and_the_agent_can_rebase() {
    let world = World::with_settings(WATCHFUL);
    let (agent, approved) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {approved}")).ok();
    world.maintainer.git("checkout --orphan fresh").ok();
    let fresh = world.maintainer.commit("Start again");
    world.maintainer.git("push --force origin fresh:main").ok();
    world.forge.git("gc --prune=now").ok();

    wait_for_state(&world, 1, "needs-work");
    world.holdbay("promote 1").exits(1).says("no longer shares history");
    agent.commit_file("more.txt");
    agent.push().says("no longer shares history with its target; rebase it");

    agent.git("fetch").ok();
    agent.git("rebase --onto origin/upstream/main HEAD~2").ok();
    agent.push();
    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD"))).ok();
    assert_eq!(world.forge.id("agent/fix~2"), fresh);
    let storage = world.storage_of(&agent);
    assert_eq!(storage.id("refs/quarantine/1/1"), approved);
    storage.git("fsck --strict").ok();
}

#[test]
fn a_base_that_is_deleted_and_comes_back_leaves_everything_as_it_was() {
    let world = World::with_settings(WATCHFUL);
    let [(agent, approved), (_, unread)] = ["fix", "other"].map(|task| world.pushed(task));
    world.holdbay(&format!("approve 1 {approved}")).ok();
    world.forge.git("branch backup main").ok();
    world.forge.git("update-ref -d refs/heads/main").ok();

    for change in [1, 2] {
        wait_until("the loss is seen", || {
            world.json(&format!("show {change}"))["blockers"][0]["kind"] == "target"
        });
    }
    assert_eq!(world.state(1), "ready", "no agent can mend this");
    assert!(world.page("/changes/1").contains("Waiting for main to come back"));
    let promote = world.holdbay("promote 1").exits(1).says("is gone from the forge");
    promote.says("Put the branch back").omits("more would land");
    let new_task = world.holdbay("task new app next").exits(2);
    new_task.says("the forge has no branch main").says("Put it back on the forge");
    agent.git("fetch").ok();
    let meanwhile = agent.commit_file("meanwhile.txt");
    agent.git("push origin HEAD:meanwhile").ok().says("Change 3, revision 1 is held");

    world.maintainer.commit_file("newer.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    world.holdbay("promote 1").ok();
    world.holdbay(&format!("promote 2 --approve {unread}")).ok();
    world.holdbay(&format!("promote 3 --approve {meanwhile}")).ok();
    assert_eq!(world.json("task new app next")["base"], "main");
}

#[test]
fn a_base_that_comes_back_rewound_is_read_again() {
    let world = World::new();
    world.maintainer.commit_file("purged.txt");
    world.maintainer.push();
    let [(_, approved), (_, unread)] = ["fix", "other"].map(|task| world.pushed(task));
    world.holdbay(&format!("approve 1 {approved}")).ok();
    world.forge.git("update-ref -d refs/heads/main").ok();
    world.holdbay("repo sync app").ok();

    world.maintainer.git("push origin HEAD~:refs/heads/main").ok();
    world.holdbay("repo sync app").ok();
    world.holdbay("promote 1").exits(1).says("more would land than was approved");
    world.holdbay(&format!("promote 2 --approve {unread}")).exits(1).says("now brings more");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}
