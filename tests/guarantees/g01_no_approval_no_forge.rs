//! The tree that is published is the tree that a person approved.

use reqwest::Method;
use serde_json::json;

use crate::support::{World, library_with_ignored_test};

#[test]
fn nothing_is_promoted_without_an_approval() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.holdbay("promote 1").exits(1).says("revision 1 is not approved");
    assert!(!world.forge.has_object(&commit));
}

#[test]
fn a_new_revision_needs_a_new_approval() {
    let world = World::new();
    let (agent, read) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {read}")).ok();
    let unread = agent.commit_file("surprise.txt");
    agent.push();

    world.holdbay("promote 1").exits(1).says("revision 2 is not approved");
    world.holdbay(&format!("approve 1 {read}")).exits(1).says("has been replaced");
    let promote = world.request(Method::POST, "/api/v1/changes/1/promote");
    let reply = promote.bearer_auth(world.owner_token()).json(&json!({ "commit": read })).send();
    assert_eq!(reply.unwrap().status(), 409);
    assert!(!world.forge.has_object(&unread) && !world.forge.has_object(&read));
}

#[test]
fn a_short_id_that_several_revisions_share_approves_nothing() {
    let world = World::new();
    let agent = world.agent("fix");
    // Among 17 commits, two start with the same digit.
    let mut pushed: Vec<String> = Vec::new();
    let twin = loop {
        let commit = agent.commit(&format!("Try {}", pushed.len()));
        agent.push();
        if pushed.iter().any(|earlier| earlier[..1] == commit[..1]) {
            break commit;
        }
        pushed.push(commit);
    };
    world.holdbay(&format!("approve 1 {twin:.1}")).exits(1).says("start of several revisions");
    let approve = world.request(Method::POST, "/api/v1/changes/1/approve");
    let reply =
        approve.bearer_auth(world.owner_token()).json(&json!({ "commit": twin[..12] })).send();
    assert_eq!(reply.unwrap().status(), 400);
    assert_eq!(world.state(1), "ready");
}

#[test]
fn a_block_stops_promotion_until_a_person_waives_it() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    world.holdbay(&format!("approve 1 {}", agent.id("HEAD"))).exits(1).says("holdbay waive 1");

    world.holdbay(&format!("waive 1 {} -m flaky", world.fingerprint(1))).ok();
    // The waiver follows the finding to another line.
    let moved = agent
        .write("src/lib.rs", format!("// Maths.\n{}", library_with_ignored_test()))
        .commit("Note");
    agent.push().says("waived src/lib.rs:11");
    world.holdbay(&format!("promote 1 --approve {moved}")).ok();
}

#[test]
fn a_waiver_lapses_when_the_severity_rises_and_so_stops_an_approved_change() {
    let mut world = World::with_settings("[review.severity]\ntest-disabled = \"warn\"");
    let agent = world.agent("fix");
    let commit = agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push().says("warn   src/lib.rs");
    world.holdbay(&format!("waive 1 {} -m only-a-warning", world.fingerprint(1))).ok();
    world.holdbay(&format!("approve 1 {commit}")).ok();

    world.restart_with_settings("");
    world.holdbay("promote 1").exits(1).says("is now ignored");
    assert!(!world.forge.has_object(&commit));
}

#[test]
fn a_required_check_that_did_not_run_needs_an_override_for_each_revision() {
    let world = World::with_settings("[repos.app.review]\nrequired_checks = [\"model\"]");
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first}")).exits(1).says("model check is required");
    world.holdbay("override 1 rules -m why-not").exits(1).says("has not failed");
    world.holdbay("override 1 model -m read-it-myself").ok();
    world.holdbay(&format!("promote 1 --approve {first}")).ok();

    let second = agent.commit_file("more.txt");
    agent.push();
    world
        .holdbay(&format!("promote 1 --approve {second}"))
        .exits(1)
        .says("model check is required");
}

#[test]
fn asking_for_changes_or_closing_takes_the_approval_out_of_force() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    world.holdbay("close 1").ok();
    world.holdbay("promote 1").exits(1).says("the change is closed");
    world.holdbay("reopen 1").ok();
    world.holdbay("request-changes 1 -m wait").ok();
    world.holdbay("promote 1").exits(1).says("maintainer asked for changes");
    assert!(!world.forge.has_object(&commit));
}
