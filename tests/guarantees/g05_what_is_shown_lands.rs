//! The diff and the review cover all that would reach the forge.

use crate::support::{World, github_token};

#[test]
fn a_merge_that_quietly_reverts_the_base_shows_the_revert() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    world.maintainer.commit_file("safety.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --no-rebase --no-edit --strategy=ours origin main").ok();
    agent.push();
    world.holdbay("diff 1").ok().says("-safety.txt");
}

#[test]
fn a_secret_is_found_in_a_message_and_in_a_merges_own_change() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit(&format!("Deploy with {}", github_token()));
    agent.git("switch --create side origin/main").ok();
    agent.commit_file("side.txt");
    agent.git("switch fix").ok();
    agent.git("merge --no-commit side").ok();
    agent.write("in-merge.env", github_token()).commit("Merge");
    agent.git("rm in-merge.env").ok();
    agent.commit("Tidy");
    agent.push().says("block  in-merge.env:1").says("block  commit ");
}

#[test]
fn modes_symlinks_submodules_binaries_and_invisible_characters_show() {
    let world = World::new();
    let agent = world.agent("fix");
    std::os::unix::fs::symlink("../outside", agent.path.join("link")).unwrap();
    agent
        .write("blob.bin", [0, 159, 146, 150, 0, 1, 2, 0, 0, 255])
        .write("bidi.txt", "a\u{202e}b\n");
    agent.git("add --all").ok();
    agent.git("update-index --chmod=+x README.md").ok();
    agent.git(&format!("update-index --add --cacheinfo 160000,{},vendor", "1".repeat(40))).ok();
    agent.git("commit --message odd").ok();
    agent.push();

    let diff = world.holdbay("diff 1").ok();
    let diff = diff.says("new mode 100755").says("mode 120000").says("+../outside");
    let diff = diff.says("mode 160000").says("blob.bin").omits("\u{202e}");
    assert!(diff.stdout.to_lowercase().contains("202e"), "{}", diff.stdout);
}

#[test]
fn several_merge_bases_must_be_rebased_away() {
    let world = World::new();
    let agent = world.agent("fix");
    let maintainer = &world.maintainer;
    let left = maintainer.commit_file("left.txt");
    maintainer.git("switch --create right HEAD~").ok();
    let right = maintainer.commit_file("right.txt");
    maintainer.git("switch main").ok();
    maintainer.git("merge --no-edit right").ok();
    maintainer.push();
    world.holdbay("repo sync app").ok();

    agent.git("fetch").ok();
    agent.git(&format!("reset --hard {right}")).ok();
    agent.git(&format!("merge --no-edit {left}")).ok();
    agent.push().says("several merge-bases");
    world.holdbay("override 1 rules -m trust-me").ok();
    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD"))).exits(1).says("rebase");
}

#[test]
fn a_target_rewound_after_approval_stops_the_promotion() {
    let world = World::new();
    world.maintainer.commit_file("purged.txt");
    world.maintainer.push();
    let (_, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    world.maintainer.git("reset --hard HEAD~").ok();
    world.maintainer.push();

    world.holdbay("promote 1").exits(1).says("more would land than was approved");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1);
    world.holdbay("diff 1").ok().says("+purged.txt");
    world.holdbay(&format!("approve 1 {commit}")).ok();
}

#[test]
fn a_target_rewound_between_reading_and_approving_stops_the_approval() {
    let world = World::new();
    let read_from = world.maintainer.commit_file("purged.txt");
    world.maintainer.push();
    let (_, commit) = world.pushed("fix");
    world.holdbay("diff 1").ok().omits("purged.txt");
    world.maintainer.git("reset --hard HEAD~").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();

    let promote = format!("promote 1 --approve {commit}");
    world.holdbay(&promote).exits(1).says("now brings more");
    world.holdbay(&format!("{promote} --merge-base {read_from}")).exits(1);
    world.holdbay(&format!("{promote} --merge-base {}", world.forge.id("main"))).ok();
}

#[test]
fn an_approval_lapses_when_a_partly_merged_change_would_land_what_nobody_saw() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit_file("guard.txt");
    agent.git("push origin HEAD:first").ok();
    agent.git("rm guard.txt").ok();
    let second = agent.commit_file("other.txt");
    agent.git("push origin HEAD:second").ok();
    world.holdbay("diff 2").ok().omits("guard.txt");
    world.holdbay(&format!("approve 2 {second}")).ok();

    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD~"))).ok();
    world.forge.git("branch --force main agent/fix").ok();
    world.holdbay("promote 2").exits(1).says("more would land than was approved");
    world.holdbay("diff 2").ok().says("-guard.txt");
}
