//! When a check runs, runs again, and stops.

use std::fs;

use super::{
    FINDS_ADDITION, FINDS_NOTHING, Latch, REQUIRED, add_instead, assert_check, checked, lint,
    workspaces,
};
use crate::support::{Server, World, isolated, wait_until};

#[test]
fn a_push_does_not_wait_but_promotion_does_and_a_block_wakes_the_agent() {
    let latch = Latch::new();
    let more = format!("highest_severity = 'block'\n{REQUIRED}");
    let world = World::with_settings(&latch.before(FINDS_ADDITION, &more));
    let (agent, commit) = add_instead(&world);
    agent.push().says("lint review: still running, and promotion waits for it");
    assert!(world.page("/changes/1").contains("The lint check is running on revision 1"));
    world
        .holdbay(&format!("promote 1 --approve {commit}"))
        .exits(1)
        .says("lint check is still running");

    let waiting = agent.starts_waiting(&world);
    latch.open();
    let wake = waiting.ends_with("blocked");
    assert!(wake["text"].as_str().unwrap().contains("src/lib.rs:2  (lint) It adds."), "{wake}");
    assert!(workspaces(&world).is_empty());

    world.holdbay(&format!("waive 1 {} -m meant", world.fingerprint(1))).ok();
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    assert_eq!(
        world.holdbay("show 1").stdout.matches("ran the lint check on revision 1").count(),
        1
    );
}

#[test]
fn a_newer_revision_or_a_close_ends_a_run_and_reopening_starts_another() {
    let latch = Latch::new();
    let world = World::with_settings(&latch.before(FINDS_NOTHING, ""));
    let (agent, _) = world.pushed("fix");
    let first = Latch::holds_one(&world, None);
    agent.commit_file("more.txt");
    agent.push();
    Latch::holds_one(&world, Some(&first));
    wait_until("the timeline tells of it", || {
        world.holdbay("show 1").stdout.contains("cancelled the lint check of revision 1")
    });

    world.holdbay("close 1").ok();
    assert_check(&checked(&world, 1), "lint", "failed", "the change was closed");
    assert!(workspaces(&world).is_empty());
    latch.open();
    world.holdbay("reopen 1").ok();
    assert_check(&checked(&world, 1), "lint", "passed", "");
}

#[test]
fn checks_take_turns_and_one_that_is_closed_while_it_waits_runs_nothing() {
    let latch = Latch::new();
    let server = "[server]\nreview_wait = '5m'\nchecks_at_once = 1";
    let world = World::with_settings(&latch.before(FINDS_NOTHING, server));
    world.pushed("one");
    let held = Latch::holds_one(&world, None);
    world.pushed("two");
    world.pushed("three");
    world.holdbay("close 2").ok();
    assert_check(&checked(&world, 2), "lint", "failed", "cancelled");
    assert_eq!(workspaces(&world), [held]);
    world.holdbay("show 2 --log lint").exits(2).says("has no log");

    latch.open();
    assert_check(&checked(&world, 3), "lint", "passed", "");
}

#[test]
fn a_check_goes_on_after_a_crash_and_any_number_of_stops_and_leaves_nothing() {
    let latch = Latch::new();
    let deaf = latch.before(FINDS_NOTHING, "").replace("mkdir", "trap '' TERM; mkdir");
    let mut world = World::with_settings(&deaf);
    world.pushed("fix");
    let mut held = Latch::holds_one(&world, None);
    world.restart();
    for _ in 0..3 {
        held = Latch::holds_one(&world, Some(&held));
        assert!(world.server.stop().success());
        world.restart();
    }
    Latch::holds_one(&world, Some(&held));
    latch.open();
    assert_check(&checked(&world, 1), "lint", "passed", "");
    assert!(workspaces(&world).is_empty());
    assert!(!world.log().contains("stopping with work under way"));
}

#[test]
fn open_changes_follow_the_settings_as_a_reviewer_comes_changes_and_goes() {
    let mut world = World::new();
    add_instead(&world).0.push().omits("lint");
    let mut under = |settings: &str| {
        world.restart_with_settings(settings);
        world.holdbay("repo sync app").ok();
        checked(&world, 1)
    };
    assert_check(&under(&lint(FINDS_NOTHING, "")), "lint", "passed", "");
    let blocks = "highest_severity = 'block'";
    assert_eq!(under(&lint(FINDS_ADDITION, blocks))["state"], "needs-work");

    let broken = under(&lint("exit 3", blocks));
    assert_check(&broken, "lint", "failed", "status 3");
    assert_eq!(broken["state"], "needs-work", "a failure must not lift a block");

    let without = under("");
    assert_eq!(without["state"], "ready");
    assert_eq!(["checks", "findings"].map(|it| without[it].as_array().unwrap().len()), [2, 0]);
}

#[test]
fn a_diff_that_grows_is_checked_again_and_recheck_can_name_one_check() {
    let second = lint(FINDS_NOTHING, "").replace("lint", "other");
    let world = World::with_settings(&lint(FINDS_NOTHING, &second));
    let runs = || {
        checked(&world, 1);
        let shown = world.holdbay("show 1").stdout;
        ["lint", "other"].map(|name| shown.matches(&format!("ran the {name} check")).count())
    };
    world.pushed("fix");
    assert_eq!(runs(), [1, 1]);
    world.maintainer.git("reset --hard HEAD~").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert_eq!(runs(), [2, 2]);
    world.holdbay("recheck 1 other").ok();
    assert_eq!(runs(), [2, 3]);
    world.holdbay("recheck 1").ok();
    assert_eq!(runs(), [3, 4]);
    world.holdbay("recheck 1 absent").exits(2).says("rules, model, lint, other");
}

#[test]
fn a_server_whose_binary_was_replaced_still_runs_checks() {
    let mut world = World::on_sqlite(&lint(FINDS_NOTHING, ""));
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join("holdbay");
    fs::hard_link(env!("CARGO_BIN_EXE_holdbay"), &program).unwrap();
    let mut serve = isolated(program.to_str().unwrap(), &world.path(""));
    serve.args("serve --data data --listen 127.0.0.1:0 --config settings.toml".split(' '));
    world.server.kill();
    world.server = Server::start(&mut serve, &world.path("server.log"));

    fs::remove_file(&program).unwrap();
    fs::write(&program, "another version").unwrap();
    world.pushed("fix");
    assert_check(&checked(&world, 1), "lint", "passed", "");
}
