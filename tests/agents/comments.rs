//! The agent reads a person's comments and answers them.

use reqwest::Method;
use serde_json::{Value, json};

use super::http::{at_clone, plain};
use super::{blocked, notices, webhook};
use crate::support::{Listener, World, github_token};

/// Sends a comment on change 1, or keeps it as a draft. Returns its thread's number.
fn comment(world: &World, fields: &Value) -> i64 {
    let request = world.request(Method::POST, "/api/v1/changes/1/threads");
    let reply = request.bearer_auth(world.owner_token()).json(fields).send().unwrap();
    reply.error_for_status().unwrap().json::<Value>().unwrap()["id"].as_i64().unwrap()
}

#[test]
fn a_comment_wakes_the_agent_until_it_is_answered_and_a_draft_never_does() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let draft = comment(&world, &json!({ "body": "PRIVATE", "draft": true }));
    agent.holdbay("status --json").ok().omits("PRIVATE");
    agent.tells(&format!("reply {draft}"), "Seen").exits(2).says("has no thread");

    let waiting = agent.starts_waiting(&world);
    let id = comment(&world, &json!({ "body": "Why?", "path": "fix-1.txt", "start_line": 1 }));
    let wake = waiting.ends_with("comment");
    assert_eq!(wake["status"]["changes"][0]["threads"][0]["id"], id);
    agent
        .holdbay("status")
        .says(&format!("thread {id}, on fix-1.txt:1\n    > fix-1.txt\n"))
        .says("maintainer wrote:\n    | Why?")
        .says(&format!("Threads to answer: {id}."))
        .omits("Waiting for a person");

    let token = github_token();
    agent.tells(&format!("reply {id}"), &format!("Because of {token}")).ok();
    assert_eq!(agent.news(), "timeout");
    agent.holdbay("status").says("you wrote:\n    | Because of").omits("Threads to answer");
    assert!(!world.has_recorded(&token));
}

#[test]
fn replying_to_every_comment_of_a_request_hands_the_turn_back() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let [first, second] = ["Why?", "How?"].map(|body| comment(&world, &json!({ "body": body })));
    world.holdbay("request-changes 1 -m Explain").ok();

    agent.tells(&format!("reply {first}"), "Because.").ok();
    assert_eq!(agent.news(), "changes-requested");
    let route = format!("reply?thread={second}");
    assert_eq!(plain(at_clone(&world, &agent, Method::POST, &route).body("Like so.")).0, 200);
    assert_eq!((world.state(1), agent.news()), ("ready".into(), "timeout".into()));
    assert!(world.page("/changes/1").contains("The agent has replied"));
    world.holdbay("list").says("ready, replied");
    world.holdbay("show 1").says("The agent has replied");
    world.holdbay("promote 1").exits(1).says("asked for changes");

    let waiting = agent.starts_waiting(&world);
    comment(&world, &json!({ "body": "No, do change it." }));
    waiting.ends_with("changes-requested");
}

#[test]
fn a_word_in_an_old_thread_does_not_hand_a_request_back() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let [answered, resolved] =
        ["Why?", "How?"].map(|body| comment(&world, &json!({ "body": body })));
    agent.tells(&format!("reply {answered}"), "Because.").ok();
    world.holdbay(&format!("comment 1 --resolve {resolved}")).ok();
    world.holdbay("request-changes 1 -m Rename").ok();
    for thread in [answered, resolved] {
        agent.tells(&format!("reply {thread}"), "Thanks.").ok();
        assert_eq!(agent.news(), "changes-requested");
    }
}

#[test]
fn people_are_told_of_the_last_reply_unless_it_follows_a_push() {
    let listener = Listener::start();
    let world = World::with_settings(&webhook(&listener));
    let (agent, _) = world.pushed("fix");
    let [first, second] = ["Why?", "How?"].map(|body| comment(&world, &json!({ "body": body })));
    for thread in [first, second, second] {
        agent.tells(&format!("reply {thread}"), "Marmalade.").ok();
    }
    assert_eq!(notices(&listener), ["change.ready", "change.replied"]);

    let fixed = comment(&world, &json!({ "body": "Shorter." }));
    agent.commit_file("short.txt");
    agent.push();
    agent.tells(&format!("reply {fixed}"), "Done.").ok();
    let disputed = comment(&world, &json!({ "body": "Kinder." }));
    world.holdbay("request-changes 1").ok();
    agent.tells(&format!("reply {disputed}"), "Marmalade.").ok();
    world.pushed("last");
    listener.wait_for_text("/hook", "\"last\"");
    let (ready, replied) = ("change.ready", "change.replied");
    assert_eq!(notices(&listener), [ready, ready, ready, replied, replied]);
    assert!(listener.requests("/hook").iter().all(|it| !it.body.contains("Marmalade")));
}

#[test]
fn disputing_a_finding_that_was_sent_hands_the_turn_back_and_lifts_nothing() {
    let world = World::new();
    let agent = blocked(&world, "fix");
    world.holdbay(&format!("comment 1 --finding {}", world.fingerprint(1))).ok();
    agent.holdbay("wait").ok().says("asks for changes").says("Threads to answer: 1.");
    agent.tells("reply 1", "The task asks for that.").ok();
    assert_eq!((world.state(1), agent.news()), ("ready".into(), "timeout".into()));
    world.holdbay(&format!("approve 1 {}", agent.id("HEAD"))).exits(1).says("is now ignored");
}

#[test]
fn only_a_later_comment_wakes_an_agent_that_is_stuck() {
    let world = World::new();
    let agent = blocked(&world, "fix");
    comment(&world, &json!({ "body": "Why?" }));
    agent.tells("stuck", "I do not know.").ok();
    agent.holdbay("status").says("| Why?").omits("Threads to answer");

    let waiting = agent.starts_waiting(&world);
    comment(&world, &json!({ "body": "Try jam." }));
    assert!(waiting.ends_with("blocked")["text"].as_str().unwrap().contains("| Try jam."));
    assert_eq!(world.json("show 1")["stuck"], Value::Null);
}

#[test]
fn only_a_later_comment_wakes_an_agent_that_is_stuck_after_an_approval() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    comment(&world, &json!({ "body": "Why?" }));
    agent.tells("stuck", "I do not know.").ok().says("The task is now");

    let waiting = agent.starts_waiting(&world);
    comment(&world, &json!({ "body": "Guess." }));
    waiting.ends_with("comment");
}

#[test]
fn another_tasks_threads_can_be_neither_read_nor_answered() {
    let world = World::new();
    let ((agent, _), (other, _)) = (world.pushed("fix"), world.pushed("other"));
    let id = comment(&world, &json!({ "body": "PRIVATE" }));
    other.holdbay("status --json").ok().omits("PRIVATE");
    other.tells(&format!("reply {id}"), "Mine").exits(2).says("has no thread");
    assert_eq!((other.news(), agent.news()), ("timeout".into(), "comment".into()));
}
