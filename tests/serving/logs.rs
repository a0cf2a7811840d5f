//! With a log in JSON, every line is JSON.

use std::fs::{self, File};
use std::process::Child;

use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Run, World, wait_until};

const FORMAT: &str = "HOLDBAY_LOG_FORMAT";

/// A server that prints no greeting to wait for.
struct Service(Child);

impl Drop for Service {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn entries(log: &str) -> Vec<Value> {
    log.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[test]
fn a_service_writes_only_json_from_start_to_stop_and_no_sign_in_link() {
    let mut world = World::new();
    world.server.stop();
    let both = File::create(world.path("service.log")).unwrap();
    let mut serve = world.command();
    serve.args(["serve", "--listen", world.server.url.trim_start_matches("http://")]);
    serve.env(FORMAT, "json").env("HOLDBAY_LOG", "holdbay=loud");
    let mut service =
        Service(serve.stdout(both.try_clone().unwrap()).stderr(both).spawn().unwrap());
    wait_until("it serves", || world.request(Method::GET, "/healthz").send().is_ok());
    let (_, commit) = world.pushed("fix");
    kill_process(Pid::from_child(&service.0), Signal::TERM).unwrap();
    assert!(service.0.wait().unwrap().success());

    let log = fs::read_to_string(world.path("service.log")).unwrap();
    let entries = entries(&log);
    let saying = |start: &str| {
        let says = |it: &&Value| it["fields"]["message"].as_str().unwrap().starts_with(start);
        entries.iter().find(says).unwrap_or_else(|| panic!("no {start:?} in {log}"))
    };
    assert_eq!(saying("ignoring HOLDBAY_LOG")["level"], "WARN");
    assert_eq!(saying("serving")["fields"]["url"], world.server.url);
    assert_eq!(saying("holding a revision")["fields"]["commit"], commit);
    assert!(saying("stopping")["timestamp"].is_string());
    assert!(!log.contains("/login#"));
}

#[test]
fn what_keeps_it_from_starting_is_json_too() {
    let world = World::without_repo("");
    let by_flag = world.holdbay("serve --config missing.toml --json").exits(2);
    assert_eq!(by_flag.json()["error"]["kind"], "invalid");
    let mut serve = world.command();
    serve.args(["serve", "--config", "missing.toml"]);
    let by_variable = Run::of(serve.env(FORMAT, "json")).exits(2);
    for log in [by_flag.stderr, by_variable.all()] {
        let [entry] = entries(&log).try_into().unwrap();
        assert_eq!(entry["level"], "ERROR");
        assert!(entry["fields"]["message"].as_str().unwrap().contains("cannot read missing.toml"));
        assert!(entry["fields"]["hint"].is_string());
    }
    Run::of(serve.env(FORMAT, "yaml")).exits(2).says("Set it to text or json");
}
