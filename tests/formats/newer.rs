//! Data that a later Holdbay wrote.

use std::fs;

use crate::backups::contents_of;
use crate::support::World;

const LATER_MIGRATION: &str = "INSERT INTO _sqlx_migrations
     (version, description, success, checksum, execution_time)
     SELECT 999, 'later', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";

/// SQLite's index of its log holds no data, and every reader writes to it.
fn assert_refused_untouched(world: &World) {
    let stored = || {
        let mut files = contents_of(&world.path("data"));
        files.remove(&world.path("data/holdbay.db-shm"));
        (files, world.postgres.as_ref().map(crate::support::Postgres::contents))
    };
    let before = stored();
    for command in ["serve --listen 0", "backup backup.tar", "verify"] {
        world.holdbay(command).fails().says("is in format 999").says("Run the newer Holdbay");
        assert!(stored() == before, "{command} changed the data");
    }
}

/// It has what a start would sweep away.
fn crashed(mut world: World) -> World {
    world.pushed("fix");
    world.server.kill();
    fs::create_dir_all(world.path("data/tmp/holdbay-leftover")).unwrap();
    world
}

#[test]
fn a_folder_in_a_newer_format_is_refused_untouched() {
    let world = crashed(World::new());
    assert!(fs::read_to_string(world.path("data/format")).unwrap().trim().parse::<i64>().is_ok());
    fs::write(world.path("data/format"), "999\n").unwrap();
    assert_refused_untouched(&world);
}

#[test]
fn so_is_a_database_in_one_whatever_its_folder_says() {
    let world = crashed(World::new());
    world.tamper(LATER_MIGRATION);
    assert_refused_untouched(&world);
}

#[test]
fn and_one_whose_migration_is_only_in_sqlites_log() {
    let world = World::on_sqlite("");
    world.tamper(LATER_MIGRATION);
    let world = crashed(world);
    assert!(world.path("data/holdbay.db-wal").exists());
    assert_refused_untouched(&world);
}
