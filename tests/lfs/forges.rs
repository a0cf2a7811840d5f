//! Reading the forge's objects and giving it ours, by each kind of address.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use axum::http::StatusCode;
use serde_json::json;

use super::{Client, Object};
use crate::support::{LfsForge, World};

/// Moves the world's repo to a forge with LFS, which it reaches as a bot.
fn over_http(world: &World) -> LfsForge {
    let forge = LfsForge::start(&world.path(""));
    fs::write(world.path("bot.token"), &forge.password).unwrap();
    let url = forge.site().url.clone();
    world
        .holdbay(&format!("repo set app --url {url}/forge.git --forge git --token-file bot.token"))
        .ok();
    forge
}

#[test]
fn the_forges_objects_are_fetched_once_and_its_storage_never_sees_the_credential() {
    let world = World::new();
    let forge = over_http(&world);
    let objects = [100, 5 << 20].map(Object::of_size);
    forge.site().objects.extend(objects.iter().map(|it| (it.oid.clone(), it.content.clone())));

    for task in ["first", "second"] {
        let client = Client::of(&world, &world.agent(task));
        for object in &objects {
            assert!(client.download(object).unwrap() == object.content);
        }
    }
    assert_eq!(forge.site().requests, ["batch", "download", "batch", "batch", "download"]);
    assert!(!forge.site().storage_saw_credential);
}

#[test]
fn damaged_content_from_the_forge_is_neither_passed_on_nor_cached() {
    let world = World::new();
    let (forge, client) = (over_http(&world), Client::of(&world, &world.agent("logo")));
    for size in [100, 5 << 20] {
        let object = Object::of_size(size);
        forge.site().objects.insert(object.oid.clone(), Object::of_size(size).content);
        assert!(client.download(&object).is_err());
        forge.site().objects.insert(object.oid.clone(), object.content.clone());
        assert!(client.download(&object).unwrap() == object.content);
    }
}

#[test]
fn promotion_uploads_what_the_forge_lacks_before_it_pushes() {
    let world = World::new();
    let (forge, agent) = (over_http(&world), world.agent("logo"));
    let [new, known] = [100; 2].map(Object::of_size);
    forge.site().objects.insert(known.oid.clone(), known.content.clone());
    Client::of(&world, &agent).upload(&new);
    assert!(forge.site().requests.is_empty());
    let commit = agent.write("a.png", new.pointer()).write("b.png", known.pointer()).commit("Add");
    agent.push();
    assert_eq!(world.json("show 1")["findings"], json!([]));

    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    let site = forge.site();
    assert!(site.requests.ends_with(&["batch", "upload", "verify", "push"]), "{:?}", site.requests);
    assert_eq!(site.objects[&new.oid], new.content);
    assert!(!site.storage_saw_credential);
}

#[test]
fn a_forge_that_refuses_is_quoted_without_the_credential_and_gets_no_branch() {
    let world = World::new();
    let (forge, agent) = (over_http(&world), world.agent("logo"));
    let [new, known] = [100; 2].map(Object::of_size);
    forge.site().objects.insert(known.oid.clone(), known.content.clone());
    forge.site().refusal = Some(StatusCode::INSUFFICIENT_STORAGE);
    Client::of(&world, &agent).upload(&new);
    let commit = agent.write("a.png", new.pointer()).write("b.png", known.pointer()).commit("Add");
    agent.push().says("warn   b.png").says("may not be on the forge").omits(&forge.password);

    let promote = format!("promote 1 --approve {commit}");
    world.holdbay(&promote).exits(1).says("507").says("over quota").omits(&forge.password);
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
    assert!(!world.has_recorded(&forge.password));
    forge.site().refusal = None;
    world.holdbay("promote 1").ok();
}

#[test]
fn the_persons_own_credential_helper_is_asked() {
    let world = World::new();
    let (forge, picture) = (LfsForge::start(&world.path("")), Object::of_size(100));
    forge.site().objects.insert(picture.oid.clone(), picture.content.clone());
    let url = forge.site().url.clone();
    let login = url.replace("//", &format!("//me:{}@", forge.password));
    fs::write(world.path(".git-credentials"), format!("{login}\n")).unwrap();
    fs::write(world.path(".gitconfig"), "[credential]\nhelper = store\n").unwrap();
    world.holdbay(&format!("repo set app --url {url}/forge.git --forge git")).ok();

    let client = Client::of(&world, &world.agent("logo"));
    assert_eq!(client.download(&picture).unwrap(), picture.content);
}

#[test]
fn a_fork_gets_what_the_repo_has_and_it_lacks() {
    let world = World::new();
    let picture = Object::of_size(100);
    world.forge.write(picture.on_forge(&world), &picture.content);
    world.maintainer.git("clone --bare ../forge.git ../fork.git").ok();
    world.holdbay(&format!("repo set app --fork {}", world.path("fork.git").display())).ok();
    let agent = world.agent("logo");
    let commit = agent.write("logo.png", picture.pointer()).commit("Add a logo");
    agent.push();

    world.holdbay(&format!("promote 1 --approve {commit} --to fork")).ok();
    let in_fork = picture.on_forge(&world).to_str().unwrap().replace("forge.git", "fork.git");
    assert_eq!(fs::read(in_fork).unwrap(), picture.content);
}

#[test]
fn over_ssh_it_is_refused_in_plain_words() {
    let world = World::new();
    // Runs the far side's command here, and connects to nothing.
    let ssh = world.path("ssh");
    fs::write(&ssh, "#!/bin/sh\nfor last; do :; done\nexec sh -c \"$last\"\n").unwrap();
    fs::set_permissions(&ssh, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(world.path(".gitconfig"), format!("[core]\nsshCommand = {}\n", ssh.display()))
        .unwrap();
    let url = format!("git@forge.invalid:{}", world.forge.path.display());
    world.holdbay(&format!("repo set app --url {url} --forge git")).ok();

    let (agent, picture) = (world.agent("logo"), Object::of_size(100));
    let client = Client::of(&world, &agent);
    assert!(client.ask("download", &picture).to_string().contains("cannot carry Git LFS over ssh"));
    client.upload(&picture);
    let commit = agent.write("logo.png", picture.pointer()).commit("Add a logo");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1).says("its https address");
}
