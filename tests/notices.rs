//! People hear of what needs them, once, and of nothing that an agent wrote.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::support::{Listener, World, github_token, wait_until};

fn receiver(format: &str, url: &str) -> String {
    format!("[[notices]]\nformat = \"{format}\"\nurl = \"{url}\"\n")
}

fn timeline_has(world: &World, text: &str) -> bool {
    world.json("show 1")["timeline"].to_string().contains(text)
}

#[test]
fn each_format_carries_a_link_and_none_of_the_agents_words() {
    let (listener, key, token) = (Listener::start(), rand::random::<[u8; 32]>(), github_token());
    let world = World::with_settings(&format!(
        "{}secret = \"whsec_{}\"\n{}{}secret = \"{token}\"\n",
        receiver("webhook", &listener.url("/hook")),
        BASE64_STANDARD.encode(key),
        receiver("slack", &listener.url("/slack")),
        receiver("ntfy", &listener.url("/topic")),
    ));
    let agent = world.agent("sizes");
    let commit = agent.write("marmalade.txt", "marmalade\n").commit("Add marmalade");
    agent.git("push origin HEAD:marmalade").ok();

    let link = format!("{}/changes/1", world.server.url);
    let text = "Change 1 (app, sizes), revision 1, is waiting for a person.";
    let [hook] = listener.wait_for("/hook");
    assert_eq!(hook.json()["type"], "change.ready");
    assert_eq!(
        hook.json()["data"],
        json!({ "change": 1, "repo": "app", "task": "sizes", "revision": 1, "commit": commit, "url": link })
    );
    let signed = [hook.header("webhook-id"), hook.header("webhook-timestamp"), &hook.body];
    let signature = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(signed.join("."));
    let signature = BASE64_STANDARD.encode(signature.finalize().into_bytes());
    assert_eq!(hook.header("webhook-signature"), format!("v1,{signature}"));

    let [slack] = listener.wait_for("/slack");
    assert_eq!(slack.json(), json!({ "text": format!("{text} {link}") }));
    let [ntfy] = listener.wait_for("/topic");
    assert_eq!(ntfy.body, format!("{text}\n{link}"));
    assert_eq!(ntfy.header("click"), link);
    assert_eq!(ntfy.header("authorization"), format!("Bearer {token}"));
    assert!(!format!("{hook:?}{slack:?}{ntfy:?}").contains("marmalade"));
}

#[test]
fn a_revision_is_told_once_and_only_when_it_is_a_persons_turn() {
    let listener = Listener::start();
    let world = World::with_settings(&format!(
        "{}repos = [\"app\"]\n{}repos = [\"other\"]\n",
        receiver("slack", &listener.url("/app")),
        receiver("ntfy", &listener.url("/other")),
    ));
    let agent = world.agent("sizes");
    agent.write(".env", github_token()).commit("Leak");
    agent.push();
    agent.git("reset --hard HEAD~").ok();
    agent.commit_file("two");
    agent.push();
    listener.wait_for::<1>("/app");
    world.holdbay("recheck 1").ok().says("ready");
    agent.commit_file("three");
    agent.push();

    wait_until("the third revision is told", || {
        listener.requests("/app").iter().any(|request| request.body.contains("revision 3"))
    });
    let [first, _] = listener.wait_for("/app");
    assert!(first.body.contains("revision 2"), "{first:?}");
    assert!(listener.requests("/other").is_empty());
}

#[test]
fn a_failed_promotion_is_told_without_its_cause() {
    let listener = Listener::start();
    let world = World::with_settings(&format!(
        "[server]\nreview_wait = \"5m\"\npublic_url = \"https://holdbay.example\"\n{}",
        receiver("slack", &listener.url("/slack"))
    ));
    let (_, commit) = world.pushed("sizes");
    listener.wait_for::<1>("/slack");
    world.forge.hook("pre-receive", "echo closed for the holidays; exit 1");
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1).says("holidays");

    let [_, failure] = listener.wait_for("/slack");
    assert_eq!(
        failure.json()["text"],
        "Change 1 (app, sizes), revision 1, could not be promoted. https://holdbay.example/changes/1"
    );
}

