//! Starting and stopping the server.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Server, World};

#[test]
fn it_needs_no_settings_and_keeps_a_private_folder_in_the_users_data() {
    let world = World::on_sqlite("");
    let unconfigured = || {
        let mut command = world.command();
        command.env_remove("HOLDBAY_DATA");
        command
    };
    let server =
        Server::start(unconfigured().args(["serve", "--listen", "0"]), &world.path("own.log"));
    assert!(server.url.starts_with("http://127.0.0.1:"));
    Run::of(unconfigured().args(["repo", "list"])).ok().says("No repos yet");
    let folders = [".local/share/holdbay", "Library/Application Support/holdbay"];
    let folder = folders.iter().find_map(|folder| fs::metadata(world.path(folder)).ok()).unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_second_server_on_the_same_folder_is_refused_and_harms_nothing() {
    let world = World::on_sqlite("");
    let second = world.holdbay("serve --listen 0").exits(2);
    second.says("another server is already using").says(&world.server.url);
    world.holdbay("list").ok();
}

#[test]
fn a_taken_port_is_explained() {
    let world = World::on_sqlite("");
    let address = world.server.url.trim_start_matches("http://");
    world
        .holdbay(&format!("serve --data other --listen {address}"))
        .exits(2)
        .says("cannot listen on")
        .says("--listen");
}

#[test]
fn sigterm_stops_it_cleanly_and_the_folder_can_then_be_moved() {
    let mut world = World::new();
    let (_, commit) = world.pushed("fix");
    assert_eq!(world.server.stop().code(), Some(0));
    assert!(!world.path("data/holdbay.db-wal").exists());
    world.holdbay("list").exits(2).says("no server is running").says("holdbay serve");

    fs::rename(world.path("data"), world.path("moved 100%?")).unwrap();
    let holdbay = || {
        let mut command = world.command();
        command.env("HOLDBAY_DATA", world.path("moved 100%?"));
        command
    };
    let _server =
        Server::start(holdbay().args(["serve", "--listen", "0"]), &world.path("server.log"));
    Run::of(holdbay().args(["promote", "1", "--approve", &commit])).ok();
}

#[test]
fn a_misspelt_setting_is_reported_with_its_line_and_the_nearest_name() {
    let world = World::new();
    fs::create_dir(world.path("other")).unwrap();
    fs::write(world.path("other/holdbay.toml"), "[server]\r\nrefresh_evry = \"5m\"\r\n").unwrap();
    let serve = world.holdbay("serve --data other --listen 0").exits(2);
    serve.says("holdbay.toml:2: unknown setting `refresh_evry`; did you mean `refresh_every`?");
}

#[test]
fn logs_carry_ids_as_fields() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    assert!(
        world.log().contains(&format!("holding a revision change=1 revision=1 commit={commit}"))
    );
}
