//! The ways of promotion that rewrite commits or skip the branch, on a plain git remote.

use std::fs;

use crate::support::{Run, World, github_token};

const ADA: &str = "[user]\n\tname = Ada\n\temail = ada@example.org\n";

fn shown(world: &World, format: &str, revision: &str) -> String {
    Run::of(world.forge.command().args(["log", &format!("--format={format}"), revision]))
        .ok()
        .line()
}

#[test]
fn a_squash_has_the_approved_tree_on_the_reviewed_base() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let base = world.forge.id("main");
    agent.write("more.txt", "more\n").commit("Fixes #1 for @everyone");
    agent.push();
    world.maintainer.commit_file("later.txt");
    world.maintainer.push();

    let approved = agent.id("HEAD");
    let promotion = world.json(&format!("promote 1 --approve {approved} --squash --title Mend"));
    assert_eq!(promotion["approved_commit"], approved);
    assert_eq!(promotion["commit"], world.forge.id("agent/fix"));
    assert_eq!(world.forge.id("agent/fix^{tree}"), agent.id("HEAD^{tree}"));
    assert_eq!(world.forge.id("agent/fix^"), base);
    assert_eq!(
        shown(&world, "%an %cn %B", "main..agent/fix"),
        "Tester Holdbay Mend\n\n- Add fix-1.txt\n- Fixes ＃1 for ＠everyone"
    );
    assert!(!world.forge.has_object(&approved));
    assert_eq!(world.json("promote 1")["commit"], promotion["commit"]);

    world.maintainer.git("pull --no-rebase --no-edit origin agent/fix").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "merged");
}

#[test]
fn a_squash_lifts_the_block_for_a_secret_that_only_history_holds() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("deploy.env", format!("TOKEN={}\n", github_token())).commit("Deploy");
    let leak = agent.id("HEAD:deploy.env");
    let tip = agent.write("deploy.env", "TOKEN=\n").commit("Take it out");
    agent.push();

    world.holdbay(&format!("promote 1 --approve {tip}")).exits(1).says("--squash leaves it behind");
    assert!(world.page("/changes/1").contains("leaves the blocked commits behind"));
    world.holdbay(&format!("approve 1 {tip} --squash")).ok();
    world.holdbay("promote 1 --squash=false").exits(1).says("deploy.env");
    world.holdbay("promote 1").ok().says("squashed");
    world.holdbay("promote 1 --squash=false").exits(1).says("deploy.env");
    assert!(!world.forge.has_object(&leak));
}

#[test]
fn a_squash_lifts_no_block_for_a_secret_that_stays() {
    let world = World::new();
    world.holdbay("repo set app --squash").ok();
    let agent = world.agent("fix");
    agent.write("deploy.env", format!("TOKEN={}\n", github_token())).commit("Deploy");
    agent.git("mv deploy.env moved.env").ok();
    let tip = agent.commit("Move it");
    agent.push();
    assert_eq!(world.state(1), "needs-work");
    world.holdbay(&format!("promote 1 --approve {tip}")).exits(1).says("GitHub");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}

#[test]
fn the_commits_that_are_sent_are_checked_for_secrets_themselves() {
    let world = World::new();
    let (_, tip) = world.pushed("fix");
    let identity = format!("{} <ada@example.org>", github_token());
    Run::of(world.command().args(["identity", &identity])).ok();
    let refusal = world.holdbay(&format!("promote 1 --approve {tip} --sign-off")).exits(1);
    refusal.says("the rewritten commits cannot be sent");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}

#[test]
fn a_sign_off_names_the_approver_on_each_commit_and_keeps_the_rest() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    world.maintainer.commit_file("later.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --no-rebase --no-edit origin main").ok();
    agent.push();
    let promote = format!("promote 1 --approve {} --sign-off", agent.id("HEAD"));
    world.holdbay(&promote).exits(1).says("holdbay identity");

    fs::write(world.path(".gitconfig"), ADA).unwrap();
    world.holdbay(&promote).ok();
    let signed = "Tester: Ada <ada@example.org>";
    let format = "%an: %(trailers:key=Signed-off-by,valueonly,separator=%x2C)";
    assert_eq!(shown(&world, format, "main..agent/fix"), format!("{signed}\n{signed}"));
    assert_eq!(world.forge.id("agent/fix^2"), world.forge.id("main"));
    assert_eq!(world.forge.id("agent/fix^{tree}"), agent.id("HEAD^{tree}"));

    // Reviewers on the forge see one commit added, and no rewritten branch.
    let first = world.forge.id("agent/fix");
    let next = agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {next} --sign-off")).ok();
    assert_eq!(world.forge.id("agent/fix^"), first);
}

