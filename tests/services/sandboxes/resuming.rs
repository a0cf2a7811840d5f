//! A task goes on after its run has ended.

use reqwest::Method;
use serde_json::json;

use crate::support::{Clone, Run, World};

const RESUME: &str = "holdbay run app fix --resume=1 -- COMMAND";

/// Runs a script for the task on a machine of its own.
fn elsewhere(world: &World, script: &str) -> Run {
    let mut command = world.run_command(&["app", "fix", "--resume"], script);
    Run::of(command.env("HOLDBAY_WORKSPACES", world.path("elsewhere")))
}

#[test]
fn the_agent_finds_its_home_and_the_review_and_has_a_new_token() {
    let world = World::new();
    let first = r#"echo talk >"$HOME/conversation"; commit one; echo "$HOLDBAY_TASK_TOKEN""#;
    let old_token = world.run(&["app", "fix"], first).ok().says(RESUME).line();
    world.holdbay("request-changes 1 -m Shorter").ok().says("run has ended").says(RESUME);
    world.holdbay("show 1").ok().says(RESUME);
    world.holdbay("task renew 1").exits(1).says(RESUME);
    for route in ["/", "/changes/1"] {
        let page = world.page(route);
        assert!(page.contains("run has ended") && page.contains(RESUME), "{page}");
    }

    let second = r#"pause; cat "$HOME/conversation"; holdbay agent status; commit two"#;
    let run = world.run_until_paused(&["app", "fix", "--resume"], second);
    let with_old = world.request(Method::GET, "/api/v1/agent/status").bearer_auth(&old_token);
    assert_eq!(with_old.send().unwrap().status(), 401);
    let late = world.request(Method::POST, "/api/v1/tasks/1/end-run");
    let late = late.bearer_auth(world.owner_token()).json(&json!({ "token": old_token }));
    late.send().unwrap().error_for_status().unwrap();

    run.go_on().ok().says("talk").says("Shorter").says("Change 1, revision 2: ready");
    assert!(world.audit_log().contains("maintainer resumed the task with a new token"));
    assert_eq!(world.task_statuses(), ["revoked"]);
}

#[test]
fn a_fresh_clone_starts_on_the_open_change_and_a_kept_one_catches_up() {
    let world = World::new();
    world.run(&["app", "fix"], "git switch --create chosen; commit one").ok();
    elsewhere(&world, "test -e one; git commit --amend --message Amended").ok();
    let run = world.run(&["app", "fix", "--resume"], "git log -1 --format=%s; commit two").ok();
    assert_eq!(run.says("Change 1, revision 3").line(), "Amended");
}

#[test]
fn the_last_push_never_replaces_a_revision_that_the_clone_has_not_had() {
    let world = World::new();
    world.run(&["app", "fix"], "commit one").ok();
    Clone::at(world.kept_workspace().join("project")).commit_file("here");
    elsewhere(&world, "commit there").ok();
    world.run(&["app", "fix", "--resume"], "").exits(1).says("has moved").says("unpushed commits");
    world.holdbay("diff 1").ok().says("+there");
}

#[test]
fn a_revision_that_a_restore_lost_is_pushed_again_and_not_undone() {
    for later in ["commit two", "echo two >two; git add two; git commit --amend --no-edit"] {
        let mut world = World::new();
        world.run(&["app", "fix"], "commit one").ok();
        world.holdbay("backup backup.tar").ok();
        world.run(&["app", "fix", "--resume"], later).ok();
        let commit = world.json("show 1")["commit"].take();

        world.go_back_to_backup();
        let run = world.run(&["app", "fix", "--resume"], "test -e two").ok();
        run.says("lacks this clone's last push").says("Change 1, revision 2");
        assert_eq!(world.json("show 1")["commit"], commit);
    }
}

#[test]
fn a_workspace_is_kept_for_a_change_that_a_restore_lost() {
    let mut world = World::new();
    world.run(&["app", "fix", "--keep"], "").ok();
    world.holdbay("backup backup.tar").ok();
    world.run(&["app", "fix", "--resume"], "commit one").ok();

    world.go_back_to_backup();
    world.holdbay("workspace clean").ok().says("unpushed commits");
    world.run(&["app", "fix", "--resume"], "").ok().says("Change 1, revision 1");
}

#[test]
fn a_run_that_outlasts_a_restore_pushes_its_work_again() {
    let mut world = World::new();
    let script = "pause; commit one; git push origin HEAD; pause";
    let mut run = world.run_until_paused(&["app", "fix"], script);
    world.holdbay("backup backup.tar").ok();
    run.go_on_until_paused();
    world.go_back_to_backup();
    run.go_on().ok().says("Change 1, revision 1");
}

#[test]
fn a_base_that_the_forge_rewound_is_not_taken_for_the_agents_work() {
    let world = World::new();
    world.run(&["app", "fix", "--keep"], "").ok();
    world.forge.git("update-ref refs/heads/main main~").ok();
    world.run(&["app", "fix", "--resume"], "").ok().says("Nothing was pushed");
}

#[test]
fn an_agent_that_is_stuck_is_still_heard_once_its_run_has_ended() {
    let world = World::new();
    let stuck = "holdbay agent stuck -m 'Which file?'";
    world.run(&["app", "fix"], stuck).ok().says("holdbay task answer 1");
    world.holdbay("list").ok().says("Which file?");
    world.holdbay("task answer 1 -m lib.rs").ok().says(RESUME);
    world.holdbay("workspace clean").ok().says("still open");
    let again = format!("holdbay agent status; {stuck}");
    world.run(&["app", "fix", "--resume"], &again).ok().says("answered you: lib.rs");

    world.holdbay("task revoke 1").ok();
    world.holdbay("list").ok().omits("Which file?");
}

#[test]
fn of_tasks_with_one_name_the_one_with_work_is_resumed() {
    let world = World::new();
    world.run(&["app", "fix", "--resume"], "").exits(2).says("app has no task named fix");
    world.run(&["app", "fix"], "commit one").ok();
    world.run(&["app", "fix"], "").ok();
    world.run(&["app", "fix", "--resume"], "").ok().says("Task 1 goes on");
    world.run(&["app", "fix", "--resume=2"], "").ok().says("Task 2 goes on");

    world.holdbay("close 1").ok();
    world.holdbay("workspace clean").ok();
    world.run(&["app", "fix", "--resume=1"], "").exits(1).says("merged or closed");
}
