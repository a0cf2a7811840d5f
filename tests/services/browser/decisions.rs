//! Deciding on a change from its page.

use super::driver::Browser;
use crate::support::{LIBRARY, World, library_with_ignored_test};

#[test]
fn a_change_goes_from_a_blocked_push_to_the_forge() {
    let world = World::new();
    let agent = world.agent("triple");
    let first = agent.write("src/lib.rs", library_with_ignored_test()).commit("Triple numbers");
    agent.push();

    let browser = Browser::signed_in(&world);
    browser.sees("section", "The agent's turn");
    browser.press("Triple numbers");
    browser.sees("#verdict", "1 blocking finding must be fixed or waived");
    browser.sees("tr:has(+ .remark)", "#[ignore]");
    browser.sees(".remark", "doubles");
    assert_eq!(browser.count("button[value~=approve]"), 0);

    browser.press("Waive");
    browser.type_text("It is slow");
    browser.press("Waive this finding");
    browser.sees("#verdict", "Ready for your decision");
    browser.sees(".remark", "waived this: It is slow");

    browser.press("Request changes");
    browser.type_text("Keep the test after all");
    browser.press("Send to the agent");
    browser.sees("#verdict blockquote", "Keep the test after all");

    let second = agent.write("src/lib.rs", LIBRARY).commit_file("triple.txt");
    agent.push();
    browser.sees("#news", "Revision 2 has replaced");
    browser.press("Reload");
    browser.sees("#verdict", "Revision 2 is not approved");
    browser.press("Approve");
    browser.sees("#verdict", "Approved, and ready to promote");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
    assert!(!world.forge.has_object(&first));

    browser.press("Promote");
    browser.sees("#verdict", "Promoted to agent/triple");
    assert_eq!(world.forge.id("agent/triple"), second);
}

#[test]
fn a_stale_page_cannot_approve_and_keeps_what_was_typed() {
    let world = World::new();
    let agent = world.agent("swap");
    agent.commit_file("read.txt");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.press("Request changes");
    browser.type_text("Half a thought");

    agent.commit_file("unread.txt");
    agent.push();
    browser.press("Approve and promote");
    browser.sees("#verdict .error", "which has been replaced");
    assert_eq!(world.state(1), "ready");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);

    browser.sees("#news", "Revision 2");
    browser.press("Reload");
    browser.sees(".notice", "You last saw revision 1");
    browser.sees("#request textarea", "Half a thought");
}

#[test]
fn ci_changes_are_acknowledged_and_a_refused_promotion_is_retried() {
    let world = World::new();
    let agent = world.agent("ci");
    let commit = agent.write(".github/workflows/ci.yml", "on: push\n").commit("Add CI");
    agent.push();
    world.forge.hook("pre-receive", "echo closed for the holidays; exit 1");
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");

    browser.press("Approve and promote");
    assert_eq!(browser.evaluate("document.activeElement.name"), "acknowledge_ci");
    browser.click("[name=acknowledge_ci]");
    browser.press("Approve and promote");
    browser.sees("#verdict .command", "closed for the holidays");
    world.forge.hook("pre-receive", "exit 0");
    browser.press("Try again");
    browser.sees("#verdict", "Promoted to agent/ci");
    assert_eq!(world.forge.id("agent/ci"), commit);
}

#[test]
fn a_change_is_closed_and_reopened_and_the_person_signs_out() {
    let world = World::new();
    let agent = world.agent("idle");
    agent.commit_file("idle.txt");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.press("Close");
    browser.sees("#verdict h2", "Closed");

    browser.open("/");
    browser.sees(".guide", "holdbay task new app");
    browser.open("/?all=true");
    browser.press("Add idle.txt");
    browser.sees("#verdict h2", "Closed");
    browser.press("Reopen");
    browser.sees("#verdict h2", "Ready for your decision");

    browser.click(".account");
    browser.press("Sign out");
    browser.sees(".solo", "holdbay open");
    assert_eq!(browser.evaluate("localStorage.length"), 0);
}
