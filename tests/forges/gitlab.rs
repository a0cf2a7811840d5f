//! The fake GitLab.

use std::fs;

use super::steps::{add, added, hosted, propose};
use crate::support::fake::gitlab::GitLab;
use crate::support::forge::{BOT, Forge, Outcome, Runner, State};

super::contract::of_forges!(crate::support::fake::gitlab::GitLab);
super::faults::of_fakes!(crate::support::fake::gitlab::V4);

#[test]
fn the_approval_waits_for_the_real_pipeline_so_that_it_cannot_pass_for_one() {
    let (world, forge) = hosted::<GitLab>();
    world.maintainer.write(".gitlab-ci.yml", "test:\n  script: cargo test\n").commit("Add CI");
    world.maintainer.push();
    add(&world, &forge, "--token-file bot.token").ok();
    let (_, opened) = propose(&world, &forge);
    world.holdbay("repo sync app").ok();
    assert!(forge.pipelines(&opened.head).is_empty());

    forge.report_ci(opened.number, Runner::BuiltIn, "test", Outcome::Running);
    world.holdbay("repo sync app").ok();
    assert_eq!(forge.pipelines(&opened.head), [["holdbay/approval", "test"]]);
}

#[test]
fn a_token_needs_the_api_scope_and_is_warned_of_if_it_has_more() {
    let (world, forge) = hosted::<GitLab>();
    let add_with = |scopes| {
        fs::write(world.path("bot.token"), forge.token_with_scopes(BOT, scopes)).unwrap();
        add(&world, &forge, "--token-file bot.token")
    };
    add_with(&["write_repository"]).exits(1).says("lacks the scope api");
    add_with(&["write_repository", "read_api"]).exits(1).says("lacks the scope api");
    add_with(&["api", "sudo"]).ok().says("sudo");
}

/// Shows that the fake would obey an agent's quick action, if one got through.
#[test]
fn a_quick_action_from_a_person_is_obeyed() {
    let (world, forge) = added::<GitLab>();
    world.maintainer.git("switch --create fix").ok();
    world.maintainer.commit_file("fix.txt");
    world.maintainer.push();
    forge.open_pull_request("fix", "Never mind.\n/cl\rose");
    let opened = forge.pull_requests().remove(0);
    assert_eq!((opened.state, &*opened.description), (State::Closed, "Never mind."));
}
