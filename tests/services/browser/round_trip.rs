//! The whole back and forth between a person in the browser and an agent in its clone.

use super::driver::Browser;
use crate::support::{LIBRARY, World};

#[test]
fn a_comment_reaches_the_agent_and_only_its_answer_is_left_to_read() {
    let world = World::new();
    let agent = world.agent("sum");
    let first_try = LIBRARY.replace("number * 2", "number + 2");
    agent.write("src/lib.rs", &first_try).write("notes.txt", "Sums are quick.\n").commit("Add");
    agent.git("push origin HEAD --push-option summary=Adds").ok();
    let waiting = agent.starts_waiting(&world);

    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.sees("#agent-summary", "Adds");
    browser.click("[data-path='notes.txt'] input.viewed");
    browser.sees("#viewed", "1 of 2 files viewed");
    browser.click("[data-path='src/lib.rs'] td[data-side=new][data-line='2']");
    browser.type_text("c");
    browser.type_text("That only doubles 2");
    browser.press("Save draft");
    browser.sees("#unsent", "1 unsent comment");
    browser.press("Send and request changes");
    browser.sees("#verdict", "Waiting for the agent");

    let wake = waiting.ends_with("changes-requested");
    let told = wake["text"].as_str().unwrap();
    assert!(told.contains("src/lib.rs:2") && told.contains("That only doubles 2"), "{told}");

    // Meanwhile the target moves on, in the very file, and the agent rebases.
    world.maintainer.write("src/lib.rs", format!("{LIBRARY}// Upstream\n")).commit_file("up.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --rebase origin upstream/main").ok();
    let mended = LIBRARY.replace("number * 2", "number + number") + "// Upstream\n";
    let second = agent.write("src/lib.rs", mended).commit("Add the number itself");
    agent.push();
    agent.tells("reply 1", "Mended").ok();
    let waiting = agent.starts_waiting(&world);

    browser.sees("#news", "Revision 2");
    browser.press("Reload");
    browser.sees("#scope", "Only what is new since revision 1, which you last reviewed");
    browser.sees("tr.removed", "number + 2");
    browser.sees("tr.added", "number + number");
    assert_eq!((browser.count(".file"), browser.count("tr.added, tr.removed")), (1, 2));
    browser.sees(".file .thread", "Mended");
    browser.sees("#viewed", "1 of 2 files viewed");

    browser.press("Approve");
    browser.sees("#verdict", "Approved, and ready to promote");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
    browser.press("Promote");
    browser.sees("#verdict", "Promoted to agent/sum");
    assert_eq!(world.forge.id("agent/sum"), second);
    waiting.ends_with("promoted");
}

#[test]
fn revisions_and_commits_are_chosen_above_the_diff() {
    let world = World::new();
    let agent = world.agent("steps");
    for name in ["one.txt", "two.txt", "three.txt"] {
        agent.commit_file(name);
        agent.push();
    }
    let browser = Browser::signed_in(&world);
    let shows = |notice: &str, paths: &[&str]| {
        browser.sees("main", notice);
        let shown = "[...document.querySelectorAll('.file')].map((it) => it.dataset.path).sort()";
        assert_eq!(browser.evaluate(shown), serde_json::json!(paths));
    };
    browser.open("/changes/1");
    shows("0 of 3 files viewed", &["one.txt", "three.txt", "two.txt"]);
    browser.click("[name=from] option[value='1']");
    shows("Only what is new since revision 1", &["three.txt", "two.txt"]);
    browser.click("#scope [name=to] option[value='2']");
    shows("The diff shows revision 2, which has been replaced", &["two.txt"]);
    assert_eq!(browser.count("button[value~=approve], input.viewed"), 0);

    browser.press("Go to the newest");
    browser.sees("#viewed", "0 of 3");
    browser.click("[name=commit] option:nth-child(2)");
    shows("Only commit 1 of 3", &["one.txt"]);
    browser.press("Next");
    shows("Only commit 2 of 3", &["two.txt"]);
}

#[test]
fn a_required_tick_is_asked_for_and_outlasts_a_reload() {
    let world = World::with_settings("[review]\nrequire_viewed = true\n");
    world.pushed("read");
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.press("Approve");
    browser.sees("#verdict .error", "have not ticked: read-1.txt");
    browser.click("input.viewed");
    browser.sees("#viewed", "1 of 1 file viewed");
    browser.open("/changes/1");
    assert_eq!(browser.count(".file:not([open]) input.viewed:checked"), 1);
    browser.press("Approve");
    browser.sees("#verdict", "Approved, and ready to promote");
}
