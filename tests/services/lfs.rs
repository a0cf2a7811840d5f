//! The git-lfs program, through the gateway.

use std::fs;

use crate::support::{Agent, Clone, Listener, Run, World, github_token, wait_until};

const OLD: &str = "the old logo\n";
const NEW: &str = "the new logo\n";

/// A project with one LFS file on the forge, and an agent that has read it.
fn project() -> (World, Agent) {
    let world = World::new();
    let maintainer = &world.maintainer;
    maintainer.git(&format!("remote set-url origin file://{}", world.forge.path.display())).ok();
    maintainer.git("lfs install --local").ok();
    maintainer.git("lfs track *.png").ok();
    maintainer.write("logo.png", OLD).commit("Add a logo");
    maintainer.push();
    world.holdbay("repo sync app").ok();

    let agent = world.agent("logo");
    agent.git("lfs install --local").ok();
    agent.git("lfs pull").ok();
    assert_eq!(read(&agent, "logo.png"), OLD);
    (world, agent)
}

fn read(clone: &Clone, file: &str) -> String {
    fs::read_to_string(clone.path.join(file)).unwrap_or_default()
}

#[test]
fn a_file_goes_from_an_agent_to_the_forge_only_by_promotion() {
    let (world, agent) = project();
    let commit = agent.write("logo.png", NEW).commit("Redraw the logo");
    agent.push().says("Waiting for a person").omits("lock");

    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    world.maintainer.git("pull origin agent/logo").ok();
    assert_eq!(read(&world.maintainer, "logo.png"), NEW);
}

#[test]
fn a_pointer_pushed_alone_blocks_and_its_advice_brings_the_content_to_review() {
    let (world, agent) = project();
    agent.write("logo.png", github_token()).commit("Redraw the logo");
    agent.git("push --no-verify origin HEAD").ok().says("was never uploaded");

    let change = world.json("show 1");
    let command = change["findings"][0]["advice"].as_str().unwrap().split('`').nth(1).unwrap();
    agent.git(command.trim_start_matches("git ")).ok();
    wait_until("the secret is found", || {
        world.json("show 1")["findings"][0]["category"] == "secret"
    });
}

#[test]
fn checkout_brings_held_content_and_ignores_the_changes_lfsconfig() {
    let (world, agent) = project();
    agent.write("logo.png", NEW).commit("Redraw the logo");
    agent.push();
    let elsewhere = Listener::start();
    agent.write(".lfsconfig", format!("[lfs]\nurl = {}\n", elsewhere.url("")));
    agent.write("lost.png", "never uploaded\n").commit("Look elsewhere");
    agent.git("push --no-verify origin HEAD").ok();

    let mut checkout = world.command();
    checkout.args(["checkout", "1"]).current_dir(&world.maintainer.path);
    Run::of(&mut checkout).ok().says("some Git LFS files stay pointers");
    assert_eq!(read(&world.maintainer, "logo.png"), NEW);
    assert!(read(&world.maintainer, "lost.png").starts_with("version "));
    assert!(elsewhere.requests("/objects/batch").is_empty());
    assert_eq!(world.maintainer.git("status --porcelain").ok().line(), "");
    assert!(!read(&world.maintainer, ".git/config").contains(&world.owner_token()));
}
