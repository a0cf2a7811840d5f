//! First starts, and starts with the wrong folder or the wrong database.

use std::{fs, thread};

use super::{at, count, database, leave_reviews, node};
use crate::support::{Postgres, Run, World};

const TABLES: &str = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'";

fn serve_with(world: &World, url: &str, more: &str) -> Run {
    let line = format!("serve --listen 0 {more}");
    Run::of(world.command().env("HOLDBAY_DATABASE_URL", url).args(line.split_whitespace()))
}

#[test]
fn nodes_that_start_together_on_nothing_make_one_installation() {
    let mut world = World::without_repo("");
    world.server.kill();
    fs::remove_dir_all(world.path("data")).unwrap();
    world.postgres = Some(Postgres::new());

    let nodes = thread::scope(|scope| {
        let world = &world;
        let starts = ["a", "b", "c", "d"].map(|it| scope.spawn(move || node(world, it, "serve")));
        starts.map(|start| start.join().unwrap())
    });
    for node in &nodes {
        at(&world, node, "whoami").ok();
    }
    assert_eq!(count(&world, "access_tokens WHERE kind = 'owner'"), 1);
    // A link that one printed would have gone with an owner's token that another replaced.
    world.server = nodes.into_iter().next().unwrap();
    world.follow(&world.server.sign_in_link).unwrap();
}

#[test]
fn a_folder_is_served_only_with_its_own_database() {
    let (mut world, stranger, empty) = (World::new(), World::without_repo(""), Postgres::new());
    world.server.stop();
    serve_with(&world, "", "").exits(2).says("keeps its state in PostgreSQL, and no URL is set");
    assert!(!world.path("data/holdbay.db").exists());
    serve_with(&world, &empty.url, "").exits(2).says("is empty, so it is not the database of");
    assert!(empty.texts(TABLES).is_empty());
    serve_with(&world, &database(&stranger).url, "")
        .exits(2)
        .says("belongs to another data folder");
    serve_with(&world, &format!("{}_typo", empty.url), "").exits(2).says("does not exist");
    world.holdbay("serve --listen 0 --data unmounted").exits(2).says("Mount the folder");

    world.restart();
    world.pushed("fix");
    stranger.holdbay("list").ok();
}

#[test]
fn doctor_lists_the_nodes_and_says_what_they_lack() {
    let mut world = World::new();
    let finding = |world: &World, name: &str| {
        let mut report = world.holdbay("doctor --json").json();
        let checks = report["checks"].as_array_mut().unwrap();
        checks.iter().find(|check| check["name"] == name).unwrap().to_string()
    };
    assert!(finding(&world, "database").contains(&format!("{} answers", database(&world).name)));
    leave_reviews(&mut world);
    assert!(finding(&world, "nodes").contains("None of them does reviews"));
    let _worker = node(&world, "worker", "worker");
    let nodes = finding(&world, "nodes");
    assert!(nodes.contains("passed") && nodes.contains("worker on "), "{nodes}");

    fs::write(world.path("settings.toml"), "[review]\nleave_alone = ['src']").unwrap();
    let _lax = node(&world, "lax", "worker");
    assert!(finding(&world, "nodes").contains("a verdict depends on who gives it"));
    // A client needs no URL.
    Run::of(world.command().env_remove("HOLDBAY_DATABASE_URL").arg("list")).ok();
}
