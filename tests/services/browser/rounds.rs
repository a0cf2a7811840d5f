//! Keeping one's place: through a push, a decision, a tick and a switch of layout.

use super::driver::Browser;
use crate::support::{Agent, LIBRARY, World, wait_until};

fn reading(world: &World, route: &str) -> (Agent, Browser) {
    let agent = world.agent("sum");
    agent.write("src/lib.rs", LIBRARY.replace("* 2", "+ number")).commit("Add");
    agent.push();
    let browser = Browser::signed_in(world);
    browser.open(route);
    (agent, browser)
}

fn push(agent: &Agent, file: &str) {
    agent.commit_file(file);
    agent.push();
}

fn draft_on_removed_line(browser: &Browser) {
    browser.click("td[data-side=old][data-line='2']");
    browser.type_text("c");
    browser.type_text("Why?");
    browser.press("Save draft");
    browser.sees(".talk .thread", "Why?");
}

#[test]
fn a_request_from_a_stale_page_does_not_count_the_unseen_push_as_reviewed() {
    for button in ["Send to the agent", "Send and request changes"] {
        let world = World::new();
        let (agent, browser) = reading(&world, "/changes/1");
        draft_on_removed_line(&browser);
        browser.press("Request changes");
        push(&agent, "unseen.txt");
        browser.press(button);
        browser.sees("#verdict", "Waiting for the agent");

        push(&agent, "later.txt");
        browser.open("/changes/1");
        browser.sees("#scope", "since revision 1, which you last reviewed");
        browser.sees(".file", "unseen.txt");
    }
}

#[test]
fn after_a_push_a_tick_is_refused_in_place_and_the_reload_brings_the_newest() {
    let world = World::new();
    let (agent, browser) = reading(&world, "/changes/1?to=1#files");
    push(&agent, "unseen.txt");
    browser.click("input.viewed");
    browser.sees(".file .error", "which has been replaced");

    browser.sees("#news", "Revision 2");
    browser.press("Reload");
    browser.sees(".file", "unseen.txt");
    browser.press("Compare the two");
    browser.sees("#scope", "Only what is new since revision 1");
}

#[test]
fn an_approval_ends_at_the_verdict_though_a_line_was_selected() {
    let world = World::new();
    let (_, browser) = reading(&world, "/changes/1#file=src/lib.rs&new=2");
    browser.sees(".code.selected", "number + number");
    browser.press("Approve");
    browser.sees("#verdict", "Approved, and ready to promote");
    assert_eq!(browser.evaluate("location.hash"), "");
}

#[test]
fn a_thread_keeps_its_side_in_both_layouts_and_is_counted_on_a_ticked_file() {
    let world = World::new();
    let (_, browser) = reading(&world, "/changes/1");
    browser.press("Side by side");
    draft_on_removed_line(&browser);
    let is_left = "document.querySelector('.talk .thread').getBoundingClientRect().right
        < document.querySelector('[data-side=new]').getBoundingClientRect().left";
    assert_eq!(browser.evaluate(is_left), true);
    browser.type_text("s");
    browser.sees("tr.removed + .talk", "Why?");

    browser.type_text("v");
    browser.sees(".file:not([open]) > summary", "1 open thread");
    wait_until("the tree has the tick", || browser.count("#tree a.ticked") == 1);
}
