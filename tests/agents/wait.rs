//! `wait` returns when it is the agent's turn or none will come, and at no other time.

use std::io::{Read, Write};
use std::net::TcpStream;

use reqwest::Method;
use serde_json::{Value, json};

use super::blocked;
use crate::support::{World, wait_until};

#[test]
fn it_returns_at_once_while_there_is_work() {
    let world = World::new();
    assert_eq!(world.agent("idle").news(), "nothing-pushed");

    let agent = blocked(&world, "fix");
    let told = agent.holdbay("wait --timeout 3m").ok().says("src/lib.rs:").says("agent stuck");
    assert!(told.stdout.starts_with("blocked: Change 1 "), "{}", told.stdout);
    world.holdbay(&format!("waive 1 {} -m fine", world.fingerprint(1))).ok();
    assert_eq!(agent.news(), "timeout");
    world.holdbay("request-changes 1 -m Shorter").ok();
    // Having heard it once does not use it up.
    assert_eq!([agent.news(), agent.news()], ["changes-requested"; 2]);
}

#[test]
fn it_sleeps_through_an_approval_and_wakes_for_a_request_and_a_promotion() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let waiting = agent.starts_waiting(&world);
    world.holdbay("request-changes 1 -m Shorter").ok();
    let wake = waiting.ends_with("changes-requested");
    assert_eq!((&wake["next"], &wake["change"]), (&json!("work"), &json!(1)));
    assert_eq!(wake["status"]["changes"][0]["decision"]["message"], "Shorter");
    assert!(wake["text"].as_str().unwrap().contains("asks for changes: Shorter"));

    let commit = agent.commit_file("short.txt");
    agent.push().says("holdbay agent wait");
    let waiting = agent.starts_waiting(&world);
    world.holdbay(&format!("approve 1 {commit}")).ok();
    world.holdbay("promote 1").ok();
    assert_eq!(waiting.ends_with("promoted")["next"], "stop");
}

#[test]
fn a_token_that_has_ended_learns_why_and_nothing_else() {
    let world = World::new();
    for (task, ending, reason) in [
        ("one", "close 1", "closed"),
        ("two", "task revoke 2", "revoked"),
        ("three", "task renew 3 --ttl 1s", "expired"),
    ] {
        let (agent, _) = world.pushed(task);
        let waiting = agent.starts_waiting(&world);
        world.holdbay(ending).ok();
        assert_eq!(waiting.ends_with(reason)["status"], Value::Null);
        assert_eq!(agent.news(), reason);
        agent.holdbay("status").exits(1);
        agent.tells("stuck", "Let me in").exits(1);
    }

    let (agent, commit) = world.pushed("four");
    world.holdbay(&format!("promote 4 --approve {commit}")).ok();
    world.forge.git(&format!("update-ref refs/heads/main {commit}")).ok();
    world.holdbay("repo sync app").ok();
    assert_eq!(agent.news(), "merged");
}

#[test]
fn removing_the_repo_ends_a_wait() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let request = world.request(Method::GET, "/api/v1/agent/wait?timeout=3m");
    let waiting = std::thread::spawn(move || request.bearer_auth(agent.token).send().unwrap());
    wait_until("the agent waits", || world.waits_begun() > 0);
    world.holdbay("repo remove app --force").ok();
    assert_eq!(waiting.join().unwrap().status(), 404);
}

#[test]
fn one_finished_change_does_not_end_the_wait_for_another() {
    let world = World::new();
    let (agent, first) = world.pushed("fix");
    agent.git("switch --create more origin/main").ok();
    agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {first}")).ok();

    let waiting = agent.starts_waiting(&world);
    world.holdbay("close 2").ok();
    assert_eq!(waiting.ends_with("closed")["change"], 2);
}

#[test]
fn a_stopping_server_dismisses_waiters_and_the_command_outlasts_it() {
    let mut world = World::new();
    let (agent, _) = world.pushed("fix");
    let request = world.request(Method::GET, "/api/v1/agent/wait?timeout=3m");
    let request = request.bearer_auth(&agent.token);
    let plain = std::thread::spawn(move || request.send().unwrap().json::<Value>().unwrap());
    wait_until("the request waits", || world.waits_begun() > 0);
    let waiting = agent.starts_waiting(&world);

    assert!(world.server.stop().success());
    assert_eq!(plain.join().unwrap()["next"], "wait");
    agent.holdbay("wait --timeout 0").exits(2).says("no answer from");
    world.restart();
    // A crash too.
    world.restart();
    world.holdbay("request-changes 1 -m Shorter").ok();
    waiting.ends_with("changes-requested");
}

#[test]
fn a_crowd_waits_without_looking_again_until_its_own_task_has_news() {
    const CROWD: usize = 300;
    let world = World::with_settings(&format!("[limits]\nwaits_per_task = {CROWD}"));
    let ((agent, _), _other) = (world.pushed("fix"), world.pushed("other"));
    let request = format!(
        "GET /api/v1/agent/wait?timeout=3m HTTP/1.0\r\nAuthorization: Bearer {}\r\n\r\n",
        agent.token
    );
    let connect = |_| {
        let mut socket =
            TcpStream::connect(world.server.url.trim_start_matches("http://")).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        socket
    };
    let sockets: Vec<TcpStream> = (0..CROWD).map(connect).collect();
    wait_until("all are waiting", || world.waits_begun() >= CROWD);

    // These need the few connections to the database, so no waiter can be holding one.
    world.holdbay("request-changes 2 -m Other").ok();
    assert_eq!(world.state(2), "needs-work");
    assert_eq!(world.waits_begun(), CROWD);

    world.holdbay("request-changes 1 -m Shorter").ok();
    for mut socket in sockets {
        let mut reply = String::new();
        socket.read_to_string(&mut reply).unwrap();
        assert!(reply.contains(r#""reason":"changes-requested""#), "{reply}");
    }
}
