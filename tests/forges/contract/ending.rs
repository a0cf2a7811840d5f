//! A change and its pull request end together, and come back together.

use crate::forges::steps::{added, followed, promote, propose, pull_request_at};
use crate::support::forge::{Forge, MergeStyle, State};

fn states(forge: &impl Forge) -> Vec<State> {
    forge.pull_requests().iter().map(|pull_request| pull_request.state).collect()
}

pub(crate) fn closing_and_reopening_a_change_does_the_same_to_its_pull_request<F: Forge>() {
    let (world, forge) = added::<F>();
    let (_, opened) = propose(&world, &forge);
    assert!(world.page("/changes/1").contains(&format!("with pull request #{}", opened.number)));
    world.holdbay("close 1").ok().says(&format!("pull request #{} is closed", opened.number));
    assert_eq!(states(&forge), [State::Closed]);

    world.holdbay("reopen 1").ok().says("is open");
    world.holdbay("repo sync app").ok();
    assert_eq!((world.state(1).as_str(), states(&forge)), ("promoted", vec![State::Open]));
}

pub(crate) fn a_pull_request_that_was_kept_can_still_be_merged<F: Forge>() {
    let (world, forge) = added::<F>();
    let (_, opened) = propose(&world, &forge);
    world.holdbay("close 1 --keep-pull-request").ok().says("is open");
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "closed");

    forge.merge(opened.number, MergeStyle::Squash);
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "merged");
}

pub(crate) fn the_forge_can_undo_its_own_close_but_not_a_persons<F: Forge>() {
    let (world, forge) = added::<F>();
    let (agent, opened) = propose(&world, &forge);
    forge.close(opened.number);
    world.holdbay("repo sync app").ok();
    agent.git("fetch").fails();
    forge.reopen(opened.number);
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "promoted");
    agent.git("fetch").ok();

    world.holdbay("close 1").ok();
    forge.reopen(opened.number);
    world.holdbay("repo sync app").ok();
    assert_eq!(followed(&world)["state"], "open");
    assert_eq!(world.state(1), "closed");
    agent.git("fetch").fails();
}

pub(crate) fn a_close_that_no_poll_has_seen_yet_stops_the_next_promotion<F: Forge>() {
    let (world, forge) = added::<F>();
    let (agent, opened) = propose(&world, &forge);
    let second = agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("approve 1 {second}")).ok();
    forge.close(opened.number);
    world.holdbay("promote 1").exits(1).says("closed");
    assert_eq!(states(&forge), [State::Closed]);

    world.holdbay("reopen 1").ok();
    world.holdbay("promote 1").ok();
    assert_eq!(pull_request_at(&forge, &second).number, opened.number);
}

pub(crate) fn a_merge_without_the_newest_revision_leads_to_a_new_pull_request<F: Forge>() {
    let (world, forge) = added::<F>();
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first} --title Mine")).ok();
    let second = agent.commit_file("more.txt");
    agent.push();
    world.holdbay("show 1").ok().says("does not have revision 2");
    assert!(world.page("/changes/1").contains("does not have revision 2"));

    forge.merge(pull_request_at(&forge, &first).number, MergeStyle::Commit);
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "ready");
    promote(&world, &second).ok();
    assert_eq!(pull_request_at(&forge, &second).title, "Add more.txt");
    assert_eq!(states(&forge), [State::Merged, State::Open]);
}
