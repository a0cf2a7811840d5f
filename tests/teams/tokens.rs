//! Personal API tokens.

use std::fs;

use reqwest::Method;
use serde_json::json;

use crate::support::{World, wait_until};

fn works(world: &World, token: &str) -> bool {
    let reply = world.request(Method::GET, "/api/v1/changes").bearer_auth(token).send();
    reply.unwrap().status().is_success()
}

#[test]
fn a_token_is_shown_once_kept_as_a_hash_and_can_be_revoked() {
    let world = World::without_repo("");
    let token = world.holdbay("token new ci --ttl 90d").ok().says("expires in 90 d").line();
    assert!(works(&world, &token));
    world.holdbay("token list --json").ok().says("ci").omits(&token);
    assert!(!world.page("/tokens").contains(&token) && !world.has_recorded(&token));
    world.holdbay("token new ci").exits(1).says("already have a token named ci");

    world.holdbay("token revoke ci").ok();
    assert!(!works(&world, &token));
    world.holdbay("token revoke ci").exits(2).says("no token named ci");
    let log = world.audit_log();
    assert!(log.contains("made the token ci, which expires at"), "{log}");
    assert!(log.contains("maintainer revoked the token ci"), "{log}");
}

#[test]
fn an_expired_token_stops_working_and_stays_listed() {
    let world = World::without_repo("");
    let token = world.holdbay("token new brief --ttl 1ms").ok().line();
    wait_until("the token has expired", || !works(&world, &token));
    world.holdbay("token new lasting").ok().says("until you revoke it");
    let tokens = &world.json("token list")["tokens"];
    assert_eq!([&tokens[0]["status"], &tokens[1]["status"]], ["expired", "active"]);
}

#[test]
fn a_tokens_use_is_noted_without_a_write_for_each_request() {
    let world = World::on_sqlite("");
    let token = world.holdbay("token new ci").ok().line();
    let last_use = || world.json("token list")["tokens"][0]["last_used_at"].clone();
    assert!(last_use().is_null());
    assert!(works(&world, &token));
    assert!(last_use().is_string());

    let journal = || fs::read(world.path("data/holdbay.db-wal")).unwrap();
    let before = journal();
    assert!((0..5).all(|_| works(&world, &token)));
    assert!(journal() == before);
}

#[test]
fn tokens_are_each_persons_own_and_limited_in_number() {
    let world = World::without_repo("");
    let (viewer, admin) = (world.teammate("vic", "viewer"), world.teammate("ada", "admin"));
    let token = viewer.holdbay("token new notes").ok().line();
    admin.holdbay("token list").ok().says("laptop").omits("notes");
    admin.holdbay("token revoke notes").exits(2);
    admin.holdbay("token revoke laptop").ok();
    assert!(works(&world, &token) && works(&world, &viewer.token));

    let make = |number: &usize| {
        let body = json!({ "name": format!("t{number}") });
        viewer.request(Method::POST, "/api/v1/tokens").json(&body).send().unwrap().status() == 200
    };
    assert_eq!((0..100).take_while(make).count(), 98);
}
