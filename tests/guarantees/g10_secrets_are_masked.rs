//! A secret that was found shows nowhere in the clear.

use crate::support::{Run, World, github_token};

#[test]
fn a_secret_is_masked_in_output_pages_the_database_and_the_log() {
    let world = World::new();
    let agent = world.agent("fix");
    let token = github_token();
    agent.write("deploy.env", format!("TOKEN={token}\n")).write(format!("{token}.txt"), "");
    agent.commit(&format!("Deploy with {token}"));

    let mut shown = vec![agent.push().says("GitHub token").all()];
    agent.git(&format!("push origin HEAD:refs/heads/{token}")).fails().says("a secret");
    world.holdbay(&format!("request-changes 1 -m {token}")).ok();
    for command in
        ["list", "show 1", "diff 1", "log", "promote 1", "scan --repo agent-1 origin/main"]
    {
        shown.extend([
            world.holdbay(command).all(),
            world.holdbay(&format!("{command} --json")).all(),
        ]);
    }
    shown.push(
        Run::of(world.command().current_dir(&agent.path).args(["agent", "status"])).ok().all(),
    );
    shown.extend([world.page("/"), world.page("/changes/1")]);

    let telling_part = &token[4..30];
    for text in shown {
        assert!(!text.contains(telling_part), "{text}");
    }
    assert!(world.has_recorded("GitHub token") && !world.has_recorded(telling_part));
}

#[test]
fn a_secrets_fingerprint_is_keyed_so_that_guesses_cannot_be_tested_against_it() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("deploy.env", github_token()).commit("Deploy");
    agent.push();
    let unkeyed = world.holdbay("scan --repo agent-1 origin/main --json").exits(1).json();
    assert_ne!(unkeyed["findings"][0]["fingerprint"].as_str().unwrap(), world.fingerprint(1));
}
