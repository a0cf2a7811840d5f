//! The commands that no other story covers.

use crate::support::{Run, World};

#[test]
fn checkout_brings_the_newest_revision_into_a_clone_and_runs_no_hook() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("hooks/post-checkout", "#!/bin/sh\ntouch hook-ran\n");
    agent.git("add --chmod=+x hooks").ok();
    agent.git("commit --message hook").ok();
    agent.push();
    let clone = &world.maintainer;
    clone.git("config core.hooksPath hooks").ok();

    Run::of(world.command().current_dir(&clone.path).args(["checkout", "1"])).ok();
    assert_eq!(
        [clone.id("HEAD"), clone.id("refs/quarantine/1/1")],
        [agent.id("HEAD"), agent.id("HEAD")]
    );
    assert!(
        clone.path.join("hooks/post-checkout").exists() && !clone.path.join("hook-ran").exists()
    );
    world.holdbay("checkout 1").exits(2).says("inside your clone");
    clone.git("switch --orphan elsewhere").ok();
    clone.commit("Another project");
    Run::of(world.command().current_dir(&clone.path).args(["checkout", "1"]))
        .exits(1)
        .says("shares no history");
}

#[test]
fn a_changes_own_remote_is_read_only_and_shows_only_that_change() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    let other = agent.commit_file("other.txt");
    agent.git("push origin HEAD:other").ok();
    let url = world.server.url.replace("//", &format!("//me:{}@", world.owner_token()));
    let listing = agent.git(&format!("ls-remote {url}/git/changes/1.git")).ok();
    assert_eq!(listing.line(), format!("{first}\trefs/quarantine/1/1"));
    agent
        .git(&format!("push {url}/git/changes/1.git {other}:refs/heads/x"))
        .fails()
        .says("read-only");
}

#[test]
fn the_diff_applies_to_the_target() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.git("mv README.md NOTES.md").ok();
    agent
        .write("src/lib.rs", "pub fn none() {}")
        .write("with space.txt", "a\r\nb\r\n")
        .commit("Rework");
    agent.push();
    std::fs::write(world.path("change.patch"), world.holdbay("diff 1").ok().stdout).unwrap();
    world.maintainer.git("apply --index ../change.patch").ok();
    assert_eq!(world.maintainer.git("write-tree").ok().line(), agent.id("HEAD^{tree}"));
}

#[test]
fn an_agent_reads_what_a_person_asked_for_with_its_token_alone() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    Run::of(world.command().args(["request-changes", "1", "-m", "Use a shorter name"])).ok();
    let mut status = world.command();
    status.env("HOLDBAY_DATA", "nowhere").env("HOLDBAY_URL", &world.server.url);
    status.env("HOLDBAY_TASK_TOKEN", &agent.token).args(["agent", "status"]);
    Run::of(&mut status).ok().says("maintainer asks for changes: Use a shorter name");
    world.holdbay("agent status").exits(2).says("Run this in the task's clone");
}

#[test]
fn a_client_can_name_its_server_and_the_owners_token_goes_to_no_other() {
    let (world, elsewhere) = (World::new(), World::new());
    elsewhere.pushed("remote-work");
    let mut list = world.command();
    list.env("HOLDBAY_URL", &elsewhere.server.url).arg("list");
    Run::of(&mut list).exits(2).says("HOLDBAY_TOKEN is not set");
    Run::of(list.env("HOLDBAY_TOKEN", elsewhere.owner_token())).ok().says("app/remote-work");
}

#[test]
fn mistakes_are_answered_with_the_next_step() {
    let world = World::new();
    world.pushed("fix");
    for (line, status, hint) in [
        ("show 9", 2, "holdbay list --all"),
        ("task new ap fix", 2, "Did you mean app?"),
        ("task new app a..b", 2, "git help check-ref-format"),
        ("task new app fix --ttl 8", 2, "like 30m, 8h or 7d"),
        ("task new app fix --ttl 9999years", 2, "at most a year"),
        ("task revoke 9", 2, "holdbay task list"),
        ("approve 1 deadbeef", 1, "holdbay show 1"),
        ("waive 1 deadbeef -m why", 1, "holdbay show 1"),
    ] {
        world.holdbay(line).exits(status).says(hint);
    }
    assert_eq!(world.holdbay("show 9 --json").exits(2).json()["error"]["kind"], "not-found");
}

#[test]
fn tables_have_colour_only_where_it_is_wanted() {
    let world = World::new();
    world.pushed("fix");
    world.holdbay("list").ok().says("ID  STATE  TASK").says("1   ready  app/fix").omits("\x1b");
    Run::of(world.command().env("CLICOLOR_FORCE", "1").arg("list")).ok().says("\x1b[");
}

#[test]
fn a_recheck_reviews_again_and_leaves_the_approval() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    assert_eq!(world.json("recheck 1")["state"], "approved");
    world.holdbay("log 1").ok().says("reviewed revision 1 again");
}
