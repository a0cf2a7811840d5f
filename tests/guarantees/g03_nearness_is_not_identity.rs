//! Reaching the port, or getting hold of the cookie, is not enough.
//!
//! `routes::walk` tries that on every route.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::World;

/// The cookie and the key that a link gives.
fn sign_in(world: &World, link: &str) -> Option<(String, String)> {
    let body = json!({ "token": link.split_once('#')?.1 });
    let reply = world.request(Method::POST, "/login").json(&body).send().ok()?;
    let cookie = reply.headers().get("set-cookie")?.to_str().ok()?.split(';').next()?.to_owned();
    Some((cookie, reply.json::<Value>().ok()?["key"].as_str()?.to_owned()))
}

#[test]
fn the_cookie_reads_pages_and_only_its_own_key_lets_it_write() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    let (cookie, key) = sign_in(&world, &world.server.sign_in_link).unwrap();
    let (_, anothers_key) = sign_in(&world, &world.holdbay("open").ok().line()).unwrap();

    for page in ["/", "/changes/1"] {
        let reply = world.request(Method::GET, page).header("cookie", &cookie).send().unwrap();
        assert_eq!(reply.status(), 200);
        assert!(!reply.text().unwrap().contains(&key));
    }
    let approve = || {
        world.request(Method::POST, "/api/v1/changes/1/approve").json(&json!({ "commit": commit }))
    };
    let with_key = |key: &str| {
        approve().header("cookie", &cookie).header("x-holdbay-key", key).send().unwrap().status()
    };
    assert_eq!(with_key(&anothers_key), 401);
    let as_bearer = approve().bearer_auth(cookie.split_once('=').unwrap().1);
    assert_eq!(as_bearer.send().unwrap().status(), 401);
    assert_eq!(world.state(1), "ready");
    assert_eq!(with_key(&key), 200);
    assert_eq!(world.state(1), "approved");
}

#[test]
fn a_sign_in_link_works_once() {
    let world = World::new();
    assert!(sign_in(&world, &world.server.sign_in_link).is_some());
    assert!(sign_in(&world, &world.server.sign_in_link).is_none());
}

#[test]
fn deleting_the_owners_token_ends_it_and_every_session_at_the_next_start() {
    let mut world = World::new();
    let (cookie, _) = sign_in(&world, &world.server.sign_in_link).unwrap();
    let old_token = world.owner_token();
    std::fs::remove_file(world.path("data/owner.token")).unwrap();
    world.restart();

    let inbox = || world.request(Method::GET, "/");
    assert_eq!(inbox().header("cookie", cookie).send().unwrap().status(), 401);
    assert_eq!(inbox().bearer_auth(old_token).send().unwrap().status(), 401);
    world.holdbay("list").ok();
}
