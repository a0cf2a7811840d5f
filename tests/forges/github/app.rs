//! With a GitHub App, each operation has a token of its own that can do no more than it must.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::json;

use crate::forges::faults::assert_promoted_once;
use crate::forges::steps::{add, each, files_with, followed, hosted, promote, propose, tip};
use crate::support::fake::github::{APP_ID, GitHub, Rest, permissions};
use crate::support::fake::{Dialect, Fault, Level};
use crate::support::forge::{BOT, Forge, Host, Outcome, Runner};
use crate::support::{Run, World, wait_until};

const LEAST: &str = "contents:write pull_requests:write statuses:write checks:read";
const FETCH: &str = "contents:read";
const PUSH: &str = "contents:write";
const PROPOSE: &str = "contents:read pull_requests:write statuses:write";
const FOLLOW: &str = "checks:read pull_requests:read statuses:read";

#[test]
fn each_token_is_for_one_repository_and_one_operation_and_is_revoked() {
    let (world, forge) = installed(&format!("{LEAST} workflows:write administration:write"));
    add_as_app(&world, &forge, "").ok().says("administration");
    let (_, commit) = world.pushed("fix");

    assert_minted(&forge, &[FETCH, PUSH, PROPOSE], || promote(&world, &commit));
    let opened = forge.pull_requests().remove(0);
    assert_eq!(opened.author, "review-gateway[bot]");
    forge.report_ci(opened.number, Runner::BuiltIn, "test", Outcome::Passed);
    forge.comment(opened.number, "Looks good");
    assert_minted(&forge, &[FETCH, FOLLOW], || world.holdbay("repo sync app"));
    assert_eq!(each(&followed(&world)["ci"], "name"), ["test"]);
    assert_eq!(each(&followed(&world)["comments"], "body"), ["Looks good"]);

    wait_until_all_are_revoked(&forge);
    for minted in forge.minted() {
        assert_eq!(minted.repositories, Some(vec!["app".to_owned()]));
        assert_eq!(files_with(&world, &minted.token), [""; 0]);
    }
    let key = fs::read_to_string(world.path("app.pem")).unwrap();
    let files = files_with(&world, key.lines().nth(10).unwrap());
    assert!(matches!(&files[..], [only] if only.starts_with("data/credentials/")), "{files:?}");
}

#[test]
fn the_least_permissions_draw_no_warning_and_fewer_are_refused() {
    let (world, forge) = installed("contents:write pull_requests:read statuses:write checks:read");
    add_as_app(&world, &forge, "").exits(1).says("pull_requests");

    forge.install_app(LEAST);
    let repo = add_as_app(&world, &forge, "--json").ok().json();
    assert_eq!([&repo["account"], &repo["warnings"]], [&json!("review-gateway[bot]"), &json!([])]);
}

#[test]
fn an_issue_takes_a_permission_that_only_its_own_token_gets() {
    let (world, forge) = installed(LEAST);
    add_as_app(&world, &forge, "").ok();
    let number = forge.report_issue("A bug", "", &[]);
    let new_task = || world.holdbay(&format!("task new app fix --issue {number}"));
    new_task().exits(1).says("lacks the permission issues: read");

    forge.install_app(&format!("{LEAST} issues:read"));
    assert_minted(&forge, &[FETCH, "issues:read"], new_task);
}

#[test]
fn the_wrong_key_or_id_is_refused_in_githubs_words() {
    let (world, forge) = installed(LEAST);
    add(&world, &forge, "--github-app 1 --app-key app.pem").exits(1).says("Integration not found");
    fs::write(world.path("app.pem"), GitHub::key_of_another_app()).unwrap();
    add_as_app(&world, &forge, "").exits(1).says("could not be decoded");
    assert!(forge.minted().is_empty());
}

#[test]
fn only_a_push_that_changes_a_workflow_gets_that_permission() {
    let (world, forge) = installed(LEAST);
    add_as_app(&world, &forge, "").ok();
    let agent = world.agent("fix");
    let commit = agent.write(".github/workflows/ci.yml", "on: push\n").commit("Add CI");
    agent.push();
    let promote = || world.holdbay(&format!("promote 1 --approve {commit} --acknowledge-ci"));
    promote().exits(1).says("workflows");
    assert_eq!(tip(&world, &forge.url(), "agent/fix"), None);

    forge.install_app(&format!("{LEAST} workflows:write"));
    assert_minted(&forge, &[FETCH, "contents:write workflows:write", PROPOSE], promote);
    assert_promoted_once(&world, &forge, &commit);
}

#[test]
fn a_token_that_expires_in_use_is_replaced() {
    let (world, forge) = installed(LEAST);
    add_as_app(&world, &forge, "").ok();
    let (_, commit) = world.pushed("fix");
    forge.fail_once(Rest::SET_STATUS, Fault::TokenExpires);
    promote(&world, &commit).ok();
    assert_eq!(forge.requests_for(Rest::SET_STATUS), 2);
    assert_promoted_once(&world, &forge, &commit);
}

#[test]
fn tokens_are_revoked_after_a_failure_too() {
    let (world, forge) = installed(LEAST);
    add_as_app(&world, &forge, "").ok();
    let (_, commit) = world.pushed("fix");
    let words = forge.protect("agent/*");
    promote(&world, &commit).exits(1).says(words);

    forge.unprotect();
    forge.fail_once(Rest::CREATE, Fault::Status(403, "The project is archived"));
    forge.fail_once("DELETE /installation/token", Fault::Status(503, "Try later"));
    promote(&world, &commit).exits(1).says("archived");
    wait_until_all_are_revoked(&forge);
}

#[test]
fn a_fork_is_pushed_to_with_its_own_installation() {
    let (world, forge) = installed(LEAST);
    add_as_app(&world, &forge, &format!("--fork {}", forge.fork(BOT))).ok();
    assert!(propose(&world, &forge).1.is_from_fork);
    wait_until_all_are_revoked(&forge);
}

/// The App's key is in `app.pem`.
fn installed(permissions: &str) -> (World, GitHub) {
    let (world, forge) = hosted::<GitHub>();
    fs::write(world.path("app.pem"), forge.install_app(permissions)).unwrap();
    (world, forge)
}

fn add_as_app(world: &World, forge: &GitHub, options: &str) -> Run {
    add(world, forge, &format!("--github-app {APP_ID} --app-key app.pem {options}"))
}

/// The command is given tokens with just these sets of permissions.
#[track_caller]
fn assert_minted(forge: &GitHub, expected: &[&str], command: impl FnOnce() -> Run) {
    let earlier = forge.minted().len();
    command().ok();
    let minted = forge.minted().into_iter().skip(earlier).map(|grant| grant.permissions);
    let with_metadata = |list: &&str| permissions(&format!("{list} metadata:read")).collect();
    let expected: BTreeSet<BTreeMap<String, Level>> = expected.iter().map(with_metadata).collect();
    assert_eq!(minted.collect::<BTreeSet<_>>(), expected);
}

#[track_caller]
fn wait_until_all_are_revoked(forge: &GitHub) {
    assert!(!forge.minted().is_empty());
    wait_until("every token is revoked", || forge.minted().iter().all(|grant| grant.has_ended));
}
