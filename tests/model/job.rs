//! When the check runs, runs again, and stops.

use serde_json::json;

use super::{REQUIRED, assert_failed, catch, cheat, gateway, reviewed, status};
use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{World, wait_until};

#[test]
fn a_push_does_not_wait_and_a_person_is_called_once_the_model_is_done() {
    let (world, model) = gateway(Api::Anthropic, "prices = { input = 3, output = 15 }");
    model.then(catch()).hold();
    cheat(&world).0.push().says("model review: still running (optional)").says("in the background");
    assert_eq!(world.state(1), "reviewing");
    world.holdbay("show 1").says("Promotion does not wait for it");
    assert!(world.page("/changes/1").contains("promotion does not wait for it"));

    model.release();
    let change = reviewed(&world, 1);
    assert_eq!((&change["state"], &change["warnings"]), (&json!("ready"), &json!(1)));
    assert!(change["model_review"]["cost"].as_f64().unwrap() > 0.0);
    let (shown, page) = (world.holdbay("show 1").stdout, world.page("/changes/1"));
    for text in ["It answers only the tested case.", "the special case", "Only 2 is", "80 out"] {
        assert!(shown.contains(text) && page.contains(text), "{text}");
    }
    world.holdbay("show 1 --transcript").ok().says("if number == 2").says("Only 2 is doubled.");
    let transcript = world.page("/changes/1/revisions/1/transcript");
    assert!(transcript.contains("Only 2 is doubled.") && transcript.contains("{\n  "));
    assert!(shown.contains("src/lib.rs:2  (model) Only 2"), "{shown}");
}

#[test]
fn promotion_neither_wipes_a_finished_check_nor_runs_it_again() {
    let (world, model) = gateway(Api::Chat, REQUIRED);
    model.then(catch());
    let (agent, commit) = cheat(&world);
    agent.push();
    let before = reviewed(&world, 1);

    world.maintainer.commit_file("elsewhere.txt");
    world.maintainer.push();
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    let after = world.json("show 1");
    for field in ["findings", "checks", "model_review"] {
        assert_eq!(before[field], after[field]);
    }
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn a_diff_that_grows_is_reviewed_again() {
    let (world, model) = gateway(Api::Chat, "");
    world.pushed("fix");
    assert_eq!(status(&reviewed(&world, 1)), "passed");

    model.then(catch());
    world.maintainer.git("reset --hard HEAD~").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert_eq!(status(&reviewed(&world, 1)), "flagged");
    assert!(model.requests()[2].to_string().contains("pub fn double"));
}

#[test]
fn a_new_revision_pays_only_for_what_changed_and_keeps_its_waiver() {
    let (mut world, model) = gateway(Api::Anthropic, "");
    model.then(catch());
    let (agent, _) = cheat(&world);
    agent.push();
    reviewed(&world, 1);
    world.holdbay(&format!("waive 1 {} -m known", world.fingerprint(1))).ok();

    world.restart();
    agent.commit("Say more");
    agent.push().says("0 findings fixed");
    let change = reviewed(&world, 1);
    assert_eq!(change["findings"][0]["waiver"]["reason"], "known");
    let [_, _, claims] = model.requests().try_into().unwrap();
    assert!(claims.to_string().contains("Say more"));
    assert_eq!(world.json("show 1 --transcript")["conversations"][0]["cached"], true);
}

#[test]
fn a_superseded_review_is_called_off_in_flight() {
    let (world, model) = gateway(Api::Anthropic, "");
    model.hold();
    let (agent, _) = world.pushed("fix");
    model.wait_for(1, 1);
    agent.commit_file("more.txt");
    agent.push();
    model.wait_for(2, 1);

    model.release();
    assert_eq!(status(&reviewed(&world, 1)), "passed");
    wait_until("the timeline tells of it", || {
        world.holdbay("show 1").stdout.contains("cancelled the model's review of revision 1")
    });
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn closing_calls_a_review_off_and_reopening_starts_it_again() {
    let (world, model) = gateway(Api::Chat, "");
    model.hold();
    world.pushed("fix");
    model.wait_for(1, 1);
    world.holdbay("close 1").ok();
    model.wait_for(1, 0);
    assert_failed(&reviewed(&world, 1), "the change was closed");

    model.release();
    world.holdbay("reopen 1").ok();
    assert_eq!(status(&reviewed(&world, 1)), "passed");
}

#[test]
fn reviews_take_turns_and_one_that_is_closed_while_it_waits_sends_nothing() {
    let (world, model) = gateway(Api::Chat, "reviews_at_once = 2");
    model.hold();
    for (task, requests) in [("one", 1), ("two", 2), ("three", 2)] {
        world.pushed(task);
        model.wait_for(requests, requests);
    }
    world.holdbay("close 3").ok();
    assert_failed(&reviewed(&world, 3), "cancelled");
    model.release();
    assert_eq!([1, 2].map(|change| status(&reviewed(&world, change)) == "passed"), [true; 2]);
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn a_review_goes_on_after_a_crash_and_after_any_number_of_stops() {
    let (mut world, model) = gateway(Api::Anthropic, "");
    model.then(catch()).hold();
    cheat(&world).0.push();
    model.wait_for(1, 1);
    world.restart();
    for requests in 2..=4 {
        model.wait_for(requests, 1);
        assert!(world.server.stop().success());
        world.restart();
    }
    model.wait_for(5, 1);
    model.release();
    assert_eq!(status(&reviewed(&world, 1)), "flagged");
}

#[test]
fn recheck_goes_on_where_a_failed_check_stopped() {
    let (world, model) = gateway(Api::Anthropic, "");
    model.then(catch()).then(Step::Stop("refusal"));
    cheat(&world).0.push();
    assert_failed(&reviewed(&world, 1), "refused");
    world.holdbay("show 1").says("Only 2 is doubled.").says("holdbay recheck 1");

    world.holdbay("recheck 1").ok();
    let change = reviewed(&world, 1);
    assert_eq!((status(&change), model.requests().len()), ("flagged", 3));
    assert_eq!(change["model_review"]["usage"]["output_tokens"], 120);
}

#[test]
fn open_changes_follow_the_settings_as_a_model_comes_and_goes() {
    let (mut world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world).0.push().says("model review: not configured");
    world.holdbay("show 1 --transcript").exits(2).says("no model has reviewed");

    model.hold();
    world.restart_with_settings(&model.settings(""));
    world.holdbay("repo sync app").ok();
    model.wait_for(1, 1);

    world.restart_with_settings(&model.settings("[repos.app.model]\nenabled = false"));
    let change = reviewed(&world, 1);
    assert_eq!((status(&change), &change["state"]), ("not-configured", &json!("ready")));
    assert_eq!(model.requests().len(), 1);
}
