//! What retention removes, and all that it leaves.

use std::fs;

use crate::forges::steps::{added, each, propose};
use crate::support::fake::github::GitHub;
use crate::support::forge::Forge;
use crate::support::{World, wait_until};

const AT_ONCE: &str = "prune --closed-changes 0s --expired-tasks 0s";

fn tasks(world: &World) -> Vec<String> {
    each(&world.json("task list")["tasks"], "name").into_iter().map(str::to_owned).collect()
}

/// A job that is still queued would keep its task.
fn wait_until_due(world: &World, names: &[&str]) {
    wait_until("the tasks are due", || {
        each(&world.json(&format!("{AT_ONCE} --dry-run"))["tasks"], "name") == names
    });
}

#[test]
fn finished_work_goes_with_its_storage_and_the_log_stays() {
    let world = World::new();
    let (closed, _) = world.pushed("closed");
    world.holdbay("close 1").ok();
    world.pushed("open");
    world.holdbay("task revoke 2").ok();
    world.pushed("renewed");
    world.holdbay("close 3").ok();
    world.holdbay("task renew 3").ok();
    world.json("task new app live");
    world.json("task new app revoked");
    world.holdbay("task revoke 5").ok();
    world.agent("stuck").tells("stuck", "Which API?").ok();
    world.holdbay("task renew 6 --ttl 1ms").ok();
    let storage = world.storage_of(&closed).path;

    wait_until_due(&world, &["closed", "revoked"]);
    world.holdbay("prune").exits(2).says("retention is off");
    world.holdbay("prune --closed-changes 1h --expired-tasks 1h").ok().says("Nothing is due");
    world.holdbay("prune -n --closed-changes 0s").ok().says("Would remove 1 task with 1 change");
    world.holdbay("prune -n --expired-tasks 0s").ok().says("Would remove 1 task with 0 changes");
    world.holdbay("prune --closed-changes 6m").exits(2).says("months or minutes");
    world.teammate("ada", "reviewer").holdbay(AT_ONCE).exits(1);
    assert!(storage.exists() && tasks(&world).len() == 6);

    let pruned = world.json(AT_ONCE);
    assert_eq!(pruned["tasks"][0]["changes"], serde_json::json!([1]));
    assert!(pruned["tasks"][0]["bytes"].as_u64().unwrap() > 0 && !storage.exists());
    assert_eq!(tasks(&world), ["open", "renewed", "live", "stuck"]);
    world.holdbay("reopen 1").fails().says("there is no change 1");
    world.holdbay("log 1").ok().says("pushed revision 1").says("pruned the closed change");
    assert!(world.audit_log().contains("maintainer pruned the revoked task revoked"));
    world.holdbay("verify").ok();
}

#[test]
fn an_open_pull_request_keeps_its_change_and_its_branchs_name_is_never_used_again() {
    let (world, forge) = added::<GitHub>();
    let (_, pull_request) = propose(&world, &forge);
    world.holdbay("close 1 --keep-pull-request").ok();
    world.pushed("other");
    world.holdbay("close 2").ok();
    wait_until_due(&world, &["other"]);

    forge.close(pull_request.number);
    world.maintainer.git("push origin --delete agent/fix").ok();
    world.holdbay("repo sync app").ok();
    wait_until_due(&world, &["fix", "other"]);
    world.holdbay(AT_ONCE).ok();
    let (_, commit) = world.pushed("fix");
    assert_eq!(world.json(&format!("promote 3 --approve {commit}"))["branch"], "agent/fix-3");
}

#[test]
fn the_server_applies_its_settings_by_itself() {
    let world = World::with_settings("[retention]\nclosed_changes = \"1s\"\n");
    let (agent, _) = world.pushed("closed");
    let storage = world.storage_of(&agent).path;
    world.json("task new app expired --ttl 1ms");
    world.holdbay("close 1").ok();
    wait_until("the closed change's storage is gone", || !storage.exists());
    assert_eq!(tasks(&world), ["expired"]);
    assert!(world.audit_log().contains("holdbay pruned the closed change"));
}

#[test]
fn storage_that_outlived_its_rows_goes_at_the_next_start() {
    let mut world = World::new();
    world.json("task new app spent");
    world.holdbay("task revoke 1").ok();
    // A file cannot be removed as a folder, so the work stops where a crash could stop it.
    let storage = world.storage_of_task(1).path;
    fs::rename(&storage, world.path("storage")).unwrap();
    fs::write(&storage, "").unwrap();
    world.holdbay(AT_ONCE).ok().says("Removed 1 task");
    world.server.kill();
    fs::remove_file(&storage).unwrap();
    fs::rename(world.path("storage"), &storage).unwrap();

    world.restart();
    wait_until("the storage is gone", || !storage.exists());
}
