//! `holdbay doctor`

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{cheat, scan, with_settings};
use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{Run, World};

fn statuses(report: &Value) -> String {
    let checks = report["checks"].as_array().unwrap().iter();
    let lines = checks.map(|check| format!("{}: {}", check["name"], check["status"]));
    lines.collect::<Vec<_>>().join(", ").replace('"', "")
}

/// As on a machine that has git and nothing else.
fn doctor_without_sandbox(world: &World, settings: &str) -> Run {
    let programs = tempfile::tempdir().unwrap();
    let folders = std::env::var_os("PATH").unwrap();
    let git = std::env::split_paths(&folders).map(|it| it.join("git")).find(|git| git.is_file());
    std::os::unix::fs::symlink(git.unwrap(), programs.path().join("git")).unwrap();
    fs::write(world.path("data/holdbay.toml"), settings).unwrap();
    Run::of(world.command().env("PATH", programs.path()).args(["doctor", "--json"]))
}

#[test]
fn a_sound_set_up_passes_and_each_fault_is_named() {
    let mut world = World::on_sqlite("");
    assert_eq!(
        statuses(&doctor_without_sandbox(&world, "").ok().says("Install the package").json()),
        "git: passed, data: passed, settings: passed, server: passed, repo app: passed, \
         sandbox: warn, model: skipped"
    );
    for needs_one in [
        "[sandbox]\nprocess_limit = 9",
        "[reviewers.lint]\ncommand = 'lint'",
        "[repos.app.tests]\ncommand = 'test'\nreport = 'r.xml'",
    ] {
        let report = doctor_without_sandbox(&world, needs_one).exits(1).json();
        assert!(statuses(&report).contains("settings: passed"), "{report}");
        assert!(statuses(&report).contains("sandbox: failed"), "{report}");
    }

    fs::set_permissions(world.path("data"), Permissions::from_mode(0o755)).unwrap();
    fs::rename(world.path("forge.git"), world.path("moved.git")).unwrap();
    world.holdbay("repo sync app").fails();
    let run = with_settings(&world, "[modle]", "doctor --json").exits(1);
    assert_eq!(
        statuses(&run.says("chmod 700").says("did you mean `model`").json()),
        "git: passed, data: failed, settings: failed, server: passed, repo app: failed, \
         sandbox: skipped, model: skipped"
    );

    world.server.stop();
    let mut without_git = world.command();
    without_git.env("PATH", world.path("nowhere")).args(["doctor", "--json", "--data", "new"]);
    assert_eq!(
        statuses(&Run::of(&mut without_git).exits(1).json()),
        "git: failed, data: warn, settings: passed, server: warn, sandbox: warn, model: skipped"
    );
}

#[test]
fn the_model_gets_one_request_which_shows_whether_tools_work() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    let doctor = || with_settings(&world, &model.settings(""), "doctor");
    model.then(Step::Call("report", json!({ "ready": true })));
    doctor().ok().says("scripted answers, and tool calls work");
    doctor().ok().says("made no tool call").says("tools = false");
    model.then(Step::Decline(404, &[], json!({ "error": "No such model" })));
    doctor().exits(1).says("404 (No such model): check `name`").omits(&model.key);
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_server_whose_template_has_no_tools_is_offered_none() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    model.supports_tools(false);
    with_settings(&world, &model.settings(""), "doctor").ok().says("its server has no tool calls");
    scan(&world, &model.settings("")).ok().says("worked from the diff alone");
    let has_schema_alone = |it: &Value| it["tools"].is_null() && it["response_format"].is_object();
    assert_eq!(model.requests().iter().map(has_schema_alone).collect::<Vec<_>>(), [true; 3]);

    model.then(Step::Decline(404, &[], json!({ "error": "No such model" })));
    with_settings(&world, &model.settings(""), "doctor").exits(1).says("No such model");

    model.supports_tools(true);
    scan(&world, &model.settings("")).ok().omits("worked from the diff alone");
}
