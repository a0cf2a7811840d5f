//! An admin manages the team and its repos, and does not reach into the server's machine.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{HttpForge, World};

const REFUSAL: &str = "only the owner's token";
const PASSWORD: &str = "correct-horse";

#[test]
fn only_the_token_in_the_data_folder_is_the_operators() {
    let world = World::new();
    assert_eq!(world.json("whoami")["operator"], true);
    let personal = world.holdbay("token new script").ok().line();
    let session = world.follow(&world.server.sign_in_link).unwrap();
    let made =
        session.request(&world, Method::POST, "/api/v1/tokens").json(&json!({ "name": "a" }));
    let made: Value = made.send().unwrap().json().unwrap();

    let add = || world.request(Method::POST, "/api/v1/repos");
    let command = json!({ "command": "touch ~/ran" });
    let body = json!({ "name": "other", "url": world.server.url, "token_source": command });
    for request in [
        add().bearer_auth(personal),
        add().bearer_auth(made["token"].as_str().unwrap()),
        session.request(&world, Method::POST, "/api/v1/repos"),
    ] {
        assert!(request.json(&body).send().unwrap().text().unwrap().contains(REFUSAL));
    }
    assert!(!world.path("ran").exists());
}

#[test]
fn a_personal_token_in_the_owners_file_is_replaced() {
    let mut world = World::new();
    let personal = world.holdbay("token new script").ok().line();
    fs::write(world.path("data/owner.token"), &personal).unwrap();
    world.restart();
    assert_ne!(world.owner_token(), personal);
    assert_eq!(world.json("whoami")["operator"], true);
}

#[test]
fn no_admin_can_remove_demote_or_become_the_owner() {
    let world = World::new();
    let ada = world.teammate("ada", "admin");
    for action in ["remove", "reset", "link", "set --role viewer"] {
        let line = format!("people {action} maintainer");
        ada.holdbay(&line).exits(1).says("maintainer is the owner");
        world.holdbay(&line).exits(1).says("maintainer is the owner");
    }
    let name_address = "people set maintainer --email ada@example.org";
    ada.holdbay(name_address).exits(1).says(REFUSAL);
    world.holdbay(name_address).ok();
    ada.holdbay("people invite Maintainer").exits(1).says("already on the team");
}

#[test]
fn an_admin_adds_a_repo_only_with_a_token_of_their_own() {
    let world = World::new();
    let forge = HttpForge::start(&world.path(""), Some(PASSWORD));
    let ada = world.teammate("ada", "admin");
    fs::write(ada.machine.0.join("bot.token"), PASSWORD).unwrap();
    let add = |url: &str, more: Value| {
        let mut body = json!({ "name": "other", "url": url });
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        ada.request(Method::POST, "/api/v1/repos").json(&body).send().unwrap().text().unwrap()
    };

    let local = world.path("forge.git").display().to_string();
    let (web, ssh) = (format!("{}/forge.git", forge.url), forge.url.replace("http", "ssh") + "/a");
    for url in [&local, &format!("file://{local}"), &ssh] {
        assert!(add(url, json!({})).contains(REFUSAL), "{url}");
        assert!(add(url, json!({ "token": PASSWORD })).contains("only over https"), "{url}");
    }
    for more in [
        json!({}),
        json!({ "token_source": { "env": "HOME" } }),
        json!({ "token": PASSWORD, "promotion": { "sign_key": "settings.toml" } }),
    ] {
        assert!(add(&web, more).contains(REFUSAL));
    }
    let local_fork = json!({ "token": PASSWORD, "promotion": { "fork": local } });
    assert!(add(&web, local_fork).contains("only over https"));

    ada.holdbay(&format!("repo add other {web} --token-file bot.token")).ok().says("as the bot");
    ada.holdbay("repo remove other").ok();
}

#[test]
fn an_admin_cannot_aim_the_servers_credentials_at_anything_else() {
    let world = World::new();
    let forge = HttpForge::start(&world.path(""), Some(PASSWORD));
    world.maintainer.git("clone --bare . ../private.git").ok();
    fs::write(world.path("bot.token"), PASSWORD).unwrap();
    let [web, private] = ["forge", "private"].map(|name| format!("{}/{name}.git", forge.url));
    world.holdbay(&format!("repo add bot {web} --token-file bot.token")).ok();
    let ada = world.teammate("ada", "admin");
    let set = |repo: &str, body: Value| {
        let request = ada.request(Method::PATCH, &format!("/api/v1/repos/{repo}"));
        request.json(&body).send().unwrap().status()
    };

    let before = world.json("repo list");
    let local = world.path("private.git");
    for (repo, change) in [
        ("app", json!({ "url": local })),
        ("app", json!({ "promotion": { "fork": local } })),
        ("app", json!({ "promotion": { "fast_forward": true } })),
        ("bot", json!({ "url": private })),
        ("bot", json!({ "promotion": { "fork": private } })),
        ("bot", json!({ "forget_token": true })),
    ] {
        assert_eq!(set(repo, change.clone()), 403, "{repo} {change}");
    }
    assert_eq!(world.json("repo list"), before);

    for (repo, change) in [
        ("app", json!({ "branch_pattern": "bots/{task}", "promotion": { "squash": true } })),
        ("bot", json!({ "url": web, "promotion": { "fast_forward": true } })),
        ("bot", json!({ "url": private, "token": PASSWORD })),
    ] {
        assert_eq!(set(repo, change.clone()), 200, "{repo} {change}");
    }
}
