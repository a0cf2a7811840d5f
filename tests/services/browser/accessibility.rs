//! Every page, checked by axe-core in light, in dark and at a phone's width.

use serde_json::json;

use super::driver::Browser;
use super::evidence::{SCRIPTED_TESTS, with_evidence};
use crate::support::{World, github_token, library_with_ignored_test, wait_until};

const LOOKS: [(&str, u32); 3] = [("light", 1280), ("dark", 1280), ("light", 390)];

const VIOLATIONS: &str = "axe.run().then(({ violations }) => violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((it) => `${id} at ${it.target}: ${it.failureSummary}`)))";

/// What is wrong with the page as it stands.
fn faults(browser: &Browser) -> Vec<String> {
    let axe = std::env::var("HOLDBAY_TEST_AXE").expect("tests/services/run installs axe-core");
    browser.devtools(
        "Runtime.evaluate",
        &json!({ "expression": std::fs::read_to_string(axe).unwrap() }),
    );
    let mut faults = Vec::new();
    for (scheme, width) in LOOKS {
        let media = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        browser.devtools("Emulation.setEmulatedMedia", &media);
        let screen =
            json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false });
        browser.devtools("Emulation.setDeviceMetricsOverride", &screen);
        let mut found: Vec<String> = serde_json::from_value(browser.evaluate(VIOLATIONS)).unwrap();
        if browser.evaluate("document.documentElement.scrollWidth > innerWidth") == true {
            found.push("the page is wider than the screen".to_owned());
        }
        let page = browser.evaluate("location.pathname + location.search");
        faults.extend(found.iter().map(|fault| format!("{page}, {scheme}, {width} px: {fault}")));
    }
    browser.devtools("Emulation.clearDeviceMetricsOverride", &json!({}));
    faults
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Change 1 has two revisions, findings of each weight, a thread, a draft and a stuck agent.
fn busy_world() -> World {
    let world = World::new();
    let agent = world.agent_for("app busy --description Double");
    agent.write("release.env", format!("TOKEN={}\n", github_token())).commit_file("Cargo.lock");
    agent.push();
    world.holdbay("comment 1 release.env:1 -m `Why`").ok();
    world.holdbay("request-changes 1 -m Again").ok();
    let library = library_with_ignored_test().replace("* 2", "+ 2 // TODO \u{202e}\"more\"");
    agent.write("src/lib.rs", library).commit("Add two");
    agent.push();
    agent.tells("reply 1", "See [this](https://example.invalid/)").ok();
    agent.tells("summary", "It **adds** two").ok();
    agent.tells("stuck", "The test fails").ok();
    world.holdbay("comment 1 src/lib.rs:2 --draft -m Wrong").ok();
    let denied = world.request(reqwest::Method::GET, "/grants/tracker/issues");
    denied.bearer_auth(&agent.token).send().unwrap();
    world.pushed("quiet");
    world.agent("early").tells("stuck", "Which file?").ok();
    world
}

#[test]
fn the_lists_and_forms_have_no_serious_violation() {
    let world = busy_world();
    let browser = Browser::signed_in(&world);
    let routes = [
        "/",
        "/repos",
        "/repos/app",
        "/tasks",
        "/tasks/1",
        "/tasks/new",
        "/audit",
        "/people",
        "/tokens",
        "/join",
        "/login",
        "/nowhere",
    ];
    let on = |route| {
        browser.open(route);
        faults(&browser)
    };
    assert_none(&routes.into_iter().flat_map(on).collect::<Vec<_>>());
}

#[test]
fn a_checks_log_has_no_serious_violation() {
    let world =
        World::with_settings("[reviewers.lint]\ncommand = 'seq --separator=- 200; seq 200'");
    world.pushed("fix");
    wait_until("the check has ended", || world.state(1) == "ready");
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1/revisions/1/checks/lint/log");
    assert_none(&faults(&browser));
}

#[test]
fn test_evidence_has_no_serious_violation() {
    let world = World::with_settings(SCRIPTED_TESTS);
    let long = "name".repeat(60);
    let cases = format!(
        "<testcase name='{long}' file='README.md'><failure message='{long}'/></testcase>\
         <testcase name='wavers' file='tests/cases'><flakyFailure/></testcase>"
    );
    let browser = with_evidence(&world, &cases);
    browser
        .evaluate("document.querySelectorAll('#evidence details').forEach((it) => it.open = true)");
    assert_none(&faults(&browser));
}

#[test]
fn a_changes_page_has_no_serious_violation() {
    let world = busy_world();
    let browser = Browser::signed_in(&world);
    let mut found = Vec::new();
    for route in ["/changes/2", "/changes/1", "/changes/1?to=2"] {
        browser.open(route);
        found.extend(faults(&browser));
    }
    browser.evaluate("document.getElementById('files').scrollIntoView()");
    browser.press("Side by side");
    browser.click("[data-path='src/lib.rs'] td[data-side=new][data-line='2']");
    browser.type_text("c");
    browser.sees(".editor", "Save draft");
    found.extend(faults(&browser));
    browser.open("/changes/2");
    browser.type_text("?");
    browser.sees("dialog", "Next file");
    found.extend(faults(&browser));
    assert_none(&found);
}

#[test]
fn the_first_run_guide_has_none_and_a_planted_one_is_found() {
    let world = World::without_repo("");
    let browser = Browser::signed_in(&world);
    assert_none(&faults(&browser));
    browser.evaluate("document.querySelector('main').append(document.createElement('button'))");
    assert!(faults(&browser).iter().any(|fault| fault.contains("button-name")));
}
