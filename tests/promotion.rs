//! Promotion to a plain git remote.

use std::fs;

use crate::support::World;

#[test]
fn repeating_it_is_harmless_and_a_later_revision_updates_the_same_branch() {
    let world = World::new();
    world.forge.hook("post-receive", "cat >>pushes");
    let (agent, first) = world.pushed("fix");
    world
        .holdbay(&format!("promote 1 --approve {first}"))
        .ok()
        .says("as you, with your own git credentials");
    world.holdbay(&format!("promote 1 --approve {first}")).ok();
    world.holdbay("promote 1").ok().says(&format!("{first:.7} is on agent/fix."));
    assert_eq!(world.json("promote 1 --new-branch")["branch"], "agent/fix");
    assert_eq!(fs::read_to_string(world.forge.path.join("pushes")).unwrap().lines().count(), 1);

    agent.git("commit --amend --message Reworded").ok();
    agent.push();
    assert_eq!(world.forge.id("agent/fix"), first);
    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD"))).ok();
    assert_eq!(world.forge.id("agent/fix"), agent.id("HEAD"));
}

#[test]
fn a_branch_that_someone_else_moved_is_never_overwritten() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first}")).ok();
    world.maintainer.git("fetch").ok();
    world.maintainer.git("switch agent/fix").ok();
    let theirs = world.maintainer.commit_file("theirs.txt");
    world.maintainer.push();

    let second = agent.commit_file("more.txt");
    agent.push();
    world
        .holdbay(&format!("promote 1 --approve {second}"))
        .exits(1)
        .says("someone else has moved agent/fix");
    assert_eq!(world.json("promote 1 --new-branch")["branch"], "agent/fix-1");
    assert_eq!([world.forge.id("agent/fix"), world.forge.id("agent/fix-1")], [theirs, second]);
}

#[test]
fn a_branch_that_was_only_updated_from_the_target_takes_the_next_revision() {
    for (update, has_own_edit) in [("merge", false), ("rebase", false), ("merge", true)] {
        let world = World::new();
        let (agent, first) = world.pushed("fix");
        world.holdbay(&format!("promote 1 --approve {first}")).ok();
        world.maintainer.commit_file("newer.txt");
        world.maintainer.push();
        world.maintainer.git("fetch").ok();
        world.maintainer.git("switch agent/fix").ok();
        world.maintainer.git(&format!("{update} main")).ok();
        if has_own_edit {
            world.maintainer.write("fix-1.txt", "Mine\n").git("commit -a --amend --no-edit").ok();
        }
        world.maintainer.push();

        let second = agent.commit_file("more.txt");
        agent.push();
        let promotion = world.holdbay(&format!("promote 1 --approve {second}"));
        if has_own_edit {
            promotion.exits(1).says(&format!("reset agent/fix to {first:.7}"));
        }
        assert_eq!(world.forge.id("agent/fix") == second, !has_own_edit, "{update}");
    }
}

#[test]
fn the_lease_protects_a_branch_that_appears_between_the_fetch_and_the_push() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    // As ssh, this makes the branch just before each push reaches the forge.
    let ssh = "for last; do :; done\ncase $last in git-receive-pack*)\n  \
               git --git-dir \"$HOME/forge.git\" branch agent/fix main;; esac\neval \"git ${last#git-}\"\n";
    fs::write(world.path("ssh.sh"), ssh).unwrap();
    fs::write(
        world.path(".gitconfig"),
        "[core]\n\tsshCommand = sh ~/ssh.sh\n[ssh]\n\tvariant = simple\n",
    )
    .unwrap();
    world
        .holdbay(&format!("repo set app --url git@forge.invalid:{}", world.forge.path.display()))
        .ok();

    world
        .holdbay(&format!("promote 1 --approve {commit}"))
        .exits(1)
        .says("moved on the forge during");
    assert_eq!(world.forge.id("agent/fix"), world.forge.id("main"));
}

#[test]
fn each_change_gets_a_branch_that_nobody_else_has() {
    let world = World::new();
    world.forge.git("branch agent/taken main").ok();
    world.forge.git("branch agent/nested/old main").ok();
    for (id, task, branch) in [
        (1, "fix", "agent/fix"),
        (2, "fix", "agent/fix-2"),
        (3, "taken", "agent/taken-3"),
        (4, "nested", "agent/nested-4"),
    ] {
        let (_, commit) = world.pushed(task);
        assert_eq!(world.json(&format!("promote {id} --approve {commit}"))["branch"], branch);
    }
    assert_eq!(world.forge.id("agent/taken"), world.forge.id("main"));
}

