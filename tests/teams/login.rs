//! `holdbay login`, and which server and token a command then uses.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::support::{Listener, Machine, Run, World};

fn saved_login(machine: &Machine) -> PathBuf {
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    machine.0.join(folder).join("holdbay/login.json")
}

#[test]
fn a_login_is_checked_kept_privately_and_forgotten() {
    let world = World::without_repo("");
    let (machine, url) = (world.machine("laptop"), &world.server.url);
    let token = world.holdbay("token new laptop").ok().line();
    machine.holdbay("list").exits(2).says("holdbay login URL");

    machine.login(&format!("{url}/"), &token).ok().says("as maintainer (admin)").omits(&token);
    let file = saved_login(&machine);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let invitation = world.holdbay("people invite ada").ok().line();
    machine.login(url, "hbp_wrong").exits(1).says("not known");
    machine.login(url, "").exits(2).says("no token was given");
    machine.login(url, &invitation).exits(2).says("not a token");
    machine.login(url, &world.owner_token()).exits(1).says("should not leave the data folder");
    machine.login(&invitation, &token).exits(2).says("for a browser").omits(&invitation);
    machine.holdbay("whoami").ok().says(url).says("from `holdbay login`");

    machine.holdbay("logout").ok().says("until you revoke it");
    assert!(!file.exists());
    machine.holdbay("logout").ok().says("not logged in");
}

#[test]
fn a_damaged_login_is_named_without_being_quoted() {
    let world = World::without_repo("");
    let ada = world.teammate("ada", "viewer");
    fs::write(saved_login(&ada.machine), format!("{:?}", ada.token)).unwrap();
    ada.holdbay("list").exits(2).says("it is damaged").omits(&ada.token);
    ada.holdbay("logout").ok();
    assert!(!saved_login(&ada.machine).exists());
}

#[test]
fn variables_and_a_named_data_folder_come_before_the_login_and_the_default_folder_after() {
    let world = World::on_sqlite("");
    let (ada, bob) = (world.teammate("ada", "reviewer"), world.teammate("bob", "viewer"));
    let data = world.path("data").display().to_string();
    let default =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let default = ada.machine.0.join(default).join("holdbay");
    fs::create_dir_all(&default).unwrap();
    for file in ["server.url", "server.lock", "owner.token"] {
        fs::hard_link(world.path("data").join(file), default.join(file)).unwrap();
    }
    let with = |variables: &[(&str, &str)]| {
        Run::of(ada.machine.command().args(["whoami", "--json"]).envs(variables.iter().copied()))
    };
    let who = |variables: &[(&str, &str)]| {
        let me = with(variables).ok().json();
        [&me["name"], &me["source"]].map(|text| text.as_str().unwrap()).join(" ")
    };

    let (url, token) = (("HOLDBAY_URL", &*world.server.url), ("HOLDBAY_TOKEN", &*bob.token));
    assert_eq!(who(&[]), "ada login");
    assert_eq!(who(&[url]), "ada login");
    assert_eq!(who(&[token]), "bob environment");
    assert_eq!(who(&[("HOLDBAY_DATA", &data)]), "maintainer data-folder");
    assert_eq!(who(&[("HOLDBAY_DATA", &data), url, token]), "bob environment");
    with(&[("HOLDBAY_TASK_TOKEN", "hbt_any")]).exits(1).says("for a person");

    let stranger = Listener::start();
    with(&[("HOLDBAY_URL", &stranger.url(""))]).exits(2).says("HOLDBAY_TOKEN is not set");
    assert!(stranger.requests("/api/v1/me").is_empty());

    ada.holdbay("logout").ok();
    assert_eq!(who(&[]), "maintainer data-folder");
}
