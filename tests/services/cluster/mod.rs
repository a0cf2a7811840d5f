//! Several nodes on one PostgreSQL database and one data folder.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod balancer;
mod failures;
mod monitoring;
mod own_server;
mod setting_up;
mod sharing;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::model::{Api, ScriptedModel};
use crate::support::{Postgres, Run, Server, World, wait_until};

/// A node of the world's installation. Its log is `NAME.log`, and PostgreSQL knows it by that name.
fn node(world: &World, name: &str, line: &str) -> Server {
    let url = format!("{}?application_name={name}", database(world).url);
    let mut command = world.command();
    command.args(line.split_whitespace()).args(["--config", "settings.toml"]);
    command.env("HOLDBAY_DATABASE_URL", url).env("HOLDBAY_LOG", "info,holdbay=debug");
    let log = world.path(&format!("{name}.log"));
    if line.starts_with("worker") {
        Server::start_worker(&mut command, &log)
    } else {
        Server::start(command.args(["--listen", "0"]), &log)
    }
}

/// Replaces the world's server with one that leaves reviews and checks to others.
fn leave_reviews(world: &mut World) {
    world.server.stop();
    world.server = node(world, "server", "serve --no-reviews");
}

fn with_model(more: &str) -> (World, ScriptedModel) {
    let model = ScriptedModel::start(Api::Chat);
    (World::with_settings(&model.settings(more)), model)
}

fn database(world: &World) -> &Postgres {
    world.postgres.as_ref().expect("tests/services/run runs these on PostgreSQL")
}

fn count(world: &World, rows: &str) -> usize {
    database(world).texts(&format!("SELECT count(*)::text FROM {rows}"))[0].parse().unwrap()
}

fn log_of(world: &World, name: &str) -> String {
    fs::read_to_string(world.path(&format!("{name}.log"))).unwrap()
}

/// `holdbay` as the person runs it, against one address.
fn command_at(world: &World, url: &str, line: &str) -> Command {
    let mut command = world.command();
    command.env("HOLDBAY_URL", url).env("HOLDBAY_TOKEN", world.owner_token());
    command.args(line.split_whitespace());
    command
}

fn at(world: &World, node: &Server, line: &str) -> Run {
    Run::of(&mut command_at(world, &node.url, line))
}

/// Waits for all of a change's checks to end, and returns their statuses.
#[track_caller]
fn checked(world: &World, change: i64) -> Vec<String> {
    let mut statuses = Vec::new();
    wait_until("the checks have ended", || {
        let shown = world.json(&format!("show {change}"));
        let status = |check: &Value| check["status"].as_str().unwrap().to_owned();
        statuses = shown["checks"].as_array().unwrap().iter().map(status).collect();
        !statuses.iter().any(|status| status == "running")
    });
    statuses
}
