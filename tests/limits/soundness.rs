//! What is let in is whole, and means the same to git as to the review.

use std::fs;

use git2::{ObjectType, Oid};

use super::pack::{Pack, send};
use super::stored;
use crate::support::{Agent, Clone, Run, World};

fn entry(mode_and_name: &str, id: &str) -> Vec<u8> {
    [mode_and_name.as_bytes(), b"\0", Oid::from_str(id).unwrap().as_bytes()].concat()
}

/// A commit on top of `HEAD` that has only the README, with any mode.
fn readme_with_mode(agent: &Agent, mode: &str) -> String {
    agent.write("tree", entry(&format!("{mode} README.md"), &agent.id("HEAD:README.md")));
    let tree = agent.git("hash-object -t tree -w --literally tree").ok().line();
    agent.git(&format!("commit-tree -p HEAD -m Mode {tree}")).ok().line()
}

#[test]
fn a_push_that_names_what_only_another_task_has_is_refused_as_a_pack_and_as_loose_objects() {
    let world = World::new();
    let (other, agent) = (world.agent("private"), world.agent("fix"));
    other.commit_file("private.txt");
    other.push();
    let (base, base_tree) = (agent.id("HEAD"), agent.id("HEAD^{tree}"));

    for has_many_packs in [false, true] {
        if has_many_packs {
            // Only their number counts, and git passes over files that are no packs.
            for number in 0..32 {
                let packs = world.storage_of(&agent).path.join("objects/pack");
                fs::write(packs.join(number.to_string()), "").unwrap();
            }
        }
        let before = stored(&world, &agent);
        let mut packs = [(); 4].map(|()| Pack::default());
        let with_file = entry("100644 taken", &other.id("HEAD:private.txt"));
        let with_file = packs[2].add(ObjectType::Tree, &with_file).to_string();
        let tree_as_file = packs[3].add(ObjectType::Tree, &entry("100644 a", &base_tree));
        let tips = [
            packs[0].add_commit(&base_tree, &other.id("HEAD")),
            packs[1].add_commit(&other.id("HEAD^{tree}"), &base),
            packs[2].add_commit(&with_file, &base),
            packs[3].add_commit(&tree_as_file.to_string(), &base),
        ];
        for (pack, tip) in packs.iter().zip(&tips) {
            let report = send(&world, &agent, pack.as_push_of(tip));
            assert!(report.contains("git refused the objects (they fail its checks)"), "{report}");
        }
        assert_eq!(stored(&world, &agent), before);
    }
}

#[test]
fn a_mode_that_makes_a_file_something_else_to_git_is_refused() {
    let world = World::new();
    let agent = world.agent("fix");
    for mode in ["644", "20644", "120755", "160755"] {
        let tip = readme_with_mode(&agent, mode);
        let push = agent.git(&format!("push origin {tip}:refs/heads/fix"));
        push.exits(1).says("has a mode that git never writes");
    }
    let push = |mode| format!("push origin {}:refs/heads/fix", readme_with_mode(&agent, mode));
    agent.git(&push("1100644")).exits(1).says("git refused the objects");
    agent.git(&push("100664")).ok();
}

#[test]
fn a_scan_takes_an_unknown_mode_for_a_submodule_as_git_does() {
    let world = World::new();
    let agent = world.agent("fix");
    let tip = readme_with_mode(&agent, "20644");
    agent.git(&format!("diff --raw HEAD {tip} -- README.md")).ok().says(":100644 160000");
    let range = format!("HEAD..{tip}");
    Run::of(world.command().current_dir(&agent.path).args(["scan", &range])).says("submodule");
}

#[test]
fn a_shallow_clone_from_beyond_our_history_is_told_the_way_forward() {
    let world = World::new();
    let agent = world.agent("fix");
    world.maintainer.commit_file("one.txt");
    world.maintainer.commit_file("two.txt");
    let shallow = Clone::at(world.path("shallow"));
    shallow.git(&format!("clone --no-local --depth=1 {} .", world.maintainer.path.display())).ok();

    let push = format!("push {} HEAD:refs/heads/fix", agent.url);
    shallow.git(&push).exits(1).says("`git fetch --unshallow`");
    shallow.git("fetch --unshallow").ok();
    shallow.git(&push).ok().says("is held for review");
}
