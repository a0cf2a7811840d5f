//! Sending a finding to the agent.

use super::{agent_replies, said, threads};
use crate::support::{World, github_token, library_with_ignored_test};

#[test]
fn a_sent_finding_is_one_thread_and_the_agents_turn() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    let fingerprint = world.fingerprint(1);
    world.holdbay(&format!("waive 1 {fingerprint} -m slow")).ok();
    world.holdbay("comment 1 --draft -m Unrelated").ok();
    assert_eq!(world.state(1), "ready");

    let send = format!("comment 1 --finding {fingerprint}");
    for _ in 0..2 {
        assert_eq!(world.json(&send)["state"], "needs-work");
    }
    let [draft, request] = said(&world).try_into().unwrap();
    assert_eq!(draft, "[Unrelated]");
    assert!(request.contains("doubles"), "{request}");
    let thread = &threads(&world)[1];
    assert_eq!((&thread["finding"], &thread["start_line"]), (&fingerprint.into(), &10.into()));
    world.holdbay("log 1").ok().says("to the agent, in thread 2");

    agent.commit_file("not-a-fix.txt");
    agent.push();
    world.holdbay("comment 1 --resolve 2").ok();
    assert_eq!(world.json(&send)["state"], "needs-work");
    assert_eq!((threads(&world).len(), said(&world).len()), (2, 3));
    assert!(threads(&world)[1]["resolved_by"].is_null());
    world.holdbay("comment 1 --finding deadbeef").exits(1).says("no single finding");
}

#[test]
fn a_finding_with_no_line_in_the_diff_is_sent_too_and_keeps_an_earlier_request() {
    let world = World::new();
    let (agent, token) = (world.agent("fix"), github_token());
    agent.write("a.txt", "a\n").commit(&format!("Use {token}"));
    agent.push();
    world.holdbay("request-changes 1 -m Rename").ok();

    let change = world.json(&format!("comment 1 --finding {}", world.fingerprint(1)));
    assert_eq!(change["decision"]["message"], "Rename");
    assert!(threads(&world)[0]["path"].is_null());
    assert!(said(&world)[0].contains("ghp_…") && !world.has_recorded(&token));
}

#[test]
fn a_finding_that_the_agent_only_argued_with_can_be_sent_again() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    let fingerprint = world.fingerprint(1);
    world.holdbay(&format!("waive 1 {fingerprint} -m slow")).ok();
    let send = format!("comment 1 --finding {fingerprint}");
    world.holdbay(&send).ok();

    assert_eq!(agent_replies(&world, &agent, "It is slow"), 200);
    assert_eq!(world.state(1), "ready");
    assert_eq!(world.json(&send)["state"], "needs-work");
}
