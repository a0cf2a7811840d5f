//! Taking an installation from one kind of database to the other.

use std::fs;

use crate::backups::contents_of;
use crate::support::{Postgres, Run, World};

/// On SQLite and stopped, with change 2 held, change 3 pruned, and an empty PostgreSQL at hand.
fn ready_to_move() -> (World, String) {
    let mut world = World::on_sqlite("");
    world.pushed("other");
    let (_, commit) = world.pushed("fix");
    world.holdbay("comment 2 -m Größer?").ok();
    world.pushed("pruned");
    world.holdbay("close 3").ok();
    crate::support::wait_until("it is pruned", || {
        world.holdbay("prune --closed-changes 0s").ok().stdout.contains("Removed 1 task")
    });
    world.holdbay("move-to-postgres").exits(2).says("HOLDBAY_DATABASE_URL");
    world.postgres = Some(Postgres::new());
    world.holdbay("move-to-postgres").exits(1).says("Stop the server");
    world.server.stop();
    (world, commit)
}

#[track_caller]
fn assert_goes_on(world: &mut World, commit: &str) {
    world.restart();
    assert!(world.page("/changes/2").contains("Größer?"));
    world.holdbay(&format!("promote 2 --approve {commit}")).ok();
    let (agent, _) = world.pushed("new");
    assert_eq!((agent.task_id, world.state(4)), (4, "ready".to_owned()));
    world.holdbay("verify").ok();
}

#[test]
fn one_command_moves_it_to_postgres_and_a_backup_brings_it_back() {
    let (mut world, commit) = ready_to_move();
    world.holdbay("serve --listen 0").exits(2).says("holdbay move-to-postgres");
    world.holdbay("move-to-postgres").ok().says("rows to PostgreSQL").says("holdbay.db.moved");
    assert!(!world.path("data/holdbay.db").exists());
    world.holdbay("move-to-postgres").ok().says("on PostgreSQL already");
    let settings = format!("[database]\nurl = {:?}\n", world.postgres.as_ref().unwrap().url);
    fs::write(world.path("data/holdbay.toml"), settings).unwrap();
    world.holdbay("backup backup.tar").ok();
    assert_goes_on(&mut world, &commit);
    assert!(world.audit_log().contains("holdbay moved from SQLite to PostgreSQL"));

    world.lose_data();
    world.postgres = None;
    world.holdbay("restore backup.tar").ok().says("holdbay.toml.restored is not in use");
    fs::remove_dir_all(world.path("agent-4")).unwrap();
    assert_goes_on(&mut world, &commit);
}

#[test]
fn a_move_that_was_cut_short_before_or_after_the_switch_can_be_repeated() {
    let (mut world, commit) = ready_to_move();
    let (installation, kept) =
        (world.path("data/installation.json"), world.path("data/holdbay.db.moved"));
    let on_sqlite = fs::read(&installation).unwrap();
    world.holdbay("move-to-postgres").ok();
    let postgres = world.postgres.as_ref().unwrap();
    let copy = postgres.texts("SELECT id FROM installation").remove(0);

    // An old copy of the folder is just like this, and must not replace the database in use.
    fs::rename(&kept, world.path("data/holdbay.db")).unwrap();
    fs::write(&installation, on_sqlite).unwrap();
    world.holdbay("move-to-postgres").exits(1).says("holds a Holdbay installation");
    fs::write(world.path("data/move.unfinished"), copy).unwrap();
    world.holdbay("move-to-postgres").ok().says("rows to PostgreSQL");

    fs::rename(&kept, world.path("data/holdbay.db")).unwrap();
    world.holdbay("move-to-postgres").ok().says("on PostgreSQL already");
    assert!(kept.exists() && !world.path("data/move.unfinished").exists());
    assert_goes_on(&mut world, &commit);
}

#[test]
fn a_database_that_holds_anything_is_neither_moved_to_nor_restored_to() {
    let (mut world, commit) = ready_to_move();
    Run::of(world.command_in("data").args(["backup", "backup.tar"])).ok();
    let in_use = World::on(Some(Postgres::new()), "");
    let foreign = world.postgres.take().unwrap();
    foreign.texts("CREATE TABLE people (name TEXT); INSERT INTO people VALUES ('Ada')");

    let data = contents_of(&world.path("data"));
    for postgres in [&foreign, in_use.postgres.as_ref().unwrap()] {
        let before = postgres.contents();
        for (folder, line) in [("data", "move-to-postgres"), ("new", "restore backup.tar")] {
            let mut command = world.command_in(folder);
            command.env("HOLDBAY_DATABASE_URL", &postgres.url).args(line.split(' '));
            Run::of(&mut command).exits(1).says("the database is not empty");
        }
        assert!(postgres.contents() == before && !world.path("new").exists());
    }
    let sqlite = world.path("data/holdbay.db");
    assert!(fs::read(&sqlite).unwrap() == data[&sqlite]);
    assert_goes_on(&mut world, &commit);
}

#[test]
fn a_restored_folder_cannot_be_served_with_the_originals_database() {
    let world = World::on(Some(Postgres::new()), "");
    world.holdbay("backup backup.tar").ok();
    let other = Postgres::new();
    let mut restore = world.command_in("copy");
    Run::of(restore.env("HOLDBAY_DATABASE_URL", &other.url).args(["restore", "backup.tar"])).ok();
    world.holdbay("serve --listen 0 --data copy").exits(2).says("belongs to another data folder");
}
