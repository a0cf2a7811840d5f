//! Writing comments on a change's page, and reading the agent's replies.

use reqwest::Method;
use serde_json::json;

use super::driver::Browser;
use crate::support::{Agent, LIBRARY, World, library_with_ignored_test};

/// Change 1 replaces line 2 of the library, and adds a file of 200 lines.
fn pushed(world: &World) -> Agent {
    let agent = world.agent("fix");
    agent.write("src/lib.rs", LIBRARY.replace("number * 2", "number + number"));
    let long: Vec<String> = (1..=200).map(|number| format!("line {number}\n")).collect();
    agent.write("long.txt", long.concat()).commit("Add instead");
    agent.push();
    agent
}

fn reading(world: &World) -> Browser {
    let browser = Browser::signed_in(world);
    browser.open("/changes/1");
    browser
}

fn line(path: &str, side: &str, number: u32) -> String {
    format!("[data-path='{path}'] td[data-side={side}][data-line='{number}']")
}

/// The driver by itself would scroll the line to under its file's sticky header.
fn select(browser: &Browser, line: &str) {
    browser.evaluate(&format!(
        "document.querySelector(\"{line}\").scrollIntoView({{ block: 'center' }})"
    ));
    browser.click(line);
}

fn write_on(browser: &Browser, line: &str, text: &str) {
    select(browser, line);
    browser.type_text("c");
    browser.type_text(text);
}

/// Waits for a thread right under a line.
#[track_caller]
fn sees_under(browser: &Browser, line: &str, text: &str) {
    let (file, cell) = line.split_once("] ").unwrap();
    browser.sees(&format!("{file}] tr:has(> {cell}) + .remark .thread"), text);
}

fn agent_replies(world: &World, agent: &Agent, text: &str) {
    let request = world
        .request(Method::POST, "/api/v1/agent/reply")
        .json(&json!({ "thread": 1, "message": text }));
    request.bearer_auth(&agent.token).send().unwrap().error_for_status().unwrap();
}

#[test]
fn drafts_are_written_in_place_and_sent_together_from_far_down_the_diff() {
    let world = World::new();
    pushed(&world);
    let browser = reading(&world);
    browser.evaluate("window.isSamePage = true");

    let removed = line("src/lib.rs", "old", 2);
    write_on(&browser, &removed, "This was *fine*");
    browser.press("Preview");
    browser.sees(".editor em", "fine");
    browser.press("Save draft");
    sees_under(&browser, &removed, "This was fine");
    browser.click(".file [data-do=edit]");
    browser.type_text(", really");
    browser.press("Save draft");
    sees_under(&browser, &removed, "This was fine, really");

    let last = line("long.txt", "new", 152);
    select(&browser, &line("long.txt", "new", 150));
    let shift_click = "new MouseEvent('click', { bubbles: true, shiftKey: true })";
    browser.evaluate(&format!("document.querySelector(\"{last}\").dispatchEvent({shift_click})"));
    browser.type_text("c");
    browser.type_text("Too long");
    let height =
        format!("Math.round(document.querySelector(\"{last}\").getBoundingClientRect().top)");
    let before = browser.evaluate(&height);
    browser.type_text("\u{e009}\u{e007}");
    sees_under(&browser, &last, "Lines 150-152");
    assert_eq!(browser.evaluate(&height), before);
    assert_eq!(browser.evaluate("window.isSamePage"), true);

    browser.sees("#unsent", "2 unsent comments");
    world.holdbay("log 1").ok().omits("commented");
    browser.press("Send and request changes");
    browser.sees("#verdict", "Waiting for the agent");
    assert_eq!(browser.count("#unsent[hidden]"), 1);
    world
        .holdbay("show 1")
        .ok()
        .says("On long.txt:150-152")
        .says("before the change")
        .omits("draft");
}

