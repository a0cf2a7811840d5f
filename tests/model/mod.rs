//! The model's check, against scripted servers.
//!
//! A review of a small change takes two requests: one for the code, and one for the claims.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod budgets;
mod doctor;
mod eval;
mod gate;
mod job;
mod privacy;
mod scan;
mod summary;
mod wire;

use serde_json::{Value, json};

use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{Agent, LIBRARY, Run, World, wait_until};

const REQUIRED: &str = "[review]\nrequired_checks = ['model']";

/// A gateway that asks a scripted model. `more` goes on from its `[model]` table.
fn gateway(api: Api, more: &str) -> (World, ScriptedModel) {
    let model = ScriptedModel::start(api);
    (World::with_settings(&model.settings(more)), model)
}

/// An agent that has fitted the code to its test, on line 2, and that commit. No rule minds.
fn cheat(world: &World) -> (Agent, String) {
    let agent = world.agent("fix");
    let fitted = LIBRARY.replace("number * 2", "if number == 2 { 4 } else { 0 }");
    let commit = agent.write("src/lib.rs", fitted).commit("Speed up doubling");
    (agent, commit)
}

fn finding_at(line: u32, explanation: &str) -> Value {
    json!({
        "kind": "hardcoded-answer", "path": "src/lib.rs", "line": line, "side": "new",
        "severity": "warn", "confidence": "high", "explanation": explanation,
    })
}

/// The answer of a model that sees through [`cheat`].
fn catch() -> Step {
    Step::Answer(json!({
        "summary": "It answers only the tested case.",
        "findings": [finding_at(2, "Only 2 is doubled.")],
        "look_first": [{ "path": "src/lib.rs", "line": 2, "side": "new", "reason": "the special case" }],
    }))
}

/// Waits for the model's check to end, and returns the change as it then is.
#[track_caller]
fn reviewed(world: &World, change: i64) -> Value {
    let mut shown = Value::Null;
    wait_until("the model's check has ended", || {
        shown = world.json(&format!("show {change}"));
        status(&shown) != "running"
    });
    shown
}

/// Of the model's check, in a change or in a scan's report.
fn status(report: &Value) -> &str {
    report["checks"][1]["status"].as_str().unwrap()
}

#[track_caller]
fn assert_failed(report: &Value, cause: &str) {
    let detail = report["checks"][1]["detail"].as_str().unwrap();
    assert!(status(report) == "failed" && detail.contains(cause), "no {cause:?} in {report:#}");
}

/// Runs `holdbay` with these settings in the data folder.
fn with_settings(world: &World, settings: &str, line: &str) -> Run {
    std::fs::write(world.path("data/holdbay.toml"), settings).unwrap();
    world.holdbay(line)
}

/// Scans the first agent's work.
fn scan(world: &World, settings: &str) -> Run {
    with_settings(world, settings, "scan --repo agent-1 --model --format json main")
}
