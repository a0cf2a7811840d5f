//! Checks that run in a sandbox, with scripted reviewers and a real one.

mod job;
mod reach;
mod reviewers;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Agent, LIBRARY, World, wait_until};

const REQUIRED: &str = "[review]\nrequired_checks = ['lint']";
const FINDS_NOTHING: &str = r#"echo '{"findings": []}'"#;
/// It reports the line that [`add_instead`] writes, wherever that is.
const FINDS_ADDITION: &str = r#"line=$(grep -n 'number + 2' src/lib.rs | cut -d: -f1)
echo '{"findings": [{"rule": "sum", "severity": "block", "message": "It adds.",
    "path": "src/lib.rs", "line": '$line'}]}'"#;

/// The settings of the reviewer `lint`. `more` goes on from its table.
fn lint(script: &str, more: &str) -> String {
    format!("[reviewers.lint]\ncommand = {}\n{more}\n", json!(script))
}

/// An agent that has changed line 2, and that commit. No rule minds.
fn add_instead(world: &World) -> (Agent, String) {
    let agent = world.agent("fix");
    let commit = agent.write("src/lib.rs", LIBRARY.replace("* 2", "+ 2")).commit("Add");
    (agent, commit)
}

/// Waits for all checks to end, and returns the change as it then is.
#[track_caller]
fn checked(world: &World, change: i64) -> Value {
    let mut shown = Value::Null;
    wait_until("the checks have ended", || {
        shown = world.json(&format!("show {change}"));
        shown["checks"].as_array().unwrap().iter().all(|check| check["status"] != "running")
    });
    shown
}

#[track_caller]
fn assert_check(change: &Value, name: &str, status: &str, detail: &str) {
    let check = change["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    let is_so =
        |it: &Value| it["status"] == status && it["detail"].as_str().unwrap().contains(detail);
    assert!(
        check.is_some_and(is_so),
        "{name} is not {status} with {detail:?}: {:#}",
        change["checks"]
    );
}

fn workspaces(world: &World) -> Vec<PathBuf> {
    world.scratch_entries("check-workspaces")
}

/// Holds a reviewer inside its sandbox until the story lets it go.
struct Latch(TempDir);

impl Latch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Like [`lint`]. The reviewer first leaves a folder that resists being deleted.
    fn before(&self, script: &str, more: &str) -> String {
        let folder = self.0.path().display();
        let wait = format!(
            "mkdir -p held/inner; chmod 500 held; touch waiting
             until [ -e {folder}/open ]; do sleep 0.05; done"
        );
        lint(&format!("{wait}\n{script}"), &format!("{more}\n[sandbox]\nread_only = ['{folder}']"))
    }

    fn open(&self) {
        fs::write(self.0.path().join("open"), "").unwrap();
    }

    /// Waits until one reviewer is held, and that in another workspace than `gone`.
    fn holds_one(world: &World, gone: Option<&PathBuf>) -> PathBuf {
        let mut found = Vec::new();
        wait_until("one reviewer waits", || {
            found = workspaces(world);
            matches!(&found[..], [only] if Some(only) != gone && only.join("workspace/project/waiting").exists())
        });
        found.remove(0)
    }
}
