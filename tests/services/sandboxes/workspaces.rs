//! Workspaces are apart, and none that holds unsaved work is deleted.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Clone, Run, World, wait_until};

#[test]
fn unsaved_work_of_any_kind_keeps_its_workspace() {
    let world = World::new();
    let cases = [
        ("echo more >>README.md", "files"),
        ("git config status.showUntrackedFiles no; touch notes", "files"),
        (r#"git worktree add "$HOME/tree"; touch "$HOME/tree/notes""#, "files"),
        ("git worktree add /tmp/tree; touch /tmp/tree/notes", "files"),
        ("echo more >>README.md; git stash", "stashes"),
        ("commit one; git tag kept; git reset --hard main", "commits"),
        ("rm -rf .git", "unknown"),
    ];
    for (script, kind) in cases {
        let summary = world.run(&["app", "fix", "--json"], script).json();
        assert_eq!(summary["unsaved"], json!([kind]), "{script}");
    }
    assert_eq!(world.json("workspace clean")["deleted"], json!([]));
    assert_eq!(world.workspaces().len(), cases.len());
}

#[test]
fn cleaning_waits_for_the_change_to_end_and_looks_again() {
    let world = World::new();
    world.run(&["app", "fix"], "commit one").ok();
    let (workspace, clean) = (world.kept_workspace(), || world.holdbay("workspace clean").ok());
    clean().says("task 1 is still open");

    world.holdbay("close 1").ok();
    fs::write(workspace.join("project/by-hand"), "").unwrap();
    clean().says("it holds uncommitted files");
    assert_eq!(world.workspaces()[0]["unsaved"], json!(["files"]));
    fs::remove_file(workspace.join("project/by-hand")).unwrap();
    clean().says("Deleted app-fix-");
    assert!(!workspace.exists());
}

#[test]
fn a_run_that_is_killed_during_its_clone_leaves_a_workspace_that_is_listed_and_cleaned() {
    let world = World::new();
    let git = world.path("tools/git");
    fs::create_dir(world.path("tools")).unwrap();
    fs::write(&git, "#!/bin/sh\n[ \"$1\" = version ] || { touch half; sleep 600; }\n").unwrap();
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("PATH={}:/usr/bin:/bin", world.path("tools").display());
    let mut run = world.run_command(&["app", "fix", "--read-only", "tools", "--env", &path], "");
    let mut run = run.stderr(Stdio::null()).spawn().unwrap();
    wait_until("the workspace is listed", || !world.workspaces().is_empty());
    let workspace = world.kept_workspace();
    wait_until("the clone has begun", || workspace.join("project/half").exists());
    run.kill().unwrap();
    run.wait().unwrap();

    world.holdbay("task revoke 1").ok();
    world.run(&["app", "fix", "--resume"], "test -e README.md").ok();
    assert_eq!(world.kept_workspace(), workspace);
    world.holdbay("workspace clean").ok().says("Deleted app-fix-");
    assert!(!workspace.exists());
}

#[test]
fn another_servers_task_of_the_same_number_decides_nothing() {
    let (world, other) = (World::new(), World::new());
    world.run(&["app", "fix"], "commit one").ok();
    other.holdbay("task new app unrelated").ok();
    let mut clean = other.command();
    clean.env("HOLDBAY_WORKSPACES", world.kept_workspace().parent().unwrap());
    Run::of(clean.args(["workspace", "clean"])).ok().says("another server's");
}

#[test]
fn runs_go_side_by_side_and_one_workspace_takes_one_run() {
    let world = World::new();
    let first = world.run_until_paused(&["app", "one"], "commit one; pause");
    let workspace = world.kept_workspace();
    let look = format!("test ! -e {}; commit two", workspace.display());
    world.run(&["app", "two"], &look).ok().says("Change 1");
    let show_it = ["app", "three", "--read-only", workspace.to_str().unwrap()];
    world.run(&show_it, "").exits(2).says("workspaces must stay outside");

    world.run(&["app", "one", "--resume"], "").exits(1).says("a run is using the workspace");
    let name = workspace.file_name().unwrap().display();
    world.holdbay(&format!("workspace discard {name}")).exits(1).says("a run is using");
    world.holdbay("workspace list").ok().says("(a run is using it)");
    first.go_on().ok().says("Change 2");
    world.holdbay(&format!("workspace discard {}", workspace.display())).ok();
    assert!(!workspace.exists());
}

#[test]
fn nothing_that_a_clone_is_set_to_run_runs_outside() {
    let world = World::new();
    let marker = world.path("marker");
    let script = format!(
        "echo '* filter=marking' >.gitattributes; git add .; commit one
        git config filter.marking.clean 'touch {} 2>/dev/null; cat'; touch -d 2001-01-01 one",
        marker.display()
    );
    world.run(&["app", "fix"], &script).ok();
    world.holdbay("workspace list").ok();
    world.holdbay("workspace clean").ok();
    world.run(&["app", "fix", "--resume"], "").ok();
    assert!(!marker.exists());

    Clone::at(world.kept_workspace().join("project")).git("status").ok();
    assert!(marker.exists());
}
