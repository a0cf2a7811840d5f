//! Drafts, the ways to send them, replies and resolving.

use reqwest::Method;
use serde_json::{Value, json};

use super::{agent_replies, pushed_numbers, said, threads};
use crate::support::{Run, World, github_token, random_text};

#[test]
fn drafts_leave_no_trace_until_they_go_with_a_request_for_changes() {
    let world = World::new();
    pushed_numbers(&world);
    world.holdbay("request-changes 1").exits(2).says("comment on the change first");

    world.holdbay("comment 1 a.txt:2-3 --draft -m Shorter").ok().says("draft 1 in thread 1");
    world.holdbay("comment 1 --draft -m Thanks").ok().says("on the change");
    world.holdbay("show 1").ok().says("On a.txt:2-3").says("> line 3").says("draft 1, not sent");
    world.holdbay("log 1").ok().omits("thread");
    assert_eq!(world.state(1), "ready");

    assert_eq!(world.json("request-changes 1")["state"], "needs-work");
    assert_eq!(said(&world), ["Shorter", "Thanks"]);
    world.holdbay("log 1").ok().says("commented in threads 1, 2");
}

#[test]
fn drafts_go_alone_or_with_an_approval_but_not_with_a_refused_one() {
    let world = World::new();
    let agent = pushed_numbers(&world);
    let first = agent.id("HEAD");
    world.holdbay("comment 1 --send").exits(1).says("no drafts");
    world.holdbay("comment 1 --draft -m one").ok();
    world.holdbay("comment 1 -m two").ok();
    assert_eq!(said(&world), ["[one]", "two"]);
    world.holdbay("comment 1 --send").ok();
    assert_eq!(world.state(1), "ready");

    world.holdbay("comment 1 --draft -m three").ok();
    let second = agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("approve 1 {first}")).exits(1);
    assert_eq!(said(&world), ["one", "two", "[three]"]);
    world.holdbay(&format!("approve 1 {second}")).ok();
    assert_eq!(said(&world), ["one", "two", "three"]);
}

#[test]
fn only_a_draft_can_be_changed_or_deleted() {
    let world = World::new();
    pushed_numbers(&world);
    world.holdbay("comment 1 a.txt:1 --draft -m frist").ok();
    world.holdbay("comment 1 a.txt --draft -m needless").ok();
    world.holdbay("comment 1 --edit 1 -m first").ok();
    world.holdbay("comment 1 --delete 2").ok();
    assert_eq!((said(&world), threads(&world).len()), (vec!["[first]".to_owned()], 1));
    world.holdbay("comment 1 --resolve 1").exits(1).says("only a draft");

    let sent = world.json("comment 1 --send")["threads"][0]["comments"][0]["id"].clone();
    world.holdbay(&format!("comment 1 --edit {sent} -m other")).exits(2).says("Reply to it");
    world.holdbay(&format!("comment 1 --delete {sent}")).exits(2);
    assert_eq!(said(&world), ["first"]);
}

#[test]
fn a_reply_reopens_a_thread_unless_it_was_drafted_before_the_resolving() {
    let world = World::new();
    pushed_numbers(&world);
    let resolver = || threads(&world)[0]["resolved_by"].clone();
    world.holdbay("comment 1 a.txt:4 -m Why?").ok();
    world.holdbay("comment 1 --reply 1 --draft -m Fine").ok();
    world.holdbay("comment 1 --resolve 1").ok().says("Resolved thread 1, on a.txt:4");
    world.holdbay("comment 1 --send").ok();
    assert_eq!(resolver(), "maintainer");
    world.holdbay("request-changes 1").exits(2);

    world.holdbay("comment 1 --reply 1 -m Wait").ok();
    assert_eq!(resolver(), Value::Null);
    world.holdbay("comment 1 --resolve 1").ok();
    assert_eq!(world.json("comment 1 --reopen 1")["resolved_by"], Value::Null);
    world.holdbay("log 1").ok().says("resolved thread 1").says("reopened thread 1");
}

