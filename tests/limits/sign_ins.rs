//! Failed sign-ins are counted by address, and nobody with a good token is locked out by them.

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::{Value, json};

use super::world_with;
use crate::support::World;

fn sign_in(world: &World, link: &str, from: &str) -> Response {
    let token = link.rsplit('#').next().unwrap();
    let request = world.request(Method::POST, "/login").header("x-forwarded-for", from);
    request.json(&json!({ "token": token })).send().unwrap()
}

#[test]
fn an_agent_that_fails_on_purpose_locks_nobody_out() {
    let world = world_with("failed_sign_ins = 3");
    let (agent, revoked) = (world.agent("fix"), world.agent("old"));
    world.holdbay("task revoke 2").ok();
    let guess = || world.request(Method::GET, "/api/v1/me").bearer_auth("guess").send().unwrap();
    // Each of these begins with a request that has no credential.
    for _ in 0..4 {
        agent.git("fetch").ok();
        revoked.git("fetch").fails();
    }
    assert_eq!([(); 3].map(|()| guess().status()), [401; 3]);

    let refusal = guess();
    assert_eq!(refusal.status(), 429);
    let pause: u64 = refusal.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((1..=60).contains(&pause));
    let error = refusal.json::<Value>().unwrap()["error"].take();
    assert_eq!(error["kind"], "too-many");
    assert!(error["message"].as_str().unwrap().contains("(limits.failed_sign_ins)"));
    let guessed_url = agent.url.replace(&agent.token, "guess");
    agent.git(&format!("ls-remote {guessed_url}")).fails().says("limits.failed_sign_ins");
    // No proxy is trusted, so the header changes nothing.
    assert_eq!(sign_in(&world, "guess", "192.0.2.1").status(), 429);

    agent.commit_file("fix.txt");
    agent.push();
    revoked.git("fetch").fails().says("was revoked");
    world.holdbay("list").ok();
    assert_eq!(sign_in(&world, &world.server.sign_in_link, "127.0.0.1").status(), 200);
}

#[test]
fn an_address_elsewhere_that_keeps_failing_gets_no_more_tries_at_signing_in() {
    let settings = "[server]\ntrusted_proxies = ['127.0.0.1']\n[limits]\nfailed_sign_ins = 2";
    let world = World::with_settings(settings);
    let link = &world.server.sign_in_link;
    let statuses = [(); 3].map(|()| sign_in(&world, "guess", "192.0.2.1").status());
    assert_eq!(statuses, [401, 401, 429]);

    assert_eq!(sign_in(&world, link, "192.0.2.1").status(), 429);
    assert_eq!(sign_in(&world, "guess", "192.0.2.2").status(), 401);
    assert_eq!(sign_in(&world, link, "192.0.2.2").status(), 200);
}
