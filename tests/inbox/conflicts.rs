//! Trial merges with the target, and between open changes.

use serde_json::{Value, json};

use crate::support::{Clone, Run, World, github_token};

fn world_with_list() -> World {
    let world = World::new();
    world.add_list();
    world
}

/// Commits what the maintainer has edited to the forge, and has the gateway read it.
fn move_target(world: &World) {
    world.maintainer.commit("Move on");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
}

fn statuses(changes: &[Value], with: &str) -> Vec<String> {
    let status = |change: &Value| change["conflicts"][with]["status"].as_str().unwrap().to_owned();
    changes.iter().map(status).collect()
}

#[test]
fn changes_conflict_only_where_their_edits_meet() {
    let world = world_with_list();
    let first = world.pushed_line("first", 10);
    world.pushed_line("second", 10);
    world.pushed_line("apart", 100);
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "changes"), ["conflict", "conflict", "clean"]);
    assert_eq!(changes[0]["size"], json!({ "files": 1, "added": 1, "removed": 1 }));
    assert_eq!(changes[0]["behind"], 0);
    let found = json!([{ "id": 1, "paths": ["list.txt"] }]);
    let conflicts = json!({
        "target": { "status": "clean", "complete": true, "found": [] },
        "changes": { "status": "conflict", "complete": true, "found": found },
    });
    assert_eq!(world.json("show 2")["conflicts"], conflicts);
    world.holdbay("show 2").ok().says("with #1 in list.txt").says("1 file, +1 -1");
    assert!(world.page("/").contains("Conflicts with #2"));
    assert!(world.page("/changes/2").contains("#1 Write first on line 10"));

    world.holdbay("close 1").ok();
    assert_eq!(statuses(&world.surveyed(), "changes"), ["clean", "clean"]);
    assert_eq!(world.json("show 1")["conflicts"], Value::Null);
    world.holdbay("reopen 1").ok();
    assert_eq!(statuses(&world.surveyed(), "changes"), ["conflict", "conflict", "clean"]);

    first.set_line("list.txt", 10, "line 10").set_line("list.txt", 100, "mine").commit("Go lower");
    first.push();
    assert_eq!(statuses(&world.surveyed(), "changes"), ["conflict", "clean", "conflict"]);
}

#[test]
fn a_target_that_moves_is_tried_again_and_never_on_its_old_answer() {
    let world = world_with_list();
    world.pushed_line("hit", 10);
    world.pushed_line("missed", 100);
    assert_eq!(statuses(&world.surveyed(), "target"), ["clean", "clean"]);

    world.maintainer.commit_file("other.txt");
    world.maintainer.set_line("list.txt", 10, "ours");
    move_target(&world);
    assert_ne!(world.json("show 1")["conflicts"]["target"]["status"], "clean");
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "target"), ["conflict", "clean"]);
    assert_eq!(changes[0]["conflicts"]["target"]["found"], json!(["list.txt"]));
    // Until the first is rebased, nobody can say where its edit will end up.
    assert_eq!(statuses(&changes, "changes"), ["unknown", "unknown"]);
    let inbox = world.page("/");
    for words in ["Conflicts with main", "2 commits behind main", "Conflicts not fully known"] {
        assert!(inbox.contains(words), "{words} in {inbox}");
    }
    assert!(!inbox.contains("No conflicts"));
}

#[test]
fn answers_outlast_a_move_of_the_target_that_leaves_their_files_alone() {
    let world = world_with_list();
    world.pushed_line("first", 10);
    world.pushed_line("second", 10);
    world.surveyed();
    world.maintainer.write("other.txt", "other\n");
    move_target(&world);
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "changes"), ["conflict", "conflict"]);
    assert_eq!((&changes[0]["behind"], &changes[0]["size"]["added"]), (&json!(1), &json!(1)));
}

#[test]
fn changes_from_different_bases_meet_on_the_target_as_it_is_now() {
    let world = world_with_list();
    world.pushed_line("early", 10);
    world.maintainer.git("mv list.txt moved.txt").ok();
    world.maintainer.set_line("moved.txt", 50, "ours");
    move_target(&world);
    for (task, line) in [("same", 10), ("on-ours", 50)] {
        let agent = world.agent(task);
        agent.set_line("moved.txt", line, task).commit(task);
        agent.push();
    }
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "target"), ["clean"; 3]);
    assert_eq!(statuses(&changes, "changes"), ["conflict", "conflict", "clean"]);
}

#[test]
fn a_change_that_builds_on_another_does_not_conflict_with_it() {
    let world = world_with_list();
    let agent = world.pushed_line("lower", 10);
    agent.git("switch --create upper").ok();
    agent.set_line("list.txt", 10, "once more").commit("Write it again");
    agent.push();
    assert_eq!(statuses(&world.surveyed(), "changes"), ["clean", "clean"]);
}

