//! For an agent, the gateway is an ordinary remote.

use rand::{Rng, SeedableRng};

use crate::support::{Clone, Run, World, library_with_ignored_test, wait_until};

#[test]
fn full_shallow_and_partial_clones_can_push_in_both_protocol_versions() {
    let world = World::new();
    let agent = world.agent("fix");
    for version in [0, 2] {
        for (kind, option) in
            [("full", ""), ("shallow", "--depth=1"), ("partial", "--filter=blob:none")]
        {
            let name = format!("{kind}-v{version}");
            let clone = Clone::at(world.path(&name));
            let options = format!("{option} --config protocol.version={version}");
            clone
                .git(&format!("-c protocol.version={version} clone {options} {} .", agent.url))
                .ok()
                .omits("warning");
            assert_eq!(clone.path.join(".git/shallow").exists(), kind == "shallow");
            clone.commit_file(&name);
            clone.git(&format!("push origin HEAD:{name}")).ok().says("Waiting for a person");
        }
    }
}

#[test]
fn every_pushed_tip_is_pinned_whatever_becomes_of_its_branch() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    agent.git("commit --amend --message Again").ok();
    agent.git("push origin HEAD").fails().says("non-fast-forward");
    agent.git("push --force-with-lease origin HEAD").ok();
    agent
        .git(&format!("push --force-with-lease=fix:{first} origin {first}:fix"))
        .fails()
        .says("stale");

    let storage = world.storage_of(&agent);
    assert_eq!(storage.id("refs/quarantine/1/1"), first);
    assert_eq!(storage.id("refs/quarantine/1/2"), agent.id("HEAD"));
    agent.git("ls-remote origin").ok().omits("quarantine");
}

#[test]
fn several_branches_in_one_push_are_each_held_and_reviewed() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    agent.git("switch --create cheat origin/main").ok();
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.git("push origin cheat fix").ok().says("Change 1, ").says("Change 2, ");
    assert_eq!([world.state(1), world.state(2)], ["needs-work", "ready"]);
}

#[test]
fn the_base_advances_by_itself_and_the_agent_can_rebase_on_it() {
    let world = World::with_settings("[server]\nrefresh_every = \"100ms\"\nreview_wait = \"5m\"");
    let (agent, _) = world.pushed("fix");
    let newer = world.maintainer.commit_file("newer.txt");
    world.maintainer.push();
    wait_until("the agent sees it", || {
        agent.git("ls-remote origin main").ok().stdout.contains(&newer)
    });
    agent.git("pull --rebase origin main").ok();
    agent.git("push --force-with-lease origin HEAD").ok();
    world.holdbay("diff 1").ok().says("fix-1.txt").omits("newer.txt");
}

#[test]
fn a_push_to_main_is_held_and_a_later_pull_does_not_drop_it() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.git("switch main").ok();
    let own = agent.commit_file("own.txt");
    agent.git("push").ok().says("is held for review");
    assert!(!world.forge.has_object(&own));

    let newer = world.maintainer.commit_file("newer.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --rebase").ok();
    assert_eq!(agent.id("HEAD"), own);
    assert_eq!(agent.id("origin/upstream/main"), newer);

    agent.git("pull --rebase origin upstream/main").ok();
    agent.git("push --force-with-lease").ok().says("Revision 2 replaces 1");
    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD"))).ok().says("agent/fix");
    assert_eq!(world.forge.id("main"), newer);
}

#[test]
fn a_large_push_streams_through() {
    let world = World::new();
    let agent = world.agent("fix");
    let mut noise = vec![0; 3 << 20];
    rand::rngs::StdRng::seed_from_u64(1).fill_bytes(&mut noise);
    agent.write("noise.bin", noise).commit("Add noise");
    agent.git("push origin HEAD:refs/tags/noise").fails().says("tags are not accepted");
    agent.push().says("Waiting for a person");
}

#[test]
fn a_slow_review_goes_on_as_a_job_and_the_agent_reads_it_later() {
    let world = World::with_settings("[server]\nreview_wait = \"0s\"");
    let agent = world.agent("fix");
    agent.write("src/long.rs", "fn f() { g(1, 2); }\n".repeat(30_000));
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push().says("The review goes on in the background");

    let status =
        || Run::of(world.command().current_dir(&agent.path).args(["agent", "status"])).ok();
    wait_until("the review has run", || status().stdout.contains("needs-work"));
    status().says("src/lib.rs:10  test doubles is now ignored");
}

#[test]
fn a_branch_with_nothing_new_is_held_but_cannot_be_promoted() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.push().says("nothing to promote");
    world.holdbay("repo sync app").ok();
    agent.commit_file("fix.txt");
    agent.push().says("Revision 2 replaces 1");
}

#[test]
fn a_push_to_a_closed_changes_branch_starts_a_new_change() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    world.holdbay("close 1").ok();
    agent.commit_file("more.txt");
    agent.git("push origin HEAD").fails().says("holdbay task renew 1");
    world.holdbay("task renew 1").ok();
    agent.push().says("Change 2, revision 1");
    world.holdbay("reopen 1").exits(1).says("now belongs to change 2");
}