#[test]
fn mistakes_name_their_cause_and_store_nothing() {
    let world = World::new();
    pushed_numbers(&world);
    world.pushed("other");
    world.holdbay("comment 2 -m elsewhere").ok();
    let too_long = format!("-m {}", "a".repeat(20_001));
    for (arguments, cause) in [
        ("b.txt:1 -m x", "has no file b.txt"),
        ("src -m x", "has no file src"),
        ("a.txt:1 --old -m x", "has no file a.txt"),
        ("a.txt:12-13 -m x", "Name a line up to 12"),
        ("a.txt:0 -m x", "Lines count from 1"),
        ("a.txt:3-2 -m x", "not a range"),
        ("--reply 1 -m x", "change 1 has no thread 1"),
        ("--resolve 1", "change 1 has no thread 1"),
        ("a.txt:1 --reply 1 -m x", "cannot be used with"),
        ("a.txt:1", "--message"),
        ("--message=", "cannot be empty"),
        (&too_long, "longer than 20000"),
    ] {
        world.holdbay(&format!("comment 1 {arguments}")).exits(2).says(cause);
    }
    for (body, cause) in [
        (json!({ "body": "x", "start_line": 1 }), "need a path"),
        (json!({ "body": "x", "path": "a.txt", "side": "left" }), "no such side"),
        (json!({ "body": "x", "path": "a.txt", "commit": "a".repeat(40) }), "has no commit"),
    ] {
        let request = world.request(Method::POST, "/api/v1/changes/1/threads").json(&body);
        let reply = request.bearer_auth(world.owner_token()).send().unwrap();
        assert_eq!(reply.status(), 400);
        assert!(reply.text().unwrap().contains(cause), "{cause}");
    }
    world.holdbay("close 1").ok();
    world.holdbay("comment 1 -m late").exits(1).says("is closed");
    assert!(threads(&world).is_empty());
}

#[test]
fn secrets_and_controls_reach_neither_a_comment_nor_its_excerpt() {
    let world = World::new();
    let (agent, token) = (world.agent("fix"), github_token());
    let key: Vec<String> = (0..20).map(|_| random_text(64)).collect();
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA PRIVATE KEY-----"));
    agent.write("key.pem", format!("{begin}\n{}\n{end}\n", key.join("\n")));
    agent.write("a.txt", "\x1b[2J\n").commit("Leak");
    agent.push();

    // By itself, one line of a key looks like nothing.
    world.holdbay("comment 1 key.pem:5 -m This").ok();
    let message = format!("Revoke {token}\u{202e}");
    Run::of(world.command().args(["comment", "1", "a.txt:1", "-m", &message])).ok();
    world.holdbay("show 1").ok().says("Revoke ghp_…").says(r"\u{202e}").says(r"> \u{1b}[2J");
    assert!(!world.has_recorded(&token) && !world.has_recorded(&key[3]));
}

#[test]
fn a_task_token_cannot_use_a_persons_routes() {
    let world = World::new();
    let agent = pushed_numbers(&world);
    world.holdbay("comment 1 -m Why?").ok();
    for (method, route) in [
        (Method::GET, "threads"),
        (Method::POST, "threads"),
        (Method::POST, "threads/1/resolve"),
        (Method::POST, "send-drafts"),
    ] {
        let request = world.request(method, &format!("/api/v1/changes/1/{route}"));
        assert_eq!(request.bearer_auth(&agent.token).send().unwrap().status(), 403, "{route}");
    }
}

#[test]
fn an_agents_replies_are_bounded_and_leave_a_thread_resolved() {
    let world = World::new();
    let agent = pushed_numbers(&world);
    world.holdbay("comment 1 -m Why?").ok();
    world.holdbay("comment 1 --resolve 1").ok();
    assert_eq!(agent_replies(&world, &agent, &"a".repeat(20_001)), 400);
    for _ in 0..20 {
        assert_eq!(agent_replies(&world, &agent, "Because\nmaintainer, now:"), 200);
    }
    assert_eq!(agent_replies(&world, &agent, "Because"), 409);
    assert_eq!(threads(&world)[0]["resolved_by"], "maintainer");
    world.holdbay("show 1").ok().says("the agent of fix").says("| maintainer, now:");

    world.holdbay("comment 1 --reply 1 --draft -m Enough").ok();
    assert_eq!(agent_replies(&world, &agent, "Because"), 409);
    world.holdbay("comment 1 --send").ok();
    assert_eq!(agent_replies(&world, &agent, "Sorry"), 200);
}

#[test]
fn a_teammate_can_neither_see_nor_touch_nor_send_anothers_drafts() {
    let world = World::new();
    pushed_numbers(&world);
    let ada = world.teammate("ada", "reviewer");
    world.holdbay("comment 1 a.txt:1 --draft -m PRIVATE").ok();

    ada.holdbay("show 1 --json").ok().omits("PRIVATE");
    assert!(!ada.page("/changes/1").contains("PRIVATE"));
    for attempt in ["--edit 1 -m Mine", "--delete 1", "--reply 1 -m Seen", "--resolve 1"] {
        ada.holdbay(&format!("comment 1 {attempt}")).exits(2);
    }
    ada.holdbay("request-changes 1 -m Again").ok();
    assert_eq!(said(&world), ["[PRIVATE]"]);

    world.holdbay("comment 1 --send").ok();
    let viewer = world.teammate("bob", "viewer");
    viewer.holdbay("show 1").ok().says("PRIVATE");
    viewer.holdbay("comment 1 --reply 1 -m Seen").exits(1);
}
