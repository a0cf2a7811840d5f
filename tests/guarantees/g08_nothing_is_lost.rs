//! An acknowledged push survives a crash, and an interrupted promotion has its effect once.

use std::fs;
use std::process::Stdio;

use crate::support::{World, library_with_ignored_test, wait_until};

#[test]
fn a_push_survives_a_kill_straight_after_its_ok_and_still_gets_its_review() {
    let mut world = World::with_settings("[server]\nreview_wait = \"0s\"");
    let agent = world.agent("fix");
    // Enough to keep the review busy while the server is killed.
    agent.write("src/long.rs", "fn f() { g(1, 2); }\n".repeat(30_000));
    let commit = agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    world.server.kill();

    assert_eq!(world.storage_of(&agent).id("refs/quarantine/1/1"), commit);
    world.restart();
    wait_until("the review has run", || world.state(1) == "needs-work");
    world.storage_of(&agent).git("fsck --strict").ok();
}

#[test]
fn a_push_that_cannot_be_pinned_is_not_acknowledged_and_its_retry_is_one_revision() {
    let world = World::new();
    let agent = world.agent("fix");
    let commit = agent.commit_file("fix.txt");
    let storage = world.storage_of(&agent);
    storage.write("refs/quarantine", "a file where the folder belongs");
    agent.git("push origin HEAD").fails();

    fs::remove_file(storage.path.join("refs/quarantine")).unwrap();
    agent.push().says("Change 1, revision 1 ");
    assert_eq!(storage.id("refs/quarantine/1/1"), commit);
}

#[test]
fn what_a_killed_push_left_is_swept_at_the_start() {
    let mut world = World::new();
    let (agent, _) = world.pushed("fix");
    world.server.kill();
    let storage = world.storage_of(&agent);
    let leftovers = ["objects/tmp_objdir-incoming-abc/pack/x", "refs/heads/fix.lock"];
    for file in leftovers {
        storage.write(file, "");
    }
    world.restart();
    wait_until("they are gone", || leftovers.iter().all(|file| !storage.path.join(file).exists()));
    agent.commit_file("more.txt");
    agent.push().says("Revision 2 replaces 1");
}

#[test]
fn a_promotion_whose_reply_is_lost_in_a_crash_finishes_and_pushes_once() {
    let mut world = World::new();
    let (agent, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    // The forge takes the push, and then keeps its reply back until it is told.
    world.forge.hook("post-receive", "cat >>pushes; while [ -e hold ]; do sleep 0.05; done");
    world.forge.write("hold", "").write("pushes", "");
    let pushes = world.forge.path.join("pushes");
    let pushes = || fs::read_to_string(&pushes).unwrap().lines().count();

    let mut promote = world.command().args(["promote", "1"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the forge has it", || pushes() == 1);
    assert_eq!(world.state(1), "promoting");
    // A newer revision hides the promotion from the state, and must not hide it from `close`.
    agent.commit_file("more.txt");
    agent.push();
    world.holdbay("close 1").exits(1).says("is being promoted");
    world.server.kill();
    fs::remove_file(world.forge.path.join("hold")).unwrap();
    assert_eq!(promote.wait().unwrap().code(), Some(2));

    world.restart();
    wait_until("it is promoted", || {
        world.holdbay("log 1").stdout.contains("pushed revision 1 to agent/fix")
    });
    assert_eq!(world.forge.refs(), ["refs/heads/agent/fix", "refs/heads/main"]);
    assert_eq!(pushes(), 1);
}
