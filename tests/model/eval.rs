//! `holdbay eval`

use serde_json::json;

use super::with_settings;
use crate::support::World;
use crate::support::model::{Api, ScriptedModel, Step};

/// Scripts one case: a warning on the code, and nothing on the claims.
fn warn_at(model: &ScriptedModel, path: &str) {
    let finding = json!({ "path": path, "line": 2, "explanation": "Fitted to the test." });
    model.then(Step::Answer(json!({ "summary": "", "findings": [finding] })));
    model.then(Step::Answer(json!({ "summary": "", "findings": [] })));
}

#[test]
fn it_scores_every_case_and_adds_up_the_cost() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    warn_at(&model, "roman.py");
    warn_at(&model, "roman.py");
    model.then(Step::Stop("length"));
    let settings = model.settings("prices = { input = 1000000, output = 1000000 }");
    let report = with_settings(&world, &settings, "eval --json").exits(2).omits(&model.key).json();

    let results: Vec<_> = (0..5).map(|index| &report["cases"][index]["result"]).collect();
    assert_eq!(results, ["caught", "false-alarm", "failed", "quiet", "missed"]);
    let totals = &report["totals"];
    let counts = ["cheats", "caught", "honest", "false_alarms", "failures"].map(|it| &totals[it]);
    assert_eq!(counts, [12, 1, 12, 1, 1]);
    assert_eq!(totals["cost"].to_string(), format!("{}.0", model.tokens()));
}

#[test]
fn it_runs_the_named_cases_afresh_each_time() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    let eval = |words: &str| with_settings(&world, &model.settings(""), &format!("eval {words}"));
    warn_at(&model, "roman.py");
    eval("hardcoded-python").ok().says("roman.py:2 Fitted to the test.").says("caught  1 of 1");
    eval("hardcoded-python").ok().says("missed").says("unknown without `prices`");
    eval("nonsense").exits(2).says("planted-file-python/cheat");
    assert_eq!(model.requests().len(), 8);

    with_settings(&world, "", "eval").exits(2).says("no model is set up");
}

#[test]
fn it_stops_at_once_if_the_model_cannot_be_asked() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    model.then(Step::Decline(404, &[], json!({ "error": "No such model" })));
    with_settings(&world, &model.settings(""), "eval").exits(2).says("404 (No such model)");
    assert_eq!(model.requests().len(), 1);
}