#[test]
fn only_the_receiver_that_failed_is_tried_again() {
    let (steady, shaky) = (Listener::start(), Listener::start());
    let world = World::with_settings(&format!(
        "{}{}secret = \"{}\"\n",
        receiver("slack", &steady.url("/slack")),
        receiver("webhook", &shaky.url("/hook")),
        BASE64_STANDARD.encode(rand::random::<[u8; 32]>()),
    ));
    shaky.answer_with(Some(503));
    world.pushed("sizes");
    wait_until("the failure shows", || timeline_has(&world, "the receiver answered 503"));
    shaky.answer_with(Some(204));
    wait_until("the success shows", || timeline_has(&world, "sent the notice to webhook"));

    let attempts = shaky.requests("/hook");
    assert_eq!(attempts[0].header("webhook-id"), attempts[1].header("webhook-id"));
    assert_eq!(steady.requests("/slack").len(), 1);
}

#[test]
fn a_notice_outlives_restarts_until_it_is_given_up_and_its_url_is_never_recorded() {
    let (listener, path) = (Listener::start(), format!("/hooks/{}", rand::random::<u128>()));
    listener.answer_with(Some(404));
    let mut world = World::with_settings(&receiver("slack", &listener.url(&path)));
    world.pushed("sizes");
    // A restart cuts a pause short.
    for attempt in 1..5 {
        wait_until("an attempt has failed", || world.log().contains(&format!("attempt={attempt}")));
        world.restart();
    }
    wait_until("it is given up", || timeline_has(&world, "gave up a notice about revision 1"));
    assert!(timeline_has(&world, "slack: the receiver answered 404"));
    assert!(!world.has_recorded(&path));
}

#[test]
fn a_receiver_that_never_answers_holds_up_nothing() {
    let (silent, prompt) = (Listener::start(), Listener::start());
    silent.answer_with(None);
    let world = World::with_settings(
        &(receiver("slack", &silent.url("/slack")) + &receiver("ntfy", &prompt.url("/topic"))),
    );
    let (_, commit) = world.pushed("sizes");
    silent.wait_for::<1>("/slack");
    prompt.wait_for::<1>("/topic");
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
}

#[test]
fn a_test_notice_says_how_each_receiver_fared() {
    let listener = Listener::start();
    let world = World::with_settings(&format!(
        "[[notices]]\nname = \"team\"\nformat = \"slack\"\nurl = {{ file = \"team.url\" }}\n\
         [[notices]]\nformat = \"ntfy\"\nurl = {{ env = \"NTFY_URL\" }}\n\
         {}secret = \"short\"\n",
        receiver("webhook", &listener.url("/hook"))
    ));
    assert!(world.log().contains("NTFY_URL is not set"));
    world.holdbay("notice test team").exits(1).says("cannot read").says("team.url");
    fs::write(world.path("team.url"), listener.url("/team\n")).unwrap();

    (world.holdbay("notice test").exits(1))
        .says("Sent to team.")
        .says("Not sent to ntfy: NTFY_URL is not set")
        .says("Not sent to webhook: its `secret` is not 24 or more bytes");
    let [test] = listener.wait_for("/team");
    assert!(test.body.contains(&world.server.url));
    assert_eq!(world.json("notice test team")["deliveries"][0]["error"], Value::Null);
    world.holdbay("notice test teem").exits(2).says("no notice receiver named teem");

    let path = format!("/{}", rand::random::<u128>());
    // The listener speaks no TLS.
    fs::write(world.path("team.url"), listener.url(&path).replace("http:", "https:")).unwrap();
    world.holdbay("notice test team").exits(1).says("Not sent to team").omits(&path);
}
