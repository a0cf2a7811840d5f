//! A forge that is down or hangs. `forges::faults` has what one request to its API can meet.

use std::fs;

use super::person::events;
use super::{Passage, Turnstile, WATCHFUL, on_github, published, wait_for_state};
use crate::forges::steps::promote;
use crate::support::fake::github::{GitHub, Rest};
use crate::support::fake::{Dialect, Fault};
use crate::support::forge::{Forge, State};
use crate::support::{World, wait_until};

const DOWN: Fault = Fault::Status(503, "Down for maintenance");
const BY_ITSELF: &str = "tries again by itself until";

#[test]
fn while_git_is_down_work_goes_on_and_a_promotion_waits_even_through_a_restart() {
    let (mut world, forge) = on_github(WATCHFUL);
    let (_, commit) = world.pushed("fix");
    forge.keep_failing_git("/info/refs", DOWN);
    promote(&world, &commit).exits(2).says("the forge is out of order").says(BY_ITSELF);
    world.holdbay("show 1").ok().says("the forge is out of order").says(BY_ITSELF);
    world.holdbay("list").ok().says("waiting for the forge");
    assert!(world.page("/changes/1").contains("To call that off, request changes"));

    let (_, other) = world.pushed("other");
    world.holdbay(&format!("approve 2 {other}")).ok();
    world.restart();
    assert_recovers(&world, &forge, &commit);
    assert_eq!(world.state(2), "approved");
    wait_until("the trouble is forgotten", || !world.holdbay("repo list").all().contains("order"));
}

#[test]
fn git_that_hangs_is_given_up_on_and_tried_again() {
    for route in ["/info/refs", "/git-receive-pack"] {
        let (mut world, forge) = on_github("");
        let (agent, commit) = world.pushed("fix");
        world.restart_with_settings(&impatient());
        forge.keep_failing_git(route, Fault::Silence);
        promote(&world, &commit).exits(2).says("the host does not answer").says(BY_ITSELF);
        agent.commit_file("other.txt");
        agent.git("push origin HEAD:other").ok().says("Change 2, revision 1 is held");
        assert_recovers(&world, &forge, &commit);
    }
}

#[test]
fn so_is_ssh_that_hangs() {
    let mut world = World::new();
    let (turnstile, (_, commit)) = (Turnstile::before_forge_of(&world), world.pushed("fix"));
    world.restart_with_settings(&impatient());
    turnstile.shut(Passage::Fetch);
    promote(&world, &commit).exits(2).says("the host does not answer").says("4s of silence");
    turnstile.open(Passage::Fetch);
    wait_for_state(&world, 1, "promoted");
}

#[test]
fn an_api_that_is_down_or_hangs_is_tried_again_and_people_hear_of_it_once() {
    for fault in [DOWN, Fault::Silence] {
        let (mut world, forge) = on_github("");
        let (_, commit) = world.pushed("fix");
        world.restart_with_settings(&impatient());
        forge.keep_failing(Rest::CREATE, fault);
        promote(&world, &commit).exits(2).says(BY_ITSELF);
        wait_until("a second try has failed", || world.log().matches("status=failed").count() > 1);
        assert_recovers(&world, &forge, &commit);
        assert_eq!(events(&world.json("show 1"), "promotion-failed").count(), 1);
    }
}

#[test]
fn a_push_whose_reply_is_lost_is_not_sent_again() {
    let (world, forge) = on_github(WATCHFUL);
    let (_, commit) = world.pushed("fix");
    forge.keep_failing_git("/git-receive-pack", Fault::ReplyIsLost);
    promote(&world, &commit).omits("refused");
    assert_recovers(&world, &forge, &commit);
}

#[test]
fn what_was_withdrawn_meanwhile_is_not_published_even_once_it_is_approved_again() {
    let world = World::new();
    let work = ["asked", "closed", "replaced", "wanted"].map(|task| world.pushed(task));
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    for (change, (_, commit)) in (1..).zip(&work) {
        world.holdbay(&format!("promote {change} --approve {commit}")).exits(2).says(BY_ITSELF);
    }
    world.holdbay("request-changes 1 -m Wait").ok();
    world.holdbay(&format!("approve 1 {}", work[0].1)).ok();
    world.holdbay("close 2").ok();
    world.holdbay("reopen 2").ok();
    let newer = work[2].0.commit_file("newer.txt");
    work[2].0.push();
    world.holdbay(&format!("approve 3 {newer}")).ok();

    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.holdbay("repo sync app").ok();
    wait_for_state(&world, 4, "promoted");
    assert_eq!([1, 2, 3].map(|change| world.state(change)), ["approved"; 3]);
    assert_eq!(world.forge.refs(), ["refs/heads/agent/wanted", "refs/heads/main"]);
}

