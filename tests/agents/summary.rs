//! The agent's own account of a change.

use std::fs;

use serde_json::Value;

use super::push_blocked;
use crate::support::{Agent, Run, World, github_token};

fn push_with(agent: &Agent, options: &[&str]) -> Run {
    let mut git = agent.command();
    git.arg("push").args(options.iter().flat_map(|option| ["-o", option]));
    Run::of(git.args(["origin", "HEAD"])).ok()
}

#[test]
fn people_read_it_as_unverified_and_learn_when_it_is_out_of_date() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.tells("summary", "Early").exits(1).says("git push -o summary=");
    agent.commit_file("one.txt");
    agent.push();
    agent.holdbay("status").says("summary: none");

    fs::write(world.path("summary.md"), "Added a file.\nRan the tests.\n").unwrap();
    let pulse = world.page("/changes/1/pulse");
    agent.holdbay("summary --file ../summary.md").ok().says("The summary of change 1 is set");
    assert_ne!(world.page("/changes/1/pulse"), pulse, "an open page hears of it");
    world.holdbay("show 1").says("not verified").says("| Ran the tests.").omits("Written for");
    let page = world.page("/changes/1");
    assert!(page.contains("not verified") && page.contains("Ran the tests."));
    assert!(!page.contains("Written for revision"));

    let commit = agent.commit_file("two.txt");
    agent.push();
    world.holdbay("show 1").says("Written for revision 1");
    assert!(world.page("/changes/1").contains("Written for revision 1"));
    agent.holdbay("status").says("summary: written for revision 1");

    world.holdbay(&format!("approve 1 {commit}")).ok();
    agent.tells("summary", "Something else.").exits(1).says("change 1 is approved");
    assert_eq!(world.json("show 1")["summary"]["text"], "Added a file.\nRan the tests.");
}

#[test]
fn push_options_set_it_and_it_never_reaches_the_forge() {
    let world = World::new();
    world.forge.git("config receive.advertisePushOptions true").ok();
    world.forge.hook("pre-receive", "echo \"options: $GIT_PUSH_OPTION_COUNT\" >>seen");
    let agent = world.agent("fix");
    let (commit, long) = (agent.commit_file("one.txt"), "word ".repeat(600));
    push_with(&agent, &["summary=Marmalade=jam.", "summary=", &format!("summary={long}")])
        .omits("ignored");
    let expected = format!("Marmalade=jam.\n\n{}", long.trim());
    assert_eq!(world.json("show 1")["summary"]["text"], expected);

    assert!(!world.json("show 1")["proposal"].to_string().contains("Marmalade"));
    world.holdbay(&format!("promote 1 --approve {commit} --squash")).ok();
    assert_eq!(fs::read_to_string(world.forge.path.join("seen")).unwrap(), "options: 0\n");
    world.forge.git("cat-file --batch --batch-all-objects").ok().omits("Marmalade");
}

#[test]
fn one_that_is_too_long_is_refused_and_costs_no_push() {
    let world = World::new();
    let agent = world.agent("fix");
    let half = format!("summary={}", "a".repeat(6000));
    agent.commit_file("one.txt");
    push_with(&agent, &[&half, &half, &half]).says("No summary was set").says("is held for review");
    agent.tells("summary", &"a".repeat(10_001)).exits(2).says("longer than 10000 bytes");
    assert_eq!(world.json("show 1")["summary"], Value::Null);
}

#[test]
fn it_is_masked_and_stays_text() {
    let world = World::new();
    let (agent, token) = (world.agent("fix"), github_token());
    agent.commit_file("one.txt");
    push_with(&agent, &[&format!("summary=Used <script>x</script> \x1b[2J {token}")]);
    world.holdbay("show 1").says("Used <script>").omits("\x1b[2J");
    assert!(!world.page("/changes/1").contains("<script>x"));
    agent.tells("summary", &format!("Still {token}")).ok();
    assert!(!world.has_recorded(&token));
}

#[test]
fn it_goes_to_the_change_that_was_pushed_to_last_unless_one_is_named() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    agent.git("push origin HEAD:second").ok();
    agent.commit_file("more.txt");
    agent.push();
    agent.tells("summary", "First").ok().says("change 1");
    agent.tells("summary --change 2", "Second").ok();
    let text = |id| world.json(&format!("show {id}"))["summary"]["text"].clone();
    assert_eq!([text(1), text(2)], ["First", "Second"]);
}

#[test]
fn a_revision_has_only_so_many() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    for text in ["One", "Two", "Three", "Four", "Five", "Five"] {
        agent.tells("summary", text).ok();
    }
    agent.tells("summary", "Six").exits(1).says("has had 5 summaries");
    agent.commit_file("more.txt");
    agent.push();
    for text in ["Six", "Seven"] {
        agent.tells("summary", text).ok();
    }
}

#[test]
fn an_approved_one_stays_while_something_else_holds_the_change_back() {
    let mut world = World::with_settings("[review.severity]\ntest-disabled = 'warn'");
    let agent = world.agent("fix");
    push_blocked(&agent);
    world.holdbay(&format!("approve 1 {}", agent.id("HEAD"))).ok();
    world.restart_with_settings("");
    world.holdbay("promote 1").exits(1);
    agent.tells("summary", "Something else.").exits(1).says("change 1 was approved");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let utf16 = "\u{feff}# Café\r\nRan it.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, b"# Caf\xe9\nRan it.".to_vec()] {
        fs::write(world.path("summary.md"), bytes).unwrap();
        agent.holdbay("summary --file ../summary.md").ok();
        assert_eq!(world.json("show 1")["summary"]["text"], "# Café\nRan it.");
    }
    agent.tells("summary", "\u{feff}# Tea\rRan it.\r\nTwice.").ok();
    assert_eq!(world.json("show 1")["summary"]["text"], "# Tea\nRan it.\nTwice.");
}