#[test]
fn a_repo_has_its_own_pattern_which_never_yields_the_target() {
    let world = World::new();
    world.holdbay("repo set app --branch-pattern main").exits(2).says("{task}");
    world.holdbay("repo set app --branch-pattern {task}").ok();
    let agent = world.agent("fix");
    let url = world.json("task new app main")["clone_url"].as_str().unwrap().to_owned();
    let commit = agent.commit_file("fix.txt");
    agent.git(&format!("push {url} HEAD")).ok();
    assert_eq!(world.json(&format!("promote 1 --approve {commit}"))["branch"], "main-1");
}

#[test]
fn a_forges_refusal_is_shown_in_its_own_words_and_can_be_retried() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.forge.hook("pre-receive", "echo 'Branch is protected until Monday'; exit 1");
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1).says("protected until Monday");
    assert_eq!(world.state(1), "approved");
    world.holdbay("show 1").ok().says("protected until Monday");
    assert!(world.page("/changes/1").contains("protected until Monday"));

    world.forge.hook("pre-receive", "exit 0");
    assert_eq!(world.json("promote 1")["branch"], "agent/fix");
}

#[test]
fn nothing_is_pushed_while_the_target_cannot_be_fetched() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(2).says("cannot fetch from");
    world.holdbay("repo list").ok().says("there is no repository there");
    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.holdbay("promote 1").ok();
}

#[test]
fn an_approval_stands_when_the_target_moves_on_even_by_taking_some_of_its_commits() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    let second = agent.commit_file("second.txt");
    agent.git("push origin HEAD:stacked").ok();
    world.holdbay("diff 2").ok().says("commits of change 1");
    let approval = world.holdbay(&format!("approve 2 {second}")).ok();
    approval.says(&format!("commits of change 1, which is not approved: {first:.7}"));

    world.holdbay(&format!("promote 1 --approve {first}")).ok();
    world.maintainer.commit_file("newer.txt");
    world.maintainer.git("pull --no-rebase --no-edit origin agent/fix").ok();
    world.maintainer.push();
    assert_eq!(world.json("promote 2")["commit"], second);
    world.holdbay("diff 2").ok().omits("fix-1.txt");
}

#[test]
fn changed_ci_definitions_need_an_acknowledgement() {
    let world = World::new();
    let agent = world.agent("fix");
    let commit = agent.write(".github/workflows/docs.yml", "on: push\n").commit("Build the docs");
    agent.push();
    world
        .holdbay(&format!("promote 1 --approve {commit}"))
        .exits(1)
        .says(".github/workflows/docs.yml");
    world.holdbay(&format!("promote 1 --approve {commit} --acknowledge-ci")).ok();
}

#[test]
fn a_task_can_aim_at_another_base_and_is_stopped_if_that_goes_away() {
    let world = World::new();
    world.forge.git("branch release/1 main~").ok();
    world
        .holdbay("task new app fix --base origin/release/l")
        .exits(2)
        .says("Did you mean release/1?");
    let agent = world.agent_for("app fix --base release/1");
    let commit = agent.commit_file("fix.txt");
    agent.push();
    assert_eq!(world.json(&format!("approve 1 {commit}"))["target"], "release/1");
    world.forge.git("branch --delete release/1").ok();
    world.holdbay("promote 1").exits(1).says("target branch is gone");
}

#[test]
fn a_branch_that_someone_reset_to_an_earlier_revision_is_not_overwritten_either() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first}")).ok();
    let second = agent.commit_file("unwanted.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {second}")).ok();
    world.forge.git(&format!("branch --force agent/fix {first}")).ok();
    world.holdbay("promote 1").exits(1).says("someone else has moved agent/fix");
    world.holdbay("list").ok().says("promotion failed");
    assert_eq!(world.forge.id("agent/fix"), first);
}

#[test]
fn repeating_it_puts_a_deleted_branch_back_and_a_failed_repeat_changes_nothing() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    world.holdbay("promote 1 --new-branch").exits(2);
    world.holdbay("task new app next").ok().says("the forge cannot be read");
    assert_eq!(world.state(1), "promoted");

    fs::rename(world.path("away"), &world.forge.path).unwrap();
    world.forge.git("branch --delete --force agent/fix").ok();
    world.holdbay("promote 1").ok();
    assert_eq!(world.forge.id("agent/fix"), commit);
}
