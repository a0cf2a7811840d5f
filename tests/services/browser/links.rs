//! From the lists above the diff to the lines that they name.

use serde_json::json;

use super::driver::Browser;
use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{LIBRARY, World, library_with_ignored_test, wait_until};

#[test]
fn look_first_selects_its_line() {
    let model = ScriptedModel::start(Api::Chat);
    let pointer = json!({ "path": "src/lib.rs", "line": 2, "side": "new", "reason": "the sum" });
    model.then(Step::Answer(json!({ "summary": "Adds", "findings": [], "look_first": [pointer] })));
    let world = World::with_settings(&model.settings(""));
    let agent = world.agent("sum");
    agent.write("src/lib.rs", LIBRARY.replace("* 2", "+ number")).commit("Add");
    agent.push();
    wait_until("the model has answered", || world.state(1) == "ready");

    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.press("the sum");
    browser.sees(".code.selected", "number + number");
}

#[test]
fn a_test_or_a_finding_that_what_is_new_leaves_out_leads_to_the_whole_change() {
    let world = World::new();
    let agent = world.agent("skip");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip");
    agent.push();
    world.holdbay("request-changes 1 -m Again").ok();
    agent.commit_file("other.txt");
    agent.push();

    let browser = Browser::signed_in(&world);
    for (link, line) in [("#tests a", "fn doubles"), ("#findings .finding a", "#[ignore]")] {
        browser.open("/changes/1");
        browser.sees("#scope", "Only what is new");
        browser.click(link);
        browser.sees(".code.selected", line);
    }
}

#[test]
fn a_removed_test_is_found_on_the_old_side() {
    let world = World::new();
    let agent = world.agent("drop");
    agent.write("src/lib.rs", LIBRARY.split("#[cfg").next().unwrap()).commit("Drop the tests");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.click("#tests a");
    browser.sees(".removed .code.selected", "fn doubles");
}

#[test]
fn a_finding_moves_to_its_line_once_its_file_has_loaded() {
    let world = World::new();
    let agent = world.agent("bulk");
    let long = format!("pub fn later() {{ todo!() }}\n{}", "\n".repeat(10_000));
    agent.write("src/long.rs", long).commit("Pad");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.click("#findings .finding a");
    browser.sees(".remark .finding", "placeholder");
    browser.sees("#findings a", "placeholder");
    assert_eq!(browser.count(".finding"), 1);
}
