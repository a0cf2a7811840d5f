//! Joining by a one-time link, and coming back by another.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{World, wait_until};

fn new_world() -> World {
    World::without_repo("")
}

#[test]
fn an_invitation_says_whom_it_is_for_and_works_once() {
    let world = new_world();
    let link = world.holdbay("people invite ada").ok().says("expires in 7 d").line();
    let token = link.strip_prefix(&format!("{}/join#", world.server.url)).unwrap();
    assert_eq!(world.json("people list")["people"][1]["status"], "invited");
    let as_bearer = world.request(Method::GET, "/api/v1/me").bearer_auth(token);
    assert_eq!(as_bearer.send().unwrap().status(), 401);

    let ask = world.request(Method::POST, "/join").json(&json!({ "token": token }));
    let invitee: Value = ask.send().unwrap().json().unwrap();
    assert_eq!(invitee, json!({ "name": "ada", "role": "reviewer" }));
    assert_eq!(world.follow(&link).unwrap().standing(&world).unwrap(), "ada reviewer");
    assert!(world.follow(&link).unwrap_err().contains("has been used"));

    assert_eq!(world.json("people list")["people"][1]["status"], "active");
    assert!(!world.has_recorded(token));
    let told = "maintainer invited ada as a reviewer\nada signed in with an invitation\n";
    assert_eq!(world.audit_log(), told);
}

#[test]
fn an_invitation_ends_when_it_expires_is_revoked_or_is_replaced() {
    let world = new_world();
    let expired = world.holdbay("people invite ada --ttl 1ms").ok().line();
    wait_until("the link has expired", || {
        world.json("people list")["people"][1]["invitation_expires_at"].is_null()
    });
    assert!(world.follow(&expired).is_err());

    let revoked = world.holdbay("people link ada").ok().line();
    world.holdbay("people revoke ada").ok();
    assert!(world.follow(&revoked).is_err());
    world.holdbay("people revoke ada").exits(1).says("no link is waiting");

    let [replaced, newest] = [(); 2].map(|()| world.holdbay("people link ada").ok().line());
    assert!(world.follow(&replaced).is_err());
    assert!(world.follow(&newest).is_ok());
}

#[test]
fn the_links_that_an_admin_made_end_with_their_power() {
    let world = new_world();
    for (name, fall) in [("ada", "set --role reviewer"), ("bob", "remove"), ("cat", "reset")] {
        let invite = format!("people invite not-{name} --role admin");
        let kept = world.teammate(name, "admin").holdbay(&invite).ok().line();
        world.holdbay(&format!("people {fall} {name}")).ok();
        assert!(world.follow(&kept).is_err(), "{fall}");
    }
}

#[test]
fn someone_who_has_lost_their_session_or_their_laptop_gets_back_in() {
    let world = new_world();
    let ada = world.teammate("ada", "viewer");
    let signed_out = ada.session.request(&world, Method::POST, "/logout").send().unwrap();
    assert_eq!((signed_out.status().as_u16(), ada.session.standing(&world)), (200, None));
    let second = world.follow(&ada.sign_in_link()).unwrap();
    assert_eq!(second.standing(&world).unwrap(), "ada viewer");

    world.holdbay("people reset ada").ok();
    assert_eq!(second.standing(&world), None);
    ada.holdbay("list").exits(1);
    let third = world.follow(&world.holdbay("people link ada").ok().line()).unwrap();
    assert_eq!(third.standing(&world).unwrap(), "ada viewer");
    let log = world.audit_log();
    for entry in ["ada signed out", "ended the sessions", "made a link that signs in as ada"] {
        assert!(log.contains(entry), "{log}");
    }
}

#[test]
fn links_use_the_public_address_and_the_cookie_is_secure_when_that_is() {
    for (public, is_secure) in
        [("https://holdbay.example", true), ("http://holdbay.example", false)]
    {
        let world = World::without_repo(&format!("[server]\npublic_url = \"{public}\"\n"));
        let invitation = world.holdbay("people invite ada").ok().line();
        for link in [&invitation, &world.holdbay("open").ok().line(), &world.server.sign_in_link] {
            assert!(link.starts_with(&format!("{public}/")), "{link}");
        }
        let body = json!({ "token": invitation.split_once('#').unwrap().1 });
        let reply = world.request(Method::POST, "/login").json(&body).send().unwrap();
        assert_eq!(reply.headers()["set-cookie"].to_str().unwrap().contains("; Secure"), is_secure);
    }
}

#[test]
fn a_mistake_is_named_and_adds_nobody() {
    let world = World::new();
    world.holdbay("people invite ada --email Ada@example.org").ok();
    for (line, status, words) in [
        ("invite ADA", 1, "holdbay people link ada"),
        ("invite bob --email ada@EXAMPLE.org", 1, "already the address of ada"),
        ("invite bob --email bob", 2, "not an e-mail address"),
        ("invite bob --ttl 31d", 2, "at most 30 days"),
        ("invite bob --ttl 0s", 2, "like 30m, 8h or 7d"),
        ("invite bob --role boss", 2, "viewer, reviewer, admin"),
        ("invite <b>", 2, "cannot be a person's name"),
        ("invite Holdbay", 2, "uses it for Holdbay itself"),
        ("set ada", 2, "--role"),
        ("remove adda", 2, "Did you mean ada?"),
        ("remove ../repos/app", 2, "there is nobody named"),
    ] {
        world.holdbay(&format!("people {line}")).exits(status).says(words);
    }
    assert_eq!(world.json("people list")["people"].as_array().unwrap().len(), 2);
}

#[test]
fn a_task_that_is_made_through_the_proxy_is_cloned_through_it() {
    let world = World::with_settings("[server]\npublic_url = \"https://holdbay.example\"\n");
    let request = world.request(Method::POST, "/api/v1/tasks").bearer_auth(world.owner_token());
    let request = request.header("host", "holdbay.example");
    let reply = request.json(&json!({ "repo": "app", "name": "fix" })).send().unwrap();
    let task: Value = reply.json().unwrap();
    let token = task["token"].as_str().unwrap();
    assert_eq!(task["clone_url"], format!("https://agent:{token}@holdbay.example/git/app.git"));
    world.holdbay("task new app near").ok().says("http://agent:");
}