#[test]
fn a_base_that_was_rewound_meanwhile_calls_it_off_for_good() {
    let world = World::new();
    world.maintainer.commit_file("purged.txt");
    world.maintainer.push();
    let (_, commit) = world.pushed("fix");
    world.maintainer.git("push --force origin HEAD~:main").ok();
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    promote(&world, &commit).exits(2).says(BY_ITSELF);

    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.holdbay("repo sync app").ok();
    world.holdbay("log 1").ok().says("called off the promotion of revision 1");
    world.maintainer.git("push origin HEAD:main").ok();
    world.holdbay("repo sync app").ok();
    assert_eq!((world.state(1).as_str(), world.forge.has_object(&commit)), ("approved", false));
}

#[test]
fn a_restore_does_not_bring_back_a_waiting_promotion_that_was_withdrawn() {
    let mut world = World::new();
    let (_, commit) = world.pushed("fix");
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    promote(&world, &commit).exits(2).says(BY_ITSELF);
    world.holdbay("backup backup.tar").ok();
    world.holdbay("request-changes 1 -m Wait").ok();

    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.go_back_to_backup();
    world.holdbay("repo sync app").ok();
    assert_eq!((world.state(1).as_str(), world.forge.has_object(&commit)), ("approved", false));
}

#[test]
fn after_a_day_it_is_given_up() {
    let world = World::on_sqlite("");
    let (_, commit) = world.pushed("fix");
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    promote(&world, &commit).exits(2).says(BY_ITSELF);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let url = format!("sqlite://{}", world.path("data/holdbay.db").display());
        let a_day_passes =
            sqlx::query("UPDATE promotions SET retry_until = retry_until - 86400000");
        a_day_passes.execute(&sqlx::SqlitePool::connect(&url).await.unwrap()).await.unwrap();
    });

    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.holdbay("repo sync app").ok();
    world.holdbay("show 1").ok().says("the last promotion failed").omits(BY_ITSELF);
    world.holdbay("log 1").ok().says("stopped trying to promote revision 1");
    assert!(!world.forge.has_object(&commit));
}

#[test]
fn a_refusal_is_not_tried_again() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.forge.hook("pre-receive", "exit 1");
    promote(&world, &commit).exits(1).omits(BY_ITSELF);
    world.forge.hook("pre-receive", "exit 0");
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "approved");
}

#[test]
fn a_pull_request_that_was_closed_meanwhile_is_not_replaced() {
    let (world, forge) = on_github("");
    let (agent, first) = world.pushed("fix");
    promote(&world, &first).ok();
    let second = agent.commit_file("more.txt");
    agent.push();
    forge.keep_failing_git("/info/refs", DOWN);
    promote(&world, &second).exits(2);

    forge.close(forge.pull_requests()[0].number);
    forge.recover();
    world.holdbay("repo sync app").ok();
    assert_eq!((world.state(1).as_str(), published(&forge.project())), ("closed", vec![first]));
}

#[test]
fn a_pull_request_follows_a_close_and_a_reopening_once_the_forge_is_back() {
    let (world, forge) = on_github(WATCHFUL);
    promote(&world, &world.pushed("fix").1).ok();
    for (command, state) in [("close 1", State::Closed), ("reopen 1", State::Open)] {
        forge.keep_failing(Rest::UPDATE, DOWN);
        world.holdbay(command).exits(2).says("keeps trying by itself");
        forge.recover();
        wait_until("the pull request follows", || forge.pull_requests()[0].state == state);
    }
    assert_eq!(world.state(1), "promoted");
}

fn impatient() -> String {
    format!("{WATCHFUL}forge_timeout = \"1s\"\n")
}

#[track_caller]
fn assert_recovers(world: &World, forge: &GitHub, commit: &str) {
    forge.recover();
    wait_for_state(world, 1, "promoted");
    assert_eq!(published(&forge.project()), [commit]);
    assert_eq!(forge.pull_requests().len(), 1);
    assert!(world.json("show 1")["promotion_retry_until"].is_null());
}
