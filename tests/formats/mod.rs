//! The stored format: a kept sample of each one goes on working, and a newer one is left alone.
//!
//! `samples/N.tar` is a backup in format N, made by `sample.rs`.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod newer;
mod sample;

use std::fs;
use std::path::{Path, PathBuf};

use reqwest::Method;
use serde_json::{Value, json};

use crate::forges::steps::each;
use crate::support::{Clone, HttpForge, World};

const ADVICE: &str = "A migration that was released must never change: add another. For a format \
    that is not released yet, run `HOLDBAY_UPDATE_SAMPLE=1 cargo test --test stories formats::`.";

fn sample_of(format: i64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/samples/{format}.tar"))
}

#[test]
fn the_sample_of_each_format_is_restored_read_and_worked_on() {
    let mut world = World::without_repo("");
    let current = world.json("backup empty.tar")["format"].as_i64().unwrap();
    if std::env::var_os("HOLDBAY_UPDATE_SAMPLE").is_some() {
        sample::write(&sample_of(current));
    }
    for format in 1..=current {
        world.lose_data();
        fs::copy(sample_of(format), world.path("sample.tar")).expect(ADVICE);
        let restore = world.holdbay("restore sample.tar");
        assert_eq!(restore.status, Some(0), "format {format}: {}\n{ADVICE}", restore.all());
        world.restart();
        read_all(&world);
        work_on(&world, format);
        world.holdbay("verify").ok();
    }
}

/// As a server finds it after an upgrade, with no restore to prepare it.
#[test]
fn the_sample_of_each_format_is_served_as_it_is() {
    // The other story is writing it.
    if std::env::var_os("HOLDBAY_UPDATE_SAMPLE").is_some() {
        return;
    }
    let mut world = World::on(None, "");
    for format in 1..=world.json("backup empty.tar")["format"].as_i64().unwrap() {
        world.lose_data();
        let sample = fs::File::open(sample_of(format)).expect(ADVICE);
        tar::Archive::new(sample).unpack(world.path("data")).unwrap();
        world.restart();
        read_all(&world);
    }
}

fn read_all(world: &World) {
    assert_eq!(each(&world.json("list --all")["changes"], "state"), sample::STATES);
    for id in 1..=sample::STATES.len() {
        for command in ["show", "diff", "log"] {
            world.holdbay(&format!("{command} {id}")).ok();
        }
        world.page(&format!("/changes/{id}"));
    }
    for page in ["/", "/tasks", "/repos", "/people", "/audit"] {
        world.page(page);
    }
    assert!(world.page("/changes/1").contains(sample::COMMENT));
    assert!(world.page("/changes/3").contains(sample::WAIVER));
    world.holdbay("people list").ok().says("ada").says("reviewer");
    world.holdbay("log --export jsonl").ok().says("pushed revision 1 to agent/promoted");
}

/// The forge is made anew from the sample's mirror, which holds what the forge held.
fn work_on(world: &World, format: i64) {
    let forge = Clone::at(world.path(&format!("forges-{format}/app.git")));
    let mirror = world.storage_of_task(1).path.join("../../mirror.git");
    forge.git(&format!("clone --bare {} .", mirror.display())).ok();
    forge.git("symbolic-ref HEAD refs/heads/main").ok();
    let host = HttpForge::start(forge.path.parent().unwrap(), Some(sample::PASSWORD));
    // Straight in the database, since a new host would otherwise need a new token.
    world.tamper(&format!("UPDATE repos SET url = '{}/app.git'", host.url));

    let (id, commit) = (4, world.json("show 4")["commit"].take());
    assert_eq!(world.json(&format!("promote {id}"))["commit"], commit);
    assert_eq!(forge.id("agent/approved"), commit);

    let resume = world.request(Method::POST, "/api/v1/tasks/5/resume").json(&json!({}));
    let task: Value = resume.bearer_auth(world.owner_token()).send().unwrap().json().unwrap();
    let agent = Clone::at(world.path(&format!("agent-of-{format}")));
    agent.git(&format!("clone --branch promoted {} .", task["clone_url"].as_str().unwrap())).ok();
    let commit = agent.commit_file("later.txt");
    agent.push().says("Change 5, revision 2");
    world.holdbay(&format!("promote 5 --approve {commit}")).ok();
    assert_eq!(forge.id("agent/promoted"), commit);

    let oid = sample::picture_id();
    let picture = world.request(Method::GET, &sample::lfs_route("changes/1", &oid));
    let picture = picture.basic_auth("person", Some(world.owner_token())).send().unwrap();
    assert_eq!(picture.text().unwrap(), sample::PICTURE);
}
