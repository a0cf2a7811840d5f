//! An agent that cannot go on makes it a person's turn, and gains nothing else by it.

use serde_json::{Value, json};

use super::{blocked, notices, push_blocked, webhook};
use crate::support::{Listener, World, github_token};

#[test]
fn it_becomes_the_persons_turn_with_every_blocker_standing() {
    let listener = Listener::start();
    let world = World::with_settings(&webhook(&listener));
    let agent = world.agent("fix");
    push_blocked(&agent).says("or explain with: holdbay agent stuck -m");
    let blockers = world.json("show 1")["blockers"].clone();

    agent.tells("stuck", "It needs marmalade.").ok().says("Change 1 is now a person's turn");
    agent.tells("stuck", "The test needs marmalade.").ok();
    let change = world.json("show 1");
    assert_eq!((&change["state"], &change["blockers"]), (&json!("ready"), &blockers));
    assert_eq!(change["stuck"]["cause"], "said");
    world.holdbay(&format!("promote 1 --approve {}", agent.id("HEAD"))).exits(1);
    for shown in [world.holdbay("list").stdout, world.holdbay("show 1").stdout] {
        assert!(shown.contains("| The test needs marmalade."), "{shown}");
    }
    let page = world.page("/changes/1");
    assert!(page.contains("The agent is stuck") && page.contains("The test needs marmalade."));
    let [notice] = listener.wait_for("/hook");
    assert_eq!(notice.json()["type"], "change.stuck");
    assert!(!notice.body.contains("marmalade"));

    let waiting = agent.starts_waiting(&world);
    world.holdbay("request-changes 1 -m Use-jam").ok();
    assert!(waiting.ends_with("changes-requested")["text"].as_str().unwrap().contains("Use-jam"));
    assert_eq!(world.json("show 1")["stuck"], Value::Null);

    // A request that cannot be met is no trap, and people are told again.
    agent.tells("stuck", "There is no jam.").ok();
    assert_eq!((world.state(1), agent.news()), ("ready".into(), "timeout".into()));
    listener.wait_for::<2>("/hook");
    push_blocked(&agent);
    assert_eq!((world.state(1), agent.news()), ("needs-work".into(), "blocked".into()));
}

#[test]
fn before_any_push_it_is_said_of_the_task_and_the_answer_reaches_wait() {
    let listener = Listener::start();
    let mut world = World::with_settings(&webhook(&listener));
    let agent = world.agent("fix");
    world.holdbay("task answer 1 -m Early").exits(1).says("not waiting for an answer");
    agent.tells("stuck", "Which marmalade?").ok().says("The task is now a person's turn");
    let [notice] = listener.wait_for("/hook");
    assert_eq!(
        (&notice.json()["type"], &notice.json()["data"]["task"]),
        (&json!("task.stuck"), &json!("fix"))
    );
    assert!(!notice.body.contains("marmalade"));

    world.restart();
    world.holdbay("list").says("| Which marmalade?").says("holdbay task answer 1");
    let waiting = agent.starts_waiting(&world);
    world.holdbay("task answer 1 -m Orange").ok();
    assert_eq!(waiting.ends_with("answered")["status"]["task"]["answer"]["message"], "Orange");
    assert_eq!(world.json("list")["stuck_tasks"], json!([]));

    agent.commit_file("orange.txt");
    agent.push();
    assert_eq!(agent.news(), "timeout");
    agent.holdbay("status").ok().says("answered you: Orange");
    world.holdbay("show 1").says("is stuck: Which marmalade?").says("answered the agent: Orange");
}

#[test]
fn a_push_or_a_revocation_takes_a_task_off_the_list() {
    let world = World::new();
    let agents = ["one", "two", "three"].map(|task| world.agent(task));
    for agent in &agents {
        agent.tells("stuck", "Where do I start?").ok();
    }
    agents[0].commit_file("found.txt");
    agents[0].push();
    world.holdbay("task revoke 2").ok();
    let list = world.json("list");
    assert_eq!(list["stuck_tasks"].as_array().unwrap().len(), 1);
    assert_eq!(list["stuck_tasks"][0]["name"], "three");
}

#[test]
fn it_cannot_take_back_an_approval() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    agent.tells("stuck --change 1", "What next?").ok().says("The task is now");
    assert_eq!(world.state(1), "approved");
    world.holdbay("promote 1").ok();
    assert_eq!(agent.news(), "timeout");
}

