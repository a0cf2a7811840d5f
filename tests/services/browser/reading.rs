//! What a page shows of an agent's work, and what it withholds.

use super::driver::Browser;
use crate::support::{World, github_token};

#[test]
fn a_secret_is_masked_until_it_is_revealed() {
    let world = World::new();
    let agent = world.agent("leak");
    let (removed, kept) = (github_token(), github_token());
    agent.write("release.env", format!("TOKEN={removed}\n")).commit("Release");
    agent.write("release.env", format!("TOKEN={kept}\n")).commit("Use another token");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");

    for (button, secret) in [(".code .secret", &kept), ("#findings [data-reveal]", &removed)] {
        assert!(!browser.source().contains(secret));
        browser.click(button);
        browser.sees("#secret pre", secret);
        browser.press("Hide");
    }
    browser.open("/changes/1");
    browser.sees("#timeline", "revealed a secret in release.env:1");
    assert!(!world.log().contains(&kept));
}

#[test]
fn a_long_file_is_named_at_once_and_loads_on_demand() {
    let world = World::new();
    let agent = world.agent("bulk");
    agent.write("long.txt", "filler\n".repeat(2500) + "the end\n").commit_file("short.txt");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.sees("#files .notice", "1 file left to load");
    assert_eq!(browser.count(".code"), 1);

    browser.click("[data-unloaded] summary");
    browser.sees("tr:last-child .code", "the end");
    assert_eq!(browser.count(".code"), 2502);
}
