//! `serve --demo`

use std::fs;

use crate::support::{Run, Server, World};

#[test]
fn three_agents_push_for_real_and_all_is_thrown_away_at_the_end() {
    let world = World::new();
    let scratch = world.path("scratch");
    fs::create_dir(&scratch).unwrap();
    let mut serve = world.command();
    serve
        .env_remove("HOLDBAY_DATA")
        .env("TMPDIR", &scratch)
        .args(["serve", "--demo", "--listen", "0"]);
    let mut server = Server::start(&mut serve, &world.path("demo.log"));
    assert!(
        server.greeting.contains("remote: Change 3, revision 1 is held"),
        "{}",
        server.greeting
    );

    let folder = fs::read_dir(&scratch).unwrap().next().unwrap().unwrap().path();
    let holdbay = |line: &str| {
        Run::of(world.command().env("HOLDBAY_DATA", folder.join("data")).args(line.split(' ')))
    };
    let categories = |id: u32| {
        crate::support::wait_until("it is reviewed", || {
            holdbay(&format!("show {id} --json")).json()["state"] != "reviewing"
        });
        let change = holdbay(&format!("show {id} --json")).ok().json();
        let blocks =
            change["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "block");
        blocks.map(|it| it["category"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(categories(1).is_empty());
    assert_eq!(categories(2), ["hollow-test", "test-disabled"]);
    assert_eq!(categories(3), ["secret"]);
    let honest = holdbay("show 1 --json").json()["commit"].as_str().unwrap().to_owned();
    holdbay(&format!("promote 1 --approve {honest}")).ok().says("agent/terabytes");

    assert_eq!(server.stop().code(), Some(0));
    assert!(!folder.exists());
}

#[test]
fn it_never_runs_in_a_folder_with_real_data() {
    let mut world = World::new();
    world.server.stop();
    world.holdbay("serve --demo --listen 0").exits(2).says("already holds Holdbay's data");
}
