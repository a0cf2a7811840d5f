//! What a person asks for reaches the agent, or else the person is told that it cannot.

use crate::support::{World, wait_until};

#[test]
fn a_second_request_does_not_hide_the_first() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    for message in ["Shorter", "Kinder"] {
        world.holdbay(&format!("request-changes 1 -m {message}")).ok();
    }
    let told = agent.holdbay("wait").ok().says("| Shorter").says("asks for changes: Kinder");
    assert_eq!(told.stdout.matches("Kinder").count(), 1);

    world.holdbay(&format!("approve 1 {commit}")).ok();
    world.holdbay("request-changes 1 -m Bolder").ok();
    agent.holdbay("wait").says("Bolder").omits("Shorter").omits("Kinder");
}

#[test]
fn a_push_that_crosses_a_request_is_told_of_it_and_of_its_comments() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    world.holdbay("comment 1 -m Why").ok();
    world.holdbay("request-changes 1 -m Shorter").ok();
    agent.commit_file("two.txt");
    agent
        .push()
        .says("maintainer asked this of revision 1")
        .says("| Shorter")
        .says("Threads to answer: 1.")
        .omits("Waiting for a person");

    agent.commit_file("three.txt");
    agent.push().omits("Shorter");
    agent.holdbay("status").says("| Shorter");
    world.holdbay("request-changes 1 -m Kinder").ok();
    agent.holdbay("status").omits("Shorter");
}

#[test]
fn the_person_is_warned_when_the_agent_will_not_hear() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    world.holdbay("comment 1 -m Why").ok().omits("warning");
    world.holdbay("task renew 1 --ttl 1s").ok();
    wait_until("the token has expired", || agent.news() == "expired");
    world.holdbay("comment 1 --draft -m Later").ok().omits("warning");
    for line in ["comment 1 -m How", "request-changes 1 -m Shorter", "show 1"] {
        world.holdbay(line).ok().says("hears nothing until you run `holdbay task renew 1`");
    }

    world.holdbay("task renew 1").ok();
    world.holdbay("show 1").omits("hears nothing");
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    world.holdbay("comment 1 -m More").ok().says("wakes no agent");
    world.holdbay("task revoke 1").ok();
    world.holdbay("request-changes 1 -m More").ok().says("token was revoked");
}
