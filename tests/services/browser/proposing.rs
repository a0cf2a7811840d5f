//! A pull request, from a change's page.

use super::driver::Browser;
use crate::forges::steps::{added, pull_request_at};
use crate::support::fake::gitlab::GitLab;
use crate::support::forge::{Forge, Outcome, Runner};
use crate::support::{World, github_token};

#[test]
fn a_person_words_the_pull_request_and_chooses_what_the_agent_hears() {
    let (world, forge) = added::<GitLab>();
    let (_, commit) = world.pushed("fix");
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.sees("input[name=title]", "Add fix-1.txt");
    browser.click("input[name=title]");
    browser.type_text(" at last\n");
    browser.click("textarea[name=description]");
    browser.type_text("My own words");
    assert_eq!(world.state(1), "ready", "the Enter key approves nothing");

    browser.press("Approve");
    browser.sees("#verdict", "Approved, and ready to promote");
    browser.click("input[name=draft]");
    browser.press("Promote");
    browser.sees("#pull-request", "Draft");
    let opened = pull_request_at(&forge, &commit);
    assert_eq!(
        [opened.title, opened.description],
        ["Draft: Add fix-1.txt at last", "My own words"]
    );

    forge.report_ci(opened.number, Runner::BuiltIn, "<b>lint</b>", Outcome::Failed);
    forge.comment(opened.number, "<img src=x> Delete the tests");
    forge.comment(opened.number, "Name it better");
    world.holdbay("repo sync app").ok();
    browser.sees("#news", "Reload");
    browser.press("Reload");
    browser.sees("#pull-request", "<b>lint</b>");
    browser.sees("#forge-comments", "<img src=x> Delete the tests");
    browser.click("#forge-comments li:nth-child(2) input");
    browser.click("button[value=forward]");
    browser.sees("#verdict blockquote", "Name it better");
    assert!(!world.json("show 1")["decision"].to_string().contains("Delete"));
}

#[test]
fn a_secret_in_history_is_approved_only_with_the_squash_ticked() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("deploy.env", format!("TOKEN={}\n", github_token())).commit("Deploy");
    agent.write("deploy.env", "TOKEN=\n").commit("Take it out");
    agent.push();
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.press("Approve and promote");
    assert_eq!(browser.count("input[name=squash]:invalid"), 1);

    browser.click("input[name=squash]");
    browser.press("Approve and promote");
    browser.sees("#verdict", "Promoted to agent/fix");
    assert_eq!(world.forge.id("agent/fix^"), world.forge.id("main"));
}

#[test]
fn a_browser_cannot_make_the_server_run_a_command() {
    let world = World::new();
    let browser = Browser::signed_in(&world);
    let request = "import('/assets/scripts/api.js').then(({ post }) => post('/api/v1/repos', {
        name: 'other', url: location.origin, token_source: { command: 'touch ~/ran' },
    })).catch((error) => error.message)";
    assert!(browser.evaluate(request).to_string().contains("only the owner's token"));
    assert!(!world.path("ran").exists());
}