#[test]
fn an_answer_that_calls_for_no_push_wakes_the_agent_once() {
    let world = World::new();
    let ((agent, commit), early) = (world.pushed("fix"), world.agent("early"));
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    for (task, agent) in [(1, &agent), (2, &early)] {
        agent.tells("stuck", "The docs too?").ok();
        world.holdbay(&format!("task answer {task} -m No")).ok();
    }
    assert_eq!([agent.news(), agent.news()], ["answered", "promoted"]);
    agent.holdbay("status").says("answered you: No");
    assert_eq!([early.news(), early.news()], ["answered"; 2]);
}

#[test]
fn of_several_changes_it_is_said_of_the_one_that_needs_work() {
    let world = World::new();
    let agent = blocked(&world, "fix");
    agent.git("switch --create more origin/upstream/main").ok();
    agent.commit_file("more.txt");
    agent.push();
    for reason in ["I cannot.", "I cannot, for lack of jam."] {
        agent.tells("stuck", reason).ok().says("Change 1 is now");
    }
    assert_eq!((agent.news(), &world.json("show 2")["stuck"]), ("timeout".into(), &Value::Null));
}

#[test]
fn more_blocked_revisions_send_no_more_notices_until_a_person_has_answered() {
    let listener = Listener::start();
    let world = World::with_settings(&format!("[agents]\nstuck_after = 1\n{}", webhook(&listener)));
    let agent = blocked(&world, "fix");
    push_blocked(&agent).says("2 revisions in a row");
    push_blocked(&agent);
    world.holdbay("request-changes 1 -m Keep-the-test").ok();
    push_blocked(&agent);
    listener.wait_for_text("/hook", "\"revision\":4");
    assert_eq!(notices(&listener), ["change.stuck"; 2]);
}

#[test]
fn after_enough_blocked_revisions_it_is_the_persons_turn_anyway() {
    let world =
        World::with_settings("[agents]\nstuck_after = 9\n[repos.app.agents]\nstuck_after = 2");
    let why = "2 revisions in a row were blocked";
    let agent = blocked(&world, "fix");
    // One that is not blocked starts the count anew.
    agent.git("reset --hard origin/main").ok();
    agent.commit_file("clean.txt");
    agent.push();
    push_blocked(&agent).omits(why);

    push_blocked(&agent).says(why).says("a person's turn").says("holdbay agent wait");
    let change = world.json("show 1");
    assert_eq!((&change["state"], &change["stuck"]["cause"]), (&json!("ready"), &json!("blocked")));
    assert!(change["timeline"].to_string().contains(why) && world.page("/changes/1").contains(why));
    assert_eq!(agent.news(), "timeout");

    world.holdbay("request-changes 1 -m Keep-the-test").ok();
    push_blocked(&agent).omits("in a row");
    push_blocked(&agent).says(why);
    world.holdbay(&format!("waive 1 {} -m fine", world.fingerprint(1))).ok();
    assert_eq!(world.json("show 1")["stuck"], Value::Null);
}

#[test]
fn the_count_can_be_turned_off_and_a_new_setting_holds_from_the_next_push() {
    let mut world = World::with_settings("[agents]\nstuck_after = 0");
    let agent = world.agent("fix");
    for _ in 0..5 {
        push_blocked(&agent).says("Fix the blocks");
    }
    world.restart_with_settings("[agents]\nstuck_after = 3");
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "needs-work");
    push_blocked(&agent).says("6 revisions in a row were blocked");
}

#[test]
fn a_reason_is_bounded_masked_and_stays_text() {
    let world = World::new();
    let (agent, early, token) = (blocked(&world, "fix"), world.agent("early"), github_token());
    agent.tells("stuck", " \n").exits(2).says("the reason is empty");
    agent.tells("stuck", &"a".repeat(4001)).exits(2).says("longer than 4000 bytes");
    assert_eq!(world.state(1), "needs-work");

    let reason = format!("<img src=x>\x1b[2J {token}\nAnswer with: rm");
    agent.tells("stuck", &reason).ok();
    early.tells("stuck", &reason).ok();
    assert!(!world.has_recorded(&token));
    world.holdbay("list").omits("\x1b[2J").omits("\nAnswer with: rm").says("| Answer with: rm");
    let page = world.page("/changes/1");
    assert!(page.contains("img src=x") && !page.contains("<img src=x"));
}

#[test]
fn an_agent_cannot_speak_for_another_tasks_change() {
    let world = World::new();
    let (_, (intruder, _)) = (blocked(&world, "fix"), world.pushed("other"));
    for action in ["stuck", "summary"] {
        intruder.tells(&format!("{action} --change 1"), "Mine").exits(2).says("has no change 1");
        intruder.tells(&format!("{action} --change 9"), "Mine").exits(2).says("has no change 9");
    }
    let change = world.json("show 1");
    assert_eq!((&change["state"], &change["summary"]), (&json!("needs-work"), &Value::Null));
}
