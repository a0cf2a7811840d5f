//! Held objects are scanned, and only what was scanned is published.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Client, Object};
use crate::support::{World, github_token, wait_until};

fn leak(token: &str) -> Object {
    Object::of(format!("{}token = {token}\n", "row\n".repeat(40)))
}

#[test]
fn a_secret_in_an_object_blocks_at_its_pointer_and_can_be_revealed() {
    let (world, token) = (World::new(), github_token());
    let (agent, dump) = (world.agent("dump"), leak(&token));
    Client::of(&world, &agent).upload(&dump);
    let commit = agent.write("dump.sql", dump.pointer()).commit("Add a dump");
    agent.push().says("block  dump.sql:41  GitHub token").omits(&token);

    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1);
    assert!(world.page("/changes/1").contains("GitHub token"));
    assert!(!dump.on_forge(&world).exists() && !world.has_recorded(&token));
    let reveal = world.request(Method::POST, "/api/v1/changes/1/reveal");
    let reveal = reveal.json(&json!({ "fingerprint": world.fingerprint(1) }));
    let reply: Value = reveal.bearer_auth(world.owner_token()).send().unwrap().json().unwrap();
    assert_eq!(reply["secret"], token);
}

#[test]
fn an_object_of_an_earlier_commit_blocks_too_and_a_squash_leaves_it_behind() {
    let world = World::new();
    let (agent, dump, clean) = (world.agent("dump"), leak(&github_token()), Object::of_size(90));
    for object in [&dump, &clean] {
        Client::of(&world, &agent).upload(object);
        agent.write("dump.sql", object.pointer()).commit("Make a dump");
    }
    agent.push().says("GitHub token");

    let promote = format!("promote 1 --approve {}", agent.id("HEAD"));
    world.holdbay(&promote).exits(1);
    world.holdbay(&format!("{promote} --squash")).ok();
    assert_eq!(fs::read(clean.on_forge(&world)).unwrap(), clean.content);
    assert!(!dump.on_forge(&world).exists());
}

#[test]
fn an_object_too_large_to_scan_is_unchecked_until_a_person_waives_that() {
    let world = World::new();
    let (agent, film) = (world.agent("film"), Object::of_size(33 << 20));
    Client::of(&world, &agent).upload(&film);
    let commit = agent.write("film.mov", film.pointer()).commit("Add a film");
    agent.push().says("block  film.mov  not checked: its 33 MiB are over the limit");
    assert_eq!(world.json("show 1")["findings"][0]["category"], "unchecked");

    world.holdbay(&format!("waive 1 {} -m watched", world.fingerprint(1))).ok();
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    assert!(film.on_forge(&world).exists());
}

#[test]
fn a_pointer_with_no_content_stops_promotion_until_the_content_comes() {
    let world = World::new();
    let (agent, picture) = (world.agent("logo"), Object::of_size(100));
    let commit = agent.write("logo.png", picture.pointer()).commit("Add a logo");
    agent.push().says("block  logo.png  its Git LFS content was never uploaded");
    world.holdbay(&format!("waive 1 {} -m later", world.fingerprint(1))).ok();
    (world.holdbay(&format!("promote 1 --approve {commit}")).exits(1))
        .says("is a Git LFS pointer, and its content is neither here nor on the forge");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);

    Client::of(&world, &agent).upload(&picture);
    wait_until("it is reviewed again", || world.json("show 1")["findings"] == json!([]));
    world.holdbay("promote 1").ok();
    assert!(picture.on_forge(&world).exists());
}

#[test]
fn content_that_comes_after_the_approval_is_scanned() {
    let world = World::new();
    let (agent, dump) = (world.agent("dump"), leak(&github_token()));
    let commit = agent.write("dump.sql", dump.pointer()).commit("Add a dump");
    agent.push();
    world.holdbay(&format!("waive 1 {} -m later", world.fingerprint(1))).ok();
    world.holdbay(&format!("approve 1 {commit}")).ok();

    Client::of(&world, &agent).upload(&dump);
    world.holdbay("promote 1").exits(1);
    wait_until("the secret is found", || world.state(1) == "needs-work");
    world.holdbay("promote 1").exits(1).says("GitHub token");
    assert!(!dump.on_forge(&world).exists());
}

#[test]
fn nothing_is_added_to_a_task_while_it_is_being_promoted() {
    let world = World::new();
    let ((agent, commit), picture) = (world.pushed("logo"), Object::of_size(100));
    let client = Client::of(&world, &agent);
    world.forge.hook("pre-receive", "touch waiting; until [ -e go ]; do sleep 0.1; done");
    std::thread::scope(|threads| {
        threads.spawn(|| world.holdbay(&format!("promote 1 --approve {commit}")).ok());
        wait_until("the push has set off", || world.forge.path.join("waiting").exists());
        let action = &client.ask("upload", &picture)["actions"]["upload"];
        let reply = client.act(Method::PUT, action, &picture.content);
        world.forge.write("go", "");
        assert!(reply.text().unwrap().contains("is being promoted"));
    });
    client.upload(&picture);
}

#[test]
fn only_what_the_commits_point_to_is_published_wherever_the_branch_says_to_put_it() {
    let world = World::with_settings("[review]\nleave_alone = [\"vendor\"]\n");
    let agent = world.agent("logo");
    let [first, second, vendored, stray] = [100; 4].map(Object::of_size);
    for object in [&first, &second, &vendored, &stray] {
        Client::of(&world, &agent).upload(object);
    }
    let elsewhere = world.path("elsewhere.git");
    agent.write(".lfsconfig", format!("[lfs]\nurl = file://{}\n", elsewhere.display()));
    agent
        .write("logo.png", first.pointer())
        .write("vendor/a.png", vendored.pointer())
        .commit("Add");
    let commit = agent.write("logo.png", second.pointer()).commit("Redraw");
    agent.push();

    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    let published = [first, second, vendored, stray].map(|it| it.on_forge(&world).exists());
    assert_eq!(published, [true, true, true, false]);
    assert!(!elsewhere.exists());
}
