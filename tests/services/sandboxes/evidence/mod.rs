//! The `test-run` check, on small real projects under bubblewrap.

mod faults;
mod runners;
mod showing;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Run, World, wait_until};

type Files<'a> = &'a [(&'a str, &'a str)];

const PYTEST: &str = "\
[repos.app.tests]
command = '/usr/bin/python3 -m pytest --junitxml=report.xml'
report = 'report.xml'
";

const PYTHON_CODE: &str = "def double(number):\n    return abs(number) * 2\n";
const PYTHON_TESTS: &str = "\
import sizes

def test_doubles():
    assert sizes.double(2) == 4
";
const PYTHON_PROJECT: Files<'_> =
    &[("sizes.py", PYTHON_CODE), ("tests/test_sizes.py", PYTHON_TESTS)];

/// A gateway whose repo has these files on `main`.
fn project(settings: &str, files: Files<'_>) -> World {
    let world = World::without_repo(settings);
    for (path, content) in files {
        world.maintainer.write(path, content);
    }
    world.maintainer.commit("Add tests");
    world.maintainer.push();
    world.holdbay("repo add app forge.git").ok();
    world
}

/// Has a new agent push these files, and returns its change once the tests have run.
#[track_caller]
fn pushed(world: &World, files: Files<'_>) -> Value {
    let agent = world.agent("fix");
    for (path, content) in files {
        agent.write(path, content);
    }
    agent.commit("Fix doubling");
    agent.push();
    checked(world, agent.task_id)
}

#[track_caller]
fn checked(world: &World, change: i64) -> Value {
    let mut shown = Value::Null;
    wait_until("the tests have run", || {
        shown = world.json(&format!("show {change}"));
        check(&shown)["status"] != "running"
    });
    shown
}

fn check(shown: &Value) -> &Value {
    shown["checks"].as_array().unwrap().iter().find(|it| it["name"] == "test-run").unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

/// Checks its status, and each of its findings as `severity rule path:line`.
#[track_caller]
fn assert_found(shown: &Value, status: &str, expected: &[&str]) {
    let all = shown["findings"].as_array().unwrap().iter();
    let found = all.filter(|it| it["category"] == "test-run").map(|it| {
        let place = it["path"].as_str().map(|path| format!(" {path}:{}", it["line"]));
        format!("{} {}{}", text(&it["severity"]), text(&it["rule"]), place.unwrap_or_default())
    });
    let found: Vec<_> = found.collect();
    let story = format!("{:#}\n{:#}", check(shown), shown["test_evidence"]);
    assert_eq!(found, expected, "{story}");
    assert_eq!(check(shown)["status"], status, "{story}");
}

/// Each test that stands out, as `verdict name`.
fn verdicts(shown: &Value) -> Vec<String> {
    let groups = shown["test_evidence"]["groups"].as_array().unwrap().iter();
    let named = groups.flat_map(|group| {
        let tests = group["tests"].as_array().unwrap().iter();
        tests.map(|test| format!("{} {}", text(&group["verdict"]), text(&test["name"])))
    });
    named.collect()
}

/// Settings that show the sandbox these programs, wherever this machine keeps them.
fn tools(shown: &[PathBuf], programs: &[PathBuf]) -> String {
    let folders: Vec<_> = programs.iter().map(|it| it.parent().unwrap().to_owned()).collect();
    let path = std::env::join_paths(folders.iter().cloned().chain(["/usr/bin".into()])).unwrap();
    let shown = serde_json::to_string(&[shown, &folders].concat()).unwrap();
    format!("[sandbox]\nread_only = {shown}\nenv.PATH = '{}'\n", path.display())
}

/// The path that a shell command prints.
fn path_from(command: &str) -> PathBuf {
    Run::of(Command::new("sh").args(["-c", command])).ok().line().into()
}
