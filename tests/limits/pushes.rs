//! Each limit on what a push holds, met with plain git.

use git2::ObjectType;

use super::pack::{Pack, send};
use super::{is_refused, noise, world_with};
use crate::support::World;

#[test]
fn a_push_over_the_size_is_read_to_its_end_so_that_git_shows_why() {
    let world = world_with("push_size = '500 kB'");
    let agent = world.agent("fix");
    agent.write("noise.bin", noise(8 << 20)).commit("Add noise");
    is_refused(&world, &agent, "HEAD", "the push has more than 500 kB (limits.push_size)");
    world.holdbay("log").ok().says("over a limit: the push has more than 500 kB");
}

#[test]
fn a_file_or_a_tree_over_its_limit_is_refused_even_if_the_next_commit_removes_it() {
    let world = world_with("file_size = '10 kB'\nnesting = 3\npaths = 20");
    let agent = world.agent("fix");
    let many: Vec<String> = (0..20).map(|number| format!("many/{number}")).collect();
    for (files, size, words) in [
        (vec!["big.txt".to_owned()], 10_001, "big.txt is too large: a file may have at most 10 kB"),
        (vec!["a/b/c/d/file".to_owned()], 1, "nested more than 3 deep (limits.nesting)"),
        (many, 1, "more than 20 paths beyond the base's (limits.paths)"),
    ] {
        for file in files {
            agent.write(file, "x".repeat(size));
        }
        agent.commit("Add");
        agent.git("revert --no-edit HEAD").ok();
        is_refused(&world, &agent, "HEAD", words);
        agent.git("reset --hard origin/main").ok();
    }

    for number in 0..16 {
        agent.write(format!("{number}.txt"), "x".repeat(10_000));
    }
    agent.write("a/b/c/file", "x").commit("Reach each limit");
    agent.push().says("is held for review");
}

#[test]
fn a_branchs_commits_are_counted_and_weighed_over_all_of_its_pushes() {
    let world = world_with("commits = 3\nmetadata_size = '5 kB'");
    let agent = world.agent("fix");
    agent.commit(&"word ".repeat(600));
    agent.push();
    agent.commit(&"more ".repeat(600));
    is_refused(&world, &agent, "HEAD", "take more than 5 kB (limits.metadata_size)");

    agent.git("commit --amend --allow-empty --message Second").ok();
    agent.commit("Third");
    agent.push();
    agent.commit("Fourth");
    is_refused(&world, &agent, "HEAD", "more than 3 commits are not on the forge (limits.commits)");
}

#[test]
fn long_names_in_folders_within_one_another_are_added_up() {
    let world = world_with("metadata_size = '1 kB'");
    let agent = world.agent("fix");
    agent.write(format!("{0}/{0}/{0}/{0}/{0}/{0}", "n".repeat(200)), "x").commit("Add");
    is_refused(&world, &agent, "HEAD", "file names take more than 1 kB (limits.metadata_size)");
}

#[test]
fn what_the_forge_already_has_is_never_too_much() {
    let world = world_with("file_size = '10 kB'\nnesting = 2\npaths = 3\ncommits = 2");
    let maintainer = &world.maintainer;
    maintainer.write("a/b/c/d/deep.txt", "deep").write("big.bin", noise(50_000)).commit("Add");
    maintainer.git("rm big.bin").ok();
    maintainer.commit("Remove");
    maintainer.push();
    world.holdbay("repo sync app").ok();
    let agent = world.agent("fix");
    agent.git("revert --no-edit HEAD").ok();
    agent.write("a/b/c/d/deep.txt", "deeper").commit("Edit");
    agent.push().says("is held for review");

    // The task is never shown this branch, so its git sends all of it.
    maintainer.git("switch --create side").ok();
    for number in 0..5 {
        maintainer.commit_file(&format!("e/f/g/h/i/{number}.txt"));
    }
    maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("fetch ../forge.git side:side").ok();
    agent.git("push origin side").ok().says("is held for review");
}

#[test]
fn a_task_has_only_so_many_branches_and_can_go_on_with_those() {
    let world = world_with("branches_per_task = 2");
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    agent.git("push origin HEAD:a HEAD:b HEAD:c").exits(1).says("Change 2, ").omits("Change 3");
    agent.commit_file("more.txt");
    is_refused(&world, &agent, "HEAD:d", "at most 2 branches (limits.branches_per_task)");
    agent.git("push origin HEAD:a HEAD:main").ok();
}

#[test]
fn a_tasks_pushes_add_up_to_its_disk_also_after_a_restart() {
    let mut world = world_with("disk_per_task = '1 MB'");
    let agent = world.agent("fix");
    agent.write("one.bin", noise(600_000)).commit("One");
    agent.push();
    agent.write("two.bin", noise(600_000)).commit("Two");
    is_refused(&world, &agent, "HEAD", "a task may store at most 1 MB (limits.disk_per_task)");
    world.restart();
    is_refused(&world, &agent, "HEAD", "limits.disk_per_task");

    let other = world.agent("other");
    other.write("two.bin", noise(600_000)).commit("Two");
    other.push();
}

#[test]
fn a_task_that_keeps_pushing_does_not_pile_up_packs_and_is_checked_as_before() {
    let world = world_with("file_size = '10 kB'");
    let agent = world.agent("fix");
    for number in 0..18 {
        agent.commit_file(&format!("folder/{number}.txt"));
        agent.push();
    }
    let storage = world.storage_of(&agent);
    storage.git("count-objects -v").ok().says("count: 8\n").says("packs: 16\n");
    storage.git("fsck --strict").ok();

    let mut pack = Pack::default();
    let tree = pack.add(ObjectType::Tree, &[b"100644 absent\0".as_slice(), &[1; 20]].concat());
    let tip = pack.add_commit(&tree.to_string(), &agent.id("HEAD"));
    assert!(send(&world, &agent, pack.as_push_of(&tip)).contains("git refused the objects"));
    agent.write("big.txt", "x".repeat(10_001)).commit("Add");
    is_refused(&world, &agent, "HEAD", "big.txt is too large");
}

#[test]
fn a_ref_that_is_refused_for_what_it_names_leaves_no_object() {
    let world = World::new();
    let agent = world.agent("fix");
    let orphan = agent.git("commit-tree -m orphan HEAD^{tree}").ok().line();
    agent.git(&format!("push origin {orphan}:refs/heads/orphan")).exits(1).says("unrelated");
    assert!(!world.storage_of(&agent).has_object(&orphan));
}