#[test]
fn each_kind_of_edit_gets_the_answer_that_git_gives() {
    type Edit = fn(&Clone, &str);
    let edit: Edit = |clone, file| _ = clone.set_line(file, 2, "edited");
    let delete: Edit = |clone, file| _ = clone.git(&format!("rm {file}")).ok();
    let rename: Edit = |clone, file| _ = clone.git(&format!("mv {file} {file}.a")).ok();
    let rename_otherwise: Edit = |clone, file| _ = clone.git(&format!("mv {file} {file}.b")).ok();
    let add: Edit = |clone, file| _ = clone.write(format!("{file}.a"), "one\n");
    let add_otherwise: Edit = |clone, file| _ = clone.write(format!("{file}.a"), "two\n");
    let add_folder: Edit = |clone, file| _ = clone.write(format!("{file}.a/inner"), "three\n");
    let binary: Edit = |clone, file| _ = clone.set_line(file, 8, "\0");
    let pairs = [
        (edit, edit),
        (edit, delete),
        (delete, delete),
        (edit, rename),
        (rename, delete),
        (rename, rename_otherwise),
        (add, add),
        (add, add_otherwise),
        (add, add_folder),
        (add_folder, add),
        (rename, add),
        (edit, binary),
    ];
    let world = World::new();
    let files: Vec<String> = (0..pairs.len()).map(|index| format!("file-{index}")).collect();
    for file in &files {
        let lines: Vec<String> = (0..9).map(|line| format!("{file}, line {line}\n")).collect();
        world.maintainer.write(file, lines.concat());
    }
    move_target(&world);
    let agent = world.agent("edits");
    for (file, (ours, theirs)) in files.iter().zip(pairs) {
        agent.git(&format!("switch --create {file} origin/main")).ok();
        ours(&agent, file);
        agent.commit(file);
        agent.push();
        theirs(&world.maintainer, file);
    }
    move_target(&world);

    agent.git("fetch ../forge.git main:moved").ok();
    let by_git = |file| match agent.git(&format!("merge-tree --write-tree moved {file}")).status {
        Some(0) => "clean",
        _ => "conflict",
    };
    let expected: Vec<&str> = files.iter().map(by_git).collect();
    assert_eq!(expected.iter().filter(|it| **it == "clean").count(), 4);
    assert_eq!(statuses(&world.surveyed(), "target"), expected);
}

#[test]
fn a_branch_cannot_talk_its_conflict_away() {
    let world = world_with_list();
    for task in ["first", "second"] {
        let agent = world.agent(task);
        agent
            .write(".gitattributes", "* merge=union\n")
            .set_line("list.txt", 10, task)
            .commit(task);
        agent.push();
    }
    world.maintainer.set_line("list.txt", 10, "ours");
    move_target(&world);
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "target"), ["conflict", "conflict"]);
    assert_eq!(statuses(&changes, "changes"), ["conflict", "conflict"]);
}

#[test]
fn a_trial_leaves_a_task_nothing_of_anothers() {
    let world = world_with_list();
    let private = world.pushed_line("private", 10);
    let other = world.pushed_line("other", 100);
    world.pushed_line("rival", 100);
    assert_eq!(statuses(&world.surveyed(), "changes"), ["clean", "conflict", "conflict"]);

    other.set_line("list.txt", 10, "private");
    let merged = other.git("hash-object list.txt").ok().line();
    let storage = world.storage_of(&other);
    for id in [private.id("HEAD"), private.id("HEAD:list.txt"), merged] {
        assert!(!storage.has_object(&id));
    }
    let status = ["agent", "status", "--json"];
    Run::of(world.command().current_dir(&other.path).args(status)).ok().omits("conflict");
}

#[test]
fn a_secret_in_a_conflicting_path_is_masked() {
    let world = World::new();
    let token = github_token();
    for task in ["first", "second"] {
        let agent = world.agent(task);
        agent.write(format!("<b>{token}"), task).commit(task);
        agent.push();
    }
    assert_eq!(statuses(&world.surveyed(), "changes"), ["conflict", "conflict"]);
    let panel = world.page("/changes/1/revisions/1/outlook");
    assert!(panel.contains("ghp_") && !panel.contains(&token) && !panel.contains("<b>"), "{panel}");
    assert!(!world.has_recorded(&token));
}

#[test]
fn what_is_left_out_of_a_crowd_is_not_called_clean() {
    let world = world_with_list();
    let agent = world.agent("crowd");
    let push = |number: usize| {
        agent.git(&format!("switch --create crowd-{number} origin/main")).ok();
        agent.set_line("list.txt", number * 5, "mine").commit("Edit one line");
        agent.push();
    };
    (1..=21).for_each(push);
    assert_eq!(statuses(&world.surveyed(), "changes"), ["clean"; 21]);
    push(22);
    let found = statuses(&world.surveyed(), "changes");
    // The newest was tried with twenty, so it and one other have not met.
    assert_eq!(found.iter().filter(|status| *status == "unknown").count(), 2, "{found:?}");
    assert_eq!(found[21], "unknown");
}

#[test]
fn a_change_whose_target_is_gone_has_no_answer() {
    let world = World::new();
    world.maintainer.git("push origin HEAD:release").ok();
    let agent = world.agent_for("app fix --base release");
    agent.commit_file("fix.txt");
    agent.push();
    world.surveyed();
    world.maintainer.git("push origin :release").ok();
    world.holdbay("repo sync app").ok();
    let changes = world.surveyed();
    assert_eq!(statuses(&changes, "target"), ["unknown"]);
    assert_eq!(changes[0]["behind"], Value::Null);
    world.holdbay("list").ok().says("not known");
}