#[test]
fn a_key_that_cannot_sign_is_refused_when_it_is_named() {
    let world = World::new();
    let (_, tip) = world.pushed("fix");
    world.holdbay("repo set app --sign-key settings.toml").exits(1).says("cannot sign with");
    world.holdbay(&format!("promote 1 --approve {tip} --sign")).exits(1).says("--sign-key");
}

#[test]
fn the_target_is_fast_forwarded_only_where_the_repo_opts_in() {
    let world = World::new();
    let ((_, first), (second_agent, second)) = (world.pushed("one"), world.pushed("two"));
    world
        .holdbay(&format!("promote 1 --approve {first} --to target"))
        .exits(1)
        .says("--fast-forward");

    world.holdbay("repo set app --fast-forward").ok();
    assert_eq!(world.json(&format!("promote 1 --approve {first}"))["branch"], "main");
    assert_eq!((world.forge.id("main"), world.state(1)), (first.clone(), "merged".to_owned()));
    world.holdbay("promote 1").ok();

    world.holdbay(&format!("promote 2 --approve {second}")).exits(1).says("main has moved on");
    assert_eq!(world.forge.id("main"), first);
    second_agent.git("pull --rebase origin main").ok();
    second_agent.push();
    world.holdbay(&format!("promote 2 --approve {} --squash", second_agent.id("HEAD"))).ok();
    assert_eq!((world.forge.id("main^"), world.state(2)), (first, "merged".to_owned()));
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}

#[test]
fn an_approval_for_a_branch_does_not_become_one_for_the_target() {
    let world = World::new();
    let (_, tip) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {tip}")).ok();
    world.holdbay("repo set app --fast-forward").ok();
    assert_eq!(world.json("promote 1")["branch"], "agent/fix");
    assert_ne!(world.forge.id("main"), tip);
}

#[test]
fn ci_changes_go_to_a_fork_unacknowledged_and_no_further() {
    let world = World::new();
    world.maintainer.git("clone --bare ../forge.git ../fork.git").ok();
    world.holdbay("repo set app --fork forge.git").exits(2).says("the repository itself");
    world.holdbay("repo set app --fork fork.git").ok();
    let agent = world.agent("fix");
    let tip = agent.write(".github/workflows/new.yml", "on: push\n").commit("Add a workflow");
    agent.push();

    world.holdbay(&format!("promote 1 --approve {tip}")).ok();
    world.maintainer.git("ls-remote ../fork.git agent/fix").ok().says(&tip);
    world.holdbay("promote 1 --to branch").exits(1).says("--acknowledge-ci");
    assert!(!world.forge.has_object(&tip));
    world.holdbay("promote 1 --to branch --acknowledge-ci").ok();
    assert_eq!(world.forge.id("agent/fix"), tip);
}

#[test]
fn later_revisions_go_where_the_first_went() {
    let world = World::new();
    world.maintainer.git("clone --bare ../forge.git ../fork.git").ok();
    world.holdbay("repo set app --fork fork.git").ok();
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first} --to branch")).ok();

    let second = agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {second}")).ok();
    assert_eq!(world.forge.id("agent/fix"), second);
    world.maintainer.git("ls-remote --exit-code ../fork.git agent/fix").exits(2);
}

#[test]
fn a_squash_merge_or_a_rebase_is_seen_in_the_history() {
    for merge in ["merge --squash origin/agent/fix", "cherry-pick main..origin/agent/fix"] {
        let world = World::new();
        let (agent, _) = world.pushed("fix");
        let tip = agent.commit_file("more.txt");
        agent.push();
        world.holdbay(&format!("promote 1 --approve {tip}")).ok();
        // As many files, with other edits.
        world.maintainer.write("a.txt", "a\n").write("b.txt", "b\n").commit("Other work");
        world.maintainer.push();
        world.holdbay("repo sync app").ok();
        assert_eq!(world.state(1), "promoted");

        world.maintainer.git("fetch").ok();
        world.maintainer.git(merge).ok();
        world.maintainer.commit("Take it in");
        world.maintainer.write("more.txt", "edited since\n").commit("Go on");
        world.maintainer.push();
        world.holdbay("repo sync app").ok();
        assert_eq!(world.state(1), "merged", "{merge}");
    }
}
