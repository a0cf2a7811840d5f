//! Whichever node a request reaches, it meets one installation.

use std::{fs, thread};

use serde_json::json;

use super::balancer::Balancer;
use super::{at, checked, count, leave_reviews, log_of, node, with_model};
use crate::access::with_grant;
use crate::forges::steps::added;
use crate::support::fake::Dialect;
use crate::support::fake::github::{GitHub, Rest};
use crate::support::forge::Forge;
use crate::support::{Agent, Listener, World, library_with_ignored_test, wait_until};

/// Has the agent's git and its `holdbay agent` speak to this address from now on.
fn turn_to(agent: &Agent, url: &str) {
    let remote = url.replace("://", &format!("://agent:{}@", agent.token));
    agent.git(&format!("remote set-url origin {remote}/git/app.git")).ok();
}

#[test]
fn a_change_goes_from_push_to_forge_with_each_step_on_another_node() {
    let mut world = World::new();
    leave_reviews(&mut world);
    let other = node(&world, "other", "serve --no-reviews");
    let _worker = node(&world, "worker", "worker");

    let agent = world.agent("fix");
    turn_to(&agent, &other.url);
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore a test");
    agent.push().says("block").says("src/lib.rs:10");
    agent.git("reset --hard HEAD~").ok();
    let commit = agent.commit_file("fix.txt");
    turn_to(&agent, &world.server.url);
    agent.push().says("1 finding fixed");
    let reviews = |name| log_of(&world, name).matches("reviewed revision").count();
    assert_eq!(["server", "other", "worker"].map(reviews), [0, 0, 2]);

    let waiting = agent.starts_waiting(&world);
    at(&world, &world.server, &format!("approve 1 {commit}")).ok();
    at(&world, &other, "promote 1").ok();
    waiting.ends_with("promoted");
    assert_eq!(world.forge.id("agent/fix"), commit);
}

#[test]
fn agents_behind_a_balancer_all_get_their_verdicts_over_few_connections() {
    const AGENTS: usize = 24;
    let mut world = World::new();
    leave_reviews(&mut world);
    let other = node(&world, "other", "serve");
    let _worker = node(&world, "worker", "worker");
    let balancer = Balancer::in_front_of(&[&world.server, &other]);
    let agents: Vec<Agent> = (0..AGENTS).map(|it| world.agent(&format!("fix{it}"))).collect();

    thread::scope(|scope| {
        for agent in &agents {
            turn_to(agent, &balancer.url);
            agent.commit_file(&format!("{}.txt", agent.task_id));
        }
        for agent in &agents {
            scope.spawn(|| agent.push().says("Waiting for a person"));
        }
    });
    assert_eq!(count(&world, "changes WHERE state = 'ready'"), AGENTS);
    for name in ["server", "other"] {
        assert!(log_of(&world, name).contains("holding a revision"), "{name} had no push");
        let own = format!("datname = current_database() AND application_name = '{name}'");
        assert!((3..=10).contains(&count(&world, &format!("pg_stat_activity WHERE {own}"))));
    }
}

#[test]
fn promoting_on_both_nodes_at_once_opens_one_pull_request() {
    let (world, forge) = added::<GitHub>();
    let other = node(&world, "other", "serve");
    let (_, commit) = world.pushed("fix");
    let (earlier, line) =
        (forge.requests_for(Rest::CREATE), format!("promote 1 --approve {commit}"));
    thread::scope(|scope| {
        for node in [&world.server, &other].repeat(2) {
            scope.spawn(|| at(&world, node, &line).ok());
        }
    });
    assert_eq!((forge.pull_requests().len(), forge.requests_for(Rest::CREATE)), (1, earlier + 1));
    assert_eq!(count(&world, "promotions"), 1);
}

#[test]
fn a_worker_takes_only_what_it_has_room_for() {
    let (mut world, model) = with_model("reviews_at_once = 1");
    leave_reviews(&mut world);
    let _first = node(&world, "first", "worker");
    model.hold();
    for task in ["one", "two", "three"] {
        world.pushed(task);
    }
    model.wait_for(1, 1);
    assert_eq!(count(&world, "jobs WHERE kind = 'check' AND holder IS NULL"), 2);
    let _second = node(&world, "second", "worker");
    model.wait_for(2, 2);

    model.release();
    for change in 1..=3 {
        assert_eq!(checked(&world, change), ["passed", "passed"]);
    }
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn a_check_on_a_worker_runs_in_a_sandbox_and_reaches_its_grant() {
    let service = Listener::start();
    let script = r#"curl --silent --fail --header "x-api-key: $MODEL_KEY" "$MODEL_URL/v1/messages" >&2 &&
        echo '{"findings": []}'"#;
    let reviewer = format!("[reviewers.lint]\ncommand = {}\ngrants = ['model']", json!(script));
    let mut world = with_grant(&service.url(""), &reviewer);
    leave_reviews(&mut world);
    let _worker = node(&world, "worker", "worker --checks-at-once 1");
    world.pushed("fix");
    assert_eq!(checked(&world, 1), ["passed", "not-configured", "passed"]);
    let [heard] = service.wait_for("/v1/messages");
    assert_eq!(heard.header("x-api-key"), "real-key-0123456789");
    assert!(log_of(&world, "worker").contains("ran the lint check"));
}

#[test]
fn one_node_does_the_periodic_work_and_another_takes_over_and_sweeps_up_after_it() {
    let mut world = World::new();
    let node_folders = |world: &World| -> Vec<_> {
        fs::read_dir(world.path("data/nodes")).unwrap().map(|it| it.unwrap().path()).collect()
    };
    wait_until("it has its duties", || world.log().matches("taking on a duty").count() >= 3);
    let [first] = node_folders(&world).try_into().unwrap();
    let other = node(&world, "other", "serve");
    for folder in node_folders(&world) {
        fs::create_dir(folder.join("tmp/holdbay-under-way")).unwrap();
    }
    let _worker = node(&world, "worker", "worker");
    world.pushed("fix");
    assert_eq!(world.scratch_entries("tmp").len(), 2);
    assert!(!log_of(&world, "other").contains("taking on a duty"));

    world.server.kill();
    wait_until("the first node's folder is gone", || !first.exists());
    assert_eq!(world.scratch_entries("tmp").len(), 1);
    wait_until("the other refreshes the mirrors", || log_of(&world, "other").contains("Mirrors"));
    assert!(!log_of(&world, "worker").contains("Mirrors"));
    world.holdbay("doctor").says(&format!("it answers at {}", other.url));
}