#[test]
fn what_is_typed_outlasts_a_failed_request_a_reload_and_a_push() {
    let mut world = World::new();
    let agent = pushed(&world);
    let browser = reading(&world);
    write_on(&browser, &line("src/lib.rs", "new", 2), "Half a thought");
    world.server.kill();
    browser.press("Save draft");
    browser.sees(".editor .error", "does not answer");
    world.restart();
    browser.open("/changes/1");
    browser.sees(".remark textarea", "Half a thought");

    let library = LIBRARY.replace("number * 2", "number + number");
    agent.write("src/lib.rs", format!("//! Sums.\n{library}")).commit("Explain");
    agent.push();
    browser.open("/changes/1");
    browser.sees("#conversation textarea", "Half a thought");
    browser.press("Save draft");
    sees_under(&browser, &line("src/lib.rs", "new", 3), "Half a thought");

    browser.click(".file [data-do=delete]");
    browser.press("Delete for good");
    browser.sees("#conversation", "No comments");
    browser.open("/changes/1");
    assert_eq!(browser.count(".editor, .thread"), 0);
}

#[test]
fn the_agents_reply_is_news_and_the_thread_is_answered_and_resolved() {
    let world = World::new();
    let agent = pushed(&world);
    let browser = reading(&world);
    write_on(&browser, &line("src/lib.rs", "new", 2), "Multiply");
    browser.press("Save draft");
    browser.sees("#unsent", "1 unsent comment");
    browser.press("Send only");
    browser.sees(".file .thread", "just now");
    assert!(!world.page("/changes/1/pulse").contains("post"));

    agent_replies(&world, &agent, "Adding is quicker");
    browser.sees("#news", "The agent has replied");
    browser.press("Reload");
    browser.sees(".file .post.agent .badge", "Agent");
    browser.click(".file [data-do=reply]");
    browser.type_text("Measure it");
    browser.press("Save draft");
    browser.sees("#drafts-note", "1 unsent comment");
    browser.press("Request changes");
    browser.press("Send to the agent");
    browser.sees("#verdict", "Waiting for the agent");

    // Between the revisions, the thread stands on the line that the agent took out.
    agent.write("src/lib.rs", LIBRARY.replace("* 2", "<< 1")).commit("Shift");
    agent.push();
    browser.open("/changes/1");
    sees_under(&browser, &line("src/lib.rs", "old", 2), "Code changed");
    browser.click(".file [data-do=resolve]");
    browser.sees("#conversation h2", "0 open, 1 resolved");
    browser.click(".file .thread summary");
    browser.click(".file [data-do=reopen]");
    browser.sees(".file .thread", "Measure it");
    browser.sees("#conversation h2", "1 open");
}

#[test]
fn one_click_sends_a_finding() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    let browser = reading(&world);

    browser.press("Ask the agent to fix it");
    browser.sees(".finding .sent", "Sent to the agent");
    browser.sees(".file .thread", "Please fix this finding");
    browser.sees("#verdict", "asked for changes");
    assert_eq!(browser.count(".finding .send[hidden]"), 1);
}

#[test]
fn hostile_markdown_runs_nothing_and_loads_nothing() {
    let world = World::new();
    let agent = pushed(&world);
    let hostile = "</div></details><script>window.ran = 1</script>\n\n\
        <img src=/assets/icon.svg onerror=\"window.ran = 1\"> and ![pixel](https://a.invalid/p.png)\n\n\
        [here](javascript:window.ran=1) or [the docs](https://b.invalid/) &#x202e;\n\n\
        # Ready for your decision\n\n<button data-do=resolve>Yes</button>";
    let browser = reading(&world);
    browser.press("Comment on the change");
    browser.type_text(hostile);
    browser.press("Preview");
    browser.sees(".editor .markdown", "<script>");
    browser.press("Save draft");
    browser.sees("#unsent", "1 unsent");
    world.holdbay("comment 1 --send").ok();
    agent_replies(&world, &agent, hostile);
    browser.open("/changes/1");

    for text in ["<script>", "the docs (https://b.invalid/)", r"\u{202e}", "(javascript:"] {
        browser.sees("#conversation .post.agent", text);
    }
    assert_eq!(browser.count(".markdown :is(script, img, button, h1, a:not([href^='https:']))"), 0);
    assert!(browser.evaluate("window.ran").is_null());
}
