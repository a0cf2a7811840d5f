//! A node that dies or freezes, and a database that hangs up.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Signal, kill_process};

use super::{at, checked, command_at, count, database, leave_reviews, log_of, node, with_model};
use crate::faults::{Passage, Turnstile, wait_for_state};
use crate::forges::steps::added;
use crate::support::fake::github::{GitHub, Rest};
use crate::support::fake::{Dialect, Fault};
use crate::support::forge::Forge;
use crate::support::{Run, Server, World, wait_until};

/// Makes the leases last for ever, so that nothing but its holder's end can free a job.
fn prolong_leases(world: &World) {
    database(world).texts("UPDATE jobs SET leased_until = 9e15 WHERE holder IS NOT NULL");
}

fn end_connections(world: &World, condition: &str) {
    let ended = database(world).texts(&format!(
        "SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity
         WHERE datname = current_database() AND pid <> pg_backend_pid() AND {condition}"
    ));
    assert!(!ended.is_empty());
}

/// Returns once the forge has opened the pull request, of which the node will never hear.
fn start_promoting(world: &World, forge: &GitHub, node: &Server) -> Child {
    let (_, commit) = world.pushed("fix");
    forge.fail_once(Rest::CREATE, Fault::ReplyNeverComes);
    let mut promote = command_at(world, &node.url, &format!("promote 1 --approve {commit}"));
    let promote = promote.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the pull request is made", || !forge.pull_requests().is_empty());
    promote
}

#[track_caller]
fn assert_promoted_once(world: &World, forge: &GitHub) {
    assert_eq!(forge.pull_requests().len(), 1);
    assert_eq!(count(world, "events WHERE action LIKE 'promot%' AND actor_kind = 'gateway'"), 1);
    assert_eq!(world.state(1), "promoted");
}

#[test]
fn a_check_whose_worker_is_killed_is_finished_once_by_another() {
    let (mut world, model) = with_model("");
    leave_reviews(&mut world);
    let mut first = node(&world, "first", "worker");
    model.hold();
    world.pushed("fix");
    model.wait_for(1, 1);
    let _second = node(&world, "second", "worker");

    first.kill();
    prolong_leases(&world);
    model.wait_for(2, 1);
    model.release();
    assert_eq!(checked(&world, 1), ["passed", "passed"]);
    assert!(log_of(&world, "second").contains("had the model review"));
    assert_eq!(count(&world, "events WHERE detail LIKE 'had the model review%'"), 1);
}

#[test]
fn a_promotion_whose_node_is_killed_is_finished_once_by_the_other() {
    let (world, forge) = added::<GitHub>();
    let mut other = node(&world, "other", "serve");
    let earlier = forge.requests_for(Rest::CREATE);
    let mut promote = start_promoting(&world, &forge, &other);

    other.kill();
    prolong_leases(&world);
    assert!(!promote.wait().unwrap().success());
    wait_until("the promotion is taken up", || world.state(1) != "promoting");
    assert_promoted_once(&world, &forge);
    assert_eq!(forge.requests_for(Rest::CREATE), earlier + 1);
}

#[test]
fn a_node_that_lost_its_locks_while_frozen_drops_their_work_and_joins_again() {
    let (world, forge) = added::<GitHub>();
    let other = node(&world, "other", "serve");
    let mut promote = start_promoting(&world, &forge, &other);

    kill_process(other.id(), Signal::STOP).unwrap();
    let holds_locks = "pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')";
    end_connections(&world, &format!("application_name = 'other' AND {holds_locks}"));
    wait_until("the promotion is taken up", || {
        count(&world, "changes WHERE state = 'promoted'") > 0
    });
    kill_process(other.id(), Signal::CONT).unwrap();

    promote.wait().unwrap();
    wait_until("it is back", || log_of(&world, "other").contains("the database is back"));
    let log = log_of(&world, "other");
    assert!(log.contains("so it will run again") && !log.contains("promotion ended"), "{log}");
    assert_promoted_once(&world, &forge);
    at(&world, &other, "task new app next").ok();
}

#[test]
fn when_every_connection_is_dropped_work_starts_again_and_no_waiter_is_left_asleep() {
    let (mut world, model) = with_model("");
    leave_reviews(&mut world);
    let _worker = node(&world, "worker", "worker");
    model.hold();
    let (agent, _) = world.pushed("fix");
    model.wait_for(1, 1);
    let waiting = agent.starts_waiting(&world);

    // With no signal, like one that was sent while nobody listened.
    database(&world).texts("UPDATE tasks SET revoked_at = 1");
    prolong_leases(&world);
    end_connections(&world, "true");
    waiting.ends_with("revoked");
    model.wait_for(2, 1);
    model.release();
    assert_eq!(checked(&world, 1), ["passed", "passed"]);

    let (_, commit) = world.pushed("next");
    checked(&world, 2);
    world.holdbay(&format!("promote 2 --approve {commit}")).ok();
}

#[test]
fn a_push_that_died_after_its_row_is_finished_by_the_worker_that_reviews_it() {
    let mut world = World::new();
    leave_reviews(&mut world);
    let agent = world.agent("fix");
    let (commit, storage) = (agent.commit_file("fix.txt"), world.storage_of(&agent));
    storage.write("refs/quarantine", "a file where the folder belongs");
    agent.git("push origin HEAD").fails();
    fs::remove_file(storage.path.join("refs/quarantine")).unwrap();

    let _worker = node(&world, "worker", "worker");
    wait_for_state(&world, 1, "ready");
    assert_eq!([storage.id("refs/quarantine/1/1"), storage.id("fix")], [&*commit; 2]);
}

#[test]
fn a_forge_that_hangs_does_not_keep_a_node_from_joining_again() {
    let world = World::new();
    let turnstile = Turnstile::before_forge_of(&world);
    turnstile.shut(Passage::Fetch);
    let mut set = command_at(&world, &world.server.url, "repo set app --forge git");
    let set = set.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it waits for the forge", || turnstile.arrivals() > 0);

    end_connections(&world, "true");
    Run::of_child(set).exits(2).says("lost its connection to the database");
    world.holdbay("list").ok();
    turnstile.open(Passage::Fetch);
}
