//! A task token reads one repo and writes one task, for a while, and can decide nothing.

use reqwest::Method;
use serde_json::json;

use crate::support::{Run, World, wait_until};

#[test]
fn a_task_token_cannot_approve_promote_or_configure() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    for (route, body) in [
        ("changes/1/approve", json!({ "commit": commit })),
        ("changes/1/promote", json!({ "commit": commit })),
        ("changes/1/waive", json!({ "fingerprint": "abcdef", "reason": "fine" })),
        ("tasks", json!({ "repo": "app", "name": "more" })),
        ("tasks/1/renew", json!({})),
        ("repos", json!({ "name": "other", "url": world.forge.path })),
        ("sign-in-links", json!({})),
    ] {
        let request = world.request(Method::POST, &format!("/api/v1/{route}")).json(&body);
        assert_eq!(request.bearer_auth(&agent.token).send().unwrap().status(), 403, "{route}");
    }
    let sign_in = world.request(Method::POST, "/login").json(&json!({ "token": agent.token }));
    assert_eq!(sign_in.send().unwrap().status(), 401);
    assert_eq!(world.state(1), "ready");
}

#[test]
fn a_persons_commands_refuse_in_an_agents_shell() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    let mut approve = world.command();
    approve.env("HOLDBAY_TASK_TOKEN", &agent.token).args(["approve", "1", &commit]);
    Run::of(&mut approve).exits(1).says("this command is for a person");
    assert_eq!(world.state(1), "ready");
    world.holdbay("task new app next").ok().says("approve itself");
}

#[test]
fn a_token_opens_only_its_own_repo() {
    let world = World::new();
    world.holdbay("repo add other forge.git").ok();
    let agent = world.agent("fix");
    let other = agent.url.replace("app.git", "other.git");
    agent.git(&format!("ls-remote {other}")).fails().says("this token is for app");
}

#[test]
fn a_token_expires_and_can_be_renewed() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit_file("late.txt");
    world.holdbay("task renew 1 --ttl 1ms").ok();
    wait_until("it expires", || world.json("task list")["tasks"][0]["status"] == "expired");
    agent.git("push origin HEAD").fails().says("token expired at").says("holdbay task renew 1");
    agent.git("fetch").fails();

    world.holdbay("task renew 1").ok();
    agent.push();
}

#[test]
fn a_revoked_token_is_dead_for_good_and_its_work_can_still_be_promoted() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    world.holdbay("task revoke 1").ok();
    agent.git("fetch").fails().says("was revoked");
    world.holdbay("task renew 1").exits(1);
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
}

#[test]
fn tokens_are_stored_only_as_hashes() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    assert!(world.has_recorded(&commit));
    let link = world.server.sign_in_link.split_once('#').unwrap().1;
    for token in [&agent.token, &world.owner_token(), link] {
        assert!(!world.has_recorded(&token[4..]));
    }
}
