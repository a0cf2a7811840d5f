//! What the command is given, and what the person is told.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use crate::support::{Run, World};

#[test]
fn the_streams_and_the_status_are_the_commands_own() {
    let world = World::new();
    fs::write(world.path("input"), "typed\n").unwrap();
    let mut command = world.run_command(&["app", "fix"], "cat; echo aside >&2; exit 3");
    let run = Run::of(command.stdin(File::open(world.path("input")).unwrap())).exits(3);
    assert_eq!(run.stdout, "typed\n");
    run.says("aside").says("exited with status 3").says("Nothing was pushed");
    assert_eq!(world.task_statuses(), ["revoked"]);

    world.holdbay("run app fix -- absent").exits(127).says("there is no absent in the sandbox");
    let root = world.path(".local/state/holdbay/workspaces");
    assert_eq!(root.read_dir().unwrap().count(), 0);
}

#[test]
fn with_json_the_summary_is_all_of_standard_output() {
    let world = World::new();
    let run = world.run(&["app", "fix", "--json"], "echo working; commit one; touch notes").ok();
    assert!(run.stderr.contains("working"));
    let summary = run.json();
    assert_eq!(summary["changes"][0]["url"], format!("{}/changes/1", world.server.url));
    assert_eq!(summary["workspace"], world.kept_workspace().to_str().unwrap());
    let facts = ["ending", "exit_status", "token_revoked", "unsaved"].map(|field| &summary[field]);
    assert_eq!(json!(facts), json!(["exited", 0, true, ["files"]]));
    assert_eq!(summary["task"]["run_ended"], true);
}

#[test]
fn the_agent_gets_its_prompt_and_the_variables_that_were_named() {
    let world = World::new();
    let mut command = world.command();
    command.args(["run", "app", "fix", "-m", "--halve it", "--env", "A=1=2", "--env", "B", "--"]);
    let script = r#"test "$1" = "$HOLDBAY_PROMPT" && echo "$A $B $1""#;
    command.args(["sh", "-c", script, "sh", "{prompt}"]).env("B", "mine");
    let run = Run::of(&mut command).ok().says("whose proxy refuses every host");
    run.says("1=2 mine Your task: --halve it\n\nYour work is reviewed");

    world.run(&["app", "fix", "--env", "UNSET"], "").exits(2).says("UNSET: it is not set");
    world.run(&["app", "fix", "--env", "HOLDBAY_TOKEN=x"], "").exits(1).says("a person's token");
    fs::write(world.path("settings.toml"), "[sandbox.env]\nHOLDBAY_TOKEN = 'x'").unwrap();
    world.run(&["app", "fix"], "").exits(1).says("a person's token");
    world.run(&["app", "../fix"], "").exits(2).says("letters, digits");
    assert_eq!(world.task_statuses().len(), 1);
}

#[test]
fn the_token_is_in_no_file_and_on_no_command_line() {
    let world = World::new();
    let script = r#"
        git config --global credential.helper store
        commit one
        GIT_TRACE="$HOME/commands" git push
        echo "$HOLDBAY_TASK_TOKEN""#;
    let token = world.run(&["app", "fix"], script).ok().line();
    let workspace = world.kept_workspace();
    assert!(fs::read_to_string(workspace.join("home/commands")).unwrap().contains("remote-http"));
    Run::of(Command::new("grep").args(["-r", &token]).arg(workspace)).exits(1);
}

#[test]
fn the_branch_starts_at_the_base_and_never_takes_its_name() {
    let world = World::new();
    world.maintainer.git("switch --create stable").ok();
    world.maintainer.commit_file("backport");
    world.maintainer.push();
    world.run(&["app", "stable", "--base", "stable"], "test -e backport; commit one").ok();
    let change = world.json("show 1");
    assert_eq!([&change["branch"], &change["target"]], ["stable-work", "stable"]);
}

#[test]
fn without_a_sandbox_that_starts_no_task_is_made() {
    let world = World::new();
    let (tools, bwrap) = (world.path("tools"), world.path("tools/bwrap"));
    let run = || Run::of(world.run_command(&["app", "fix"], "").env("PATH", &tools)).exits(2);
    run().says("bubblewrap is not installed");

    fs::create_dir(&tools).unwrap();
    fs::write(&bwrap, "#!/bin/sh\necho no namespaces here >&2\nexit 1\n").unwrap();
    fs::set_permissions(&bwrap, fs::Permissions::from_mode(0o755)).unwrap();
    run().says("no namespaces here");
    assert!(world.task_statuses().is_empty());
}

#[test]
fn a_machine_with_only_a_login_can_run_agents() {
    let world = World::new();
    let script = "git commit --allow-empty --message Work";
    let run = |machine: &mut Command| {
        Run::of(machine.args(["run", "app", "fix", "--", "sh", "-c", script]))
    };
    run(&mut world.teammate("ada", "reviewer").machine.command()).ok().says("Change 1");
    assert!(world.audit_log().contains("ada revoked the token as its run ended"));
    run(&mut world.teammate("vic", "viewer").machine.command()).exits(1);
    assert_eq!(world.task_statuses(), ["revoked"]);
}

#[test]
fn large_files_come_with_the_clone_and_go_with_the_last_push() {
    let world = World::new();
    let first = "git lfs track '*.bin'; git add .gitattributes; commit one.bin";
    world.run(&["app", "fix"], first).ok().omits("missing-lfs-content");
    world.holdbay("diff 1").ok().says("oid sha256:");
    let name = world.workspaces()[0]["name"].as_str().unwrap().to_owned();
    world.holdbay(&format!("workspace discard {name}")).ok();

    // Git LFS prints its progress on standard output, if the upload takes long enough.
    let second = "cat one.bin; commit two.bin; git push >&2";
    let run = world.run(&["app", "fix", "--resume"], second).ok().omits("missing-lfs-content");
    assert_eq!(run.says("revision 2: ready").stdout, "one.bin\n");
}
