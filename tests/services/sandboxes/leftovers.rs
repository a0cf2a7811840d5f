//! However a run ends, its commits are pushed or its workspace stays, and its token is revoked.

use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use super::runs::Paused;
use crate::support::{Clone, World, wait_until};

/// Each open change as its branch and its title, sorted.
fn changes(world: &World) -> Vec<String> {
    let list = world.json("list");
    let changes = list["changes"].as_array().unwrap().iter();
    let described = changes.map(|it| ["branch", "title"].map(|name| it[name].as_str().unwrap()));
    let mut changes: Vec<String> = described.map(|parts| parts.join(": ")).collect();
    changes.sort();
    changes
}

/// The tests themselves may have been started with these signals ignored.
fn under_env(option: &str, run: &Command) -> Command {
    let mut env = Command::new("env");
    env.arg(option).arg(run.get_program()).args(run.get_args());
    env.env_clear().envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
    env.current_dir(run.get_current_dir().unwrap());
    env
}

#[test]
fn a_signal_stops_the_command_and_nothing_else() {
    let world = World::new();
    for (signal, status) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let run = world.run_command(&["app", "fix"], "commit one; pause");
        let run = Paused::start(&mut under_env("--default-signal", &run));
        run.signal(signal);
        run.wait().exits(status).says("The command was stopped").says("revision 1: ready");
    }
    assert_eq!(world.task_statuses(), ["revoked"; 3]);
}

#[test]
fn a_second_ctrl_c_gives_up_the_last_push_and_keeps_the_work() {
    let world = World::new();
    let script = r#"
        echo '* filter=slow' >.gitattributes; git add .; commit one; touch -d 2001-01-01 one
        git config filter.slow.clean 'touch "$HOME/saving"; sleep 600'; pause"#;
    let run = world.run_command(&["app", "fix"], script);
    let run = Paused::start(&mut under_env("--default-signal", &run));
    let saving = world.kept_workspace().join("home/saving");
    run.signal(Signal::INT);
    wait_until("the last push hangs", || saving.exists());
    run.signal(Signal::INT);
    run.wait().exits(130).says("holds work that could not be checked");
    assert_eq!(world.task_statuses(), ["revoked"]);
    assert!(world.kept_workspace().join("project/one").exists());
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let world = World::new();
    let run = world.run_command(&["app", "fix"], "pause; commit one");
    let run = Paused::start(&mut under_env("--ignore-signal=HUP", &run));
    run.signal(Signal::HUP);
    assert_eq!(world.task_statuses(), ["active"]);
    run.go_on().ok().says("Change 1");
}

#[test]
fn commits_are_pushed_after_a_time_limit() {
    let world = World::new();
    world.run(&["app", "fix", "--keep"], "").ok();
    Clone::at(world.kept_workspace().join("project")).commit_file("one");
    let run = world.run(&["app", "fix", "--resume", "--time-limit", "1s"], "sleep 600");
    run.exits(124).says("time limit of 1s").says("Change 1");
    assert_eq!(world.task_statuses(), ["revoked"]);
}

#[test]
fn rewritten_history_is_pushed_past_a_hook_and_its_backup_is_not() {
    let world = World::new();
    let script = "
        commit one; git push; git branch backup
        git commit --quiet --amend --message Amended
        printf '#!/bin/sh\\nexit 1\\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push
        exit 1";
    world.run(&["app", "fix"], script).exits(1).says("revision 2: ready");
    assert_eq!(changes(&world), ["fix: Amended"]);
    assert_eq!(world.workspaces()[0]["unsaved"], json!([]));
}

#[test]
fn every_line_of_work_becomes_one_change() {
    let world = World::new();
    let script = "
        commit one; git switch --create further; commit two; git branch same
        git switch --create apart main; commit three
        git switch --detach main; commit four";
    world.run(&["app", "fix"], script).ok();
    let mut changes = changes(&world);
    let detached = changes.remove(1);
    assert!(detached.starts_with("fix-") && detached.ends_with("Add four"), "{detached}");
    assert_eq!(changes, ["apart: Add three", "further: Add one"]);
}

#[test]
fn a_detached_head_ahead_of_the_branch_goes_to_its_change() {
    let world = World::new();
    let script = "commit one; git push; git switch --detach; commit two";
    world.run(&["app", "fix"], script).ok().says("Change 1, revision 2");
    assert_eq!(changes(&world), ["fix: Add one"]);
}

#[test]
fn the_last_push_goes_to_the_gateway_whatever_origin_has_become() {
    let world = World::new();
    let script = r#"git init --bare "$HOME/other"; git remote set-url origin "$HOME/other"
        commit one"#;
    world.run(&["app", "fix"], script).ok();
    assert_eq!(changes(&world), ["fix: Add one"]);
}

#[test]
fn without_its_remote_a_clones_base_is_not_taken_for_work() {
    World::new().run(&["app", "fix"], "git remote remove origin").ok().says("Nothing was pushed");
}

#[test]
fn a_refused_push_fails_the_run_and_holds_up_no_other() {
    let world = World::new();
    let script = "commit one; git switch --create 'a;b' main; commit two";
    let run = world.run(&["app", "fix"], script).exits(1);
    run.says("unsafe branch name").says("holds unpushed commits");
    assert_eq!(changes(&world), ["fix: Add one"]);
}

#[test]
fn commits_that_outlive_their_token_are_pushed_by_the_next_run() {
    let world = World::new();
    let run = world.run_until_paused(&["app", "fix"], "commit one; pause");
    world.holdbay("task revoke 1").ok();
    run.go_on().exits(1).says("token was revoked").says("holds unpushed commits");
    assert!(changes(&world).is_empty());

    world.holdbay("run app fix --resume -- true").ok();
    assert_eq!(changes(&world), ["fix: Add one"]);
}

#[test]
fn commits_on_a_change_that_was_closed_meanwhile_stay_in_the_workspace() {
    let world = World::new();
    let run = world.run_until_paused(&["app", "fix"], "commit one; git push; commit two; pause");
    world.holdbay("close 1").ok();
    run.go_on().exits(1).says("merged or closed").says("holds unpushed commits");
    assert_eq!(world.task_statuses(), ["revoked"]);
    assert!(changes(&world).is_empty());
}

#[test]
fn a_gateway_that_went_away_loses_nothing() {
    let mut world = World::new();
    let run = world.run_until_paused(&["app", "fix"], "commit one; pause");
    world.server.kill();
    run.go_on().exits(2).says("holds unpushed commits").says("`holdbay task revoke 1`");

    world.restart();
    world.holdbay("run app fix --resume -- true").exits(1).says("token still works");
    world.holdbay("task revoke 1").ok();
    world.holdbay("run app fix --resume -- true").ok();
    assert_eq!(changes(&world), ["fix: Add one"]);
}
