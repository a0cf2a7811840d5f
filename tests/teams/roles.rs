//! What each role may do, and that a change of role holds at once.
//!
//! `routes::walk` tries each role on every route.

use std::fs;

use reqwest::{Method, StatusCode};
use serde_json::json;

use crate::support::{Run, World, github_token, library_with_ignored_test};

#[test]
fn only_an_admin_is_shown_the_way_to_the_people() {
    let world = World::new();
    for role in ["viewer", "reviewer", "admin"] {
        let menu = world.teammate(role, role).page("/tokens");
        assert_eq!(menu.contains(r#"href="/people""#), role == "admin");
    }
}

#[test]
fn a_viewer_reads_and_checks_out_and_a_reviewer_decides_in_their_own_name() {
    let world = World::new();
    let (viewer, reviewer) = (world.teammate("vic", "viewer"), world.teammate("ada", "reviewer"));
    let agent = world.agent("fix");
    let commit = agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip a test");
    agent.push();

    viewer.holdbay("diff 1").ok().says("#[ignore]");
    assert!(viewer.page("/changes/1").contains("Skip a test"));
    let mut checkout = viewer.machine.command();
    Run::of(checkout.args(["checkout", "1"]).current_dir(&world.maintainer.path)).ok();
    assert_eq!(world.maintainer.id("HEAD"), commit);

    let waive = format!("waive 1 {} -m flaky", world.fingerprint(1));
    viewer.holdbay(&waive).exits(1).says("this takes a reviewer, and vic is a viewer");
    reviewer.holdbay(&waive).ok();
    reviewer.holdbay(&format!("promote 1 --approve {commit}")).ok();
    assert_eq!(world.forge.id("agent/fix"), commit);
    assert_eq!(world.json("show 1")["decision"]["person"], "ada");
    reviewer.holdbay("task new app next").ok();
    reviewer.holdbay("repo remove app").exits(1).says("this takes an admin, and ada is a reviewer");
}

#[test]
fn a_viewer_gets_no_secret_even_by_fetching_it() {
    let world = World::new();
    let (viewer, reviewer) = (world.teammate("vic", "viewer"), world.teammate("ada", "reviewer"));
    let (agent, secret) = (world.agent("leak"), github_token());
    agent.write("release.env", format!("TOKEN={secret}\n")).commit("Release");
    agent.push();
    viewer.holdbay("diff 1").ok().says("release.env").omits(&secret);
    let wanted = json!({ "fingerprint": world.fingerprint(1) });
    for (person, is_told) in [(&viewer, false), (&reviewer, true)] {
        let reply = person.request(Method::POST, "/api/v1/changes/1/reveal").json(&wanted).send();
        assert_eq!(reply.unwrap().text().unwrap().contains(&secret), is_told);
    }

    // The first revision stays pinned beside the clean one.
    agent.git("reset --hard origin/main").ok();
    agent.commit_file("clean.txt");
    agent.git("push --force origin HEAD").ok();
    let [as_viewer, as_reviewer] = [&viewer, &reviewer].map(|person| {
        Run::of(
            person.machine.command().args(["checkout", "1"]).current_dir(&world.maintainer.path),
        )
    });
    as_viewer.fails().says("a checkout would reveal it");
    as_reviewer.ok();
    let batch = viewer.request(Method::POST, "/git/changes/1.git/info/lfs/objects/batch");
    assert_eq!(batch.send().unwrap().status(), StatusCode::FORBIDDEN);
}

#[test]
fn a_new_role_and_a_removal_hold_at_once_for_sessions_and_tokens() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    let ada = world.teammate("ada", "viewer");
    let approve = format!("approve 1 {commit}");
    ada.holdbay(&approve).exits(1);
    world.holdbay("people set ada --role reviewer").ok();
    ada.holdbay(&approve).ok();
    world.holdbay("people set ada --role viewer").ok();
    ada.holdbay("promote 1").exits(1).says("ada is a viewer");
    assert_eq!(ada.session.standing(&world).unwrap(), "ada viewer");

    let unused_link = ada.sign_in_link();
    world.holdbay("people remove ada").ok();
    ada.holdbay("list").exits(1).says("revoked");
    assert_eq!(ada.session.standing(&world), None);
    let inbox = world.request(Method::GET, "/").header("cookie", &ada.session.cookie);
    assert_eq!(inbox.send().unwrap().status(), 401);
    assert!(world.follow(&unused_link).is_err());

    assert_eq!(world.json("show 1")["decision"]["person"], "ada");
    assert_eq!(world.json("people list")["people"][1]["status"], "removed");
    world.holdbay("people invite Ada").exits(1).says("keeps that name in the history");
    world.holdbay("people link ada").exits(1).says("was removed");
    let log = world.audit_log();
    for entry in ["made ada a reviewer, who was a viewer", "maintainer removed ada from the team"] {
        assert!(log.contains(entry), "{log}");
    }
}

#[test]
fn nobody_signs_off_with_the_name_of_the_servers_user_but_the_owner() {
    let world = World::new();
    fs::write(world.path(".gitconfig"), "[user]\nname = Owner\nemail = owner@example.org\n")
        .unwrap();
    let (_, commit) = world.pushed("fix");
    let ada = world.teammate("ada", "reviewer");
    world.holdbay("identity").ok().says("Owner <owner@example.org>");
    let promote = format!("promote 1 --approve {commit} --sign-off");
    ada.holdbay(&promote).exits(1).says("ada has no name and address");

    Run::of(ada.machine.command().args(["identity", "Ada <ada@example.org>"])).ok();
    ada.holdbay(&promote).ok();
    world.forge.git("log -1 agent/fix").ok().says("Signed-off-by: Ada <ada@example.org>");
}
