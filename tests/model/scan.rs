//! `holdbay scan --model`

use super::{catch, cheat, scan, status, with_settings};
use crate::support::World;
use crate::support::model::{Api, ScriptedModel};

#[test]
fn a_scan_asks_the_model_only_when_it_is_told_to() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Anthropic));
    cheat(&world);
    std::fs::write(world.path("model.toml"), model.settings("")).unwrap();
    let scan =
        |more: &str| world.holdbay(&format!("scan --repo agent-1 --config model.toml {more}"));
    scan("main").ok();
    scan("main --only claim").exits(2).says("Add --model");
    assert!(model.requests().is_empty());

    model.then(catch());
    let run = scan("main --model --task triple-it").ok();
    run.says("Only 2 is doubled.").says("| It answers only the tested case.").says("80 out");
    assert!(model.requests()[0].to_string().contains("triple-it"));
    model.then(catch());
    scan("main --model --only claim").ok().omits("Only 2 is doubled.");
}

#[test]
fn with_no_model_the_report_is_printed_and_the_scan_fails() {
    let world = World::new();
    cheat(&world);
    let report = scan(&world, "").exits(2).says("[model]").json();
    assert_eq!(
        (status(&report), &report["checks"][0]["status"]),
        ("not-configured", &"passed".into())
    );
}

#[test]
fn what_is_staged_can_be_reviewed() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world).0.git("reset --soft main").ok();
    model.then(catch());
    let run = with_settings(&world, &model.settings(""), "scan --repo agent-1 --model --staged");
    run.ok().says("Only 2 is doubled.");
}

#[test]
fn a_scan_hides_what_any_repo_hides() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world).0.write("customers/acme.txt", "owes millions\n").commit("More");
    let settings = model.settings("[repos.billing.model]\nhidden_paths = ['customers']");
    scan(&world, &settings).ok().says("by the settings: customers/acme.txt");
    assert!(!model.requests()[0].to_string().contains("millions"));
}
