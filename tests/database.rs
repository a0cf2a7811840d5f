//! What holds of the database without a PostgreSQL to try. `services::cluster` has the rest.

use std::fs;

use reqwest::Method;
use serde_json::json;

use crate::support::{Run, World};

#[test]
fn a_worker_and_a_server_without_reviews_are_refused_on_sqlite() {
    let mut world = World::on_sqlite("");
    world.server.stop();
    for line in ["worker", "serve --listen 0 --no-reviews"] {
        world.holdbay(line).exits(2).says("needs PostgreSQL").says("HOLDBAY_DATABASE_URL");
    }
}

#[test]
fn a_sqlite_folder_is_served_with_its_own_file_and_nothing_else() {
    let (mut world, mut stranger) = (World::on_sqlite(""), World::on_sqlite(""));
    world.server.stop();
    stranger.server.stop();
    let url = ("HOLDBAY_DATABASE_URL", "postgres://ada:sesame@127.0.0.1:0/app");
    let refusal = Run::of(world.command().envs([url]).args(["serve", "--listen", "0"])).exits(2);
    refusal.says("keeps its state in SQLite").says("move-to-postgres").omits("sesame");

    let (file, aside) = (world.path("data/holdbay.db"), world.path("aside.db"));
    fs::rename(&file, &aside).unwrap();
    world.holdbay("serve --listen 0").exits(2).says("holdbay.db is missing");
    fs::copy(stranger.path("data/holdbay.db"), &file).unwrap();
    world.holdbay("serve --listen 0").exits(2).says("belongs to another data folder");
}

#[test]
fn no_slip_in_the_databases_settings_shows_its_password() {
    let world = World::on_sqlite("");
    let url = "'postgres://ada:sesame@127.0.0.1:0/app'";
    fs::write(world.path("url"), format!("\u{feff}{}\r\n", url.trim_matches('\''))).unwrap();
    for (settings, problem) in [
        (format!("[database]\nurl = {url}"), "cannot use postgres://ada@127.0.0.1:0/app"),
        ("[database]\nurl = { file = 'url' }".into(), "cannot use postgres://ada@127.0.0.1:0/app"),
        (format!("database = {url}"), "a table [database]"),
        (format!("[database]\nuri = {url}"), "did you mean `url`?"),
        (format!("[database]\nurl = {{ env = {url} }}"), "a variable that is not set"),
        (format!("[database]\nurl = {{ file = {url} }}"), "a file that cannot be read"),
        ("[database]\nurl = 'host=db password=sesame'".into(), "Write it like postgres://"),
        ("[database]\npassword = 'sesame'".into(), "but no `url`"),
    ] {
        fs::write(world.path("own.toml"), settings).unwrap();
        let serve = world.holdbay("serve --data other --listen 0 --config own.toml");
        serve.exits(2).says(problem).omits("sesame");
    }
    assert!(!world.path("other/holdbay.db").exists());
}

#[test]
fn text_with_a_nul_in_it_is_stored_and_searched_for_like_any_other() {
    let world = World::new();
    let call = |method, route: &str| world.request(method, route).bearer_auth(world.owner_token());
    let task = json!({ "repo": "app", "name": "fix", "description": "one\0two" });
    let made = call(Method::POST, "/api/v1/tasks").json(&task).send().unwrap();
    assert!(made.status().is_success(), "{}", made.text().unwrap());
    for route in ["/?q=one%00two", "/audit?q=one%00two", "/api/v1/events?q=%00"] {
        assert_eq!(call(Method::GET, route).send().unwrap().status(), 200, "{route}");
    }
}
