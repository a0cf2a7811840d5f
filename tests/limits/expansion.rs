//! Pushes of a few kilobytes that stand for far more. All but two meet the default limits.

use super::pack::{Pack, send};
use super::{is_refused, stored, world_with};
use crate::support::{Agent, World};

/// Sends `pack` beside a harmless tip.
#[track_caller]
fn is_refused_as_cargo(world: &World, agent: &Agent, mut pack: Pack, words: &str) {
    let before = stored(world, agent);
    let tip = pack.add_commit(&agent.id("HEAD^{tree}"), &agent.id("HEAD"));
    let push = pack.as_push_of(&tip);
    assert!(push.len() < 10_000, "{}", push.len());

    let report = send(world, agent, push);
    assert!(report.contains(&format!("ng refs/heads/made {words}")), "{report}");
    assert_eq!(stored(world, agent), before);
}

fn expanding(count: u8, size: usize) -> Pack {
    let mut pack = Pack::default();
    pack.add_expanding_files(count, size);
    pack
}

#[test]
fn a_tiny_pack_that_expands_to_a_gigabyte_is_refused() {
    let world = World::new();
    let words = "over a limit: a file may have at most 200 MB (limits.file_size)";
    is_refused_as_cargo(&world, &world.agent("fix"), expanding(1, 1 << 30), words);
}

#[test]
fn deltas_that_are_each_within_the_limit_are_added_up() {
    let world = World::new();
    let words = "over a limit: the push unpacks to more than 5 GB (limits.unpacked_size)";
    is_refused_as_cargo(&world, &world.agent("fix"), expanding(90, 100 << 20), words);
}

#[test]
fn of_files_just_over_the_limit_git_does_not_unpack_one_after_the_other() {
    let world = World::new();
    // Had git unpacked them, the refusal would name one.
    let words = "over a limit: a file may have at most 200 MB";
    is_refused_as_cargo(&world, &world.agent("fix"), expanding(20, 200 << 20), words);
}

#[test]
fn git_gets_only_so_much_memory() {
    let world = world_with("push_memory = '50 MB'");
    let words = "over a limit: git needs more than 50 MB for the push (limits.push_memory)";
    is_refused_as_cargo(&world, &world.agent("fix"), expanding(1, 100 << 20), words);
}

#[test]
fn a_push_gets_only_so_much_time() {
    let world = world_with("push_time = '1ns'");
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    is_refused(&world, &agent, "HEAD", "takes more than 1ns (limits.push_time)");
}

#[test]
fn a_billion_paths_are_refused_at_the_tip_and_in_a_commit_on_the_way() {
    let world = World::new();
    let agent = world.agent("fix");
    let mut pack = Pack::default();
    let tree = pack.add_billion_paths().to_string();
    let middle = pack.add_commit(&tree, &agent.id("HEAD"));
    let tip = pack.add_commit(&agent.id("HEAD^{tree}"), &middle);
    let push = pack.as_push_of(&tip);
    let start = push.windows(4).position(|bytes| bytes == b"PACK").unwrap();
    agent.write(".git/objects/pack/pack-made.pack", &push[start..]);
    agent.git("index-pack .git/objects/pack/pack-made.pack").ok();

    for commit in [middle, tip] {
        let words = "more than 1000000 paths beyond the base's (limits.paths)";
        is_refused(&world, &agent, &format!("{commit}:refs/heads/fix"), words);
    }
}

#[test]
fn a_billion_paths_that_no_commit_names_are_not_there_for_a_fetch_to_walk() {
    let world = World::new();
    let agent = world.agent("fix");
    let mut pack = Pack::default();
    let tree = pack.add_billion_paths();
    is_refused_as_cargo(&world, &agent, pack, "over a limit: a tree has more than 1000000 paths");

    agent.git(&format!("fetch --filter=tree:20 origin {tree}")).fails().says("not our ref");
}

#[test]
fn the_filter_that_walks_every_path_is_not_offered() {
    let world = World::new();
    let agent = world.agent("fix");
    let clone = format!("clone --filter=sparse:oid=main:README.md {} sparse", agent.url);
    agent.git(&clone).fails().says("not supported");
}

#[test]
fn a_pack_that_is_cut_short_or_lacks_an_object_is_refused() {
    let world = World::new();
    let agent = world.agent("fix");
    let (before, absent) = (stored(&world, &agent), "1".repeat(40));
    let (tree, parent) = (agent.id("HEAD^{tree}"), agent.id("HEAD"));
    for (tree, parent, cut) in
        [(&absent, &parent, 0), (&tree, &absent, 0), (&tree, &parent, 1), (&tree, &parent, 40)]
    {
        let mut pack = Pack::default();
        let tip = pack.add_commit(tree, parent);
        let mut push = pack.as_push_of(&tip);
        push.truncate(push.len() - cut);
        let report = send(&world, &agent, push);
        assert!(report.contains("ng refs/heads/made git refused the objects"), "{report}");
    }
    assert_eq!(stored(&world, &agent), before);
}
