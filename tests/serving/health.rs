//! `/readyz` says no while the server is alive and cannot do its work.

use std::fs;

use reqwest::Method;
use rustix::process::{Signal, kill_process};

use crate::support::{World, wait_until};

fn probe(world: &World, route: &str) -> String {
    let reply = world.request(Method::GET, route).send().unwrap();
    format!("{} {}", reply.status().as_u16(), reply.text().unwrap().trim_end())
}

#[test]
fn it_is_not_ready_while_its_data_folder_is_away() {
    let world = World::new();
    assert_eq!(probe(&world, "/readyz"), "200 ok");
    fs::rename(world.path("data/repos"), world.path("away")).unwrap();
    assert_eq!(probe(&world, "/readyz"), "503 not ready: data-folder");
    assert_eq!(probe(&world, "/healthz"), "200 ok");
    assert!(world.log().contains("No such file or directory"));

    fs::rename(world.path("away"), world.path("data/repos")).unwrap();
    assert_eq!(probe(&world, "/readyz"), "200 ok");
}

#[test]
fn through_its_stop_delay_it_works_and_is_not_ready_and_a_second_signal_ends_that() {
    let mut world = World::with_settings("[server]\nstop_delay = '1h'");
    kill_process(world.server.id(), Signal::TERM).unwrap();
    wait_until("it is leaving", || probe(&world, "/readyz") == "503 not ready: stopping");
    world.pushed("fix");
    assert_eq!(world.server.stop().code(), Some(0));
}
