//! Webhooks. Nothing polls in these stories, so only a delivery can bring news.

use crate::forges::steps::{added, each, files_with, followed, propose, token_of};
use crate::support::forge::{Forge, MAINTAINER, MergeStyle, Outcome, Runner};
use crate::support::{Listener, World, wait_until};

const HOOK: &str = "/hooks/app";

pub(crate) fn only_an_administrator_can_register_one_and_twice_is_once<F: Forge>() {
    let (world, forge) = added::<F>();
    let as_bot = format!("repo webhook app --url {}", world.server.url);
    world.holdbay(&as_bot).exits(1).says("--token-file");
    let printed = world.json(&format!("{as_bot} --print"));
    assert_eq!(forge.webhooks(), [""; 0]);

    register(&world, &world.server.url);
    register(&world, &world.server.url);
    assert_eq!(forge.webhooks(), [format!("{}{HOOK}", world.server.url)]);
    assert_eq!(files_with(&world, &token_of(&world, MAINTAINER)), [""; 0]);
    assert!(!world.has_recorded(printed["secret"].as_str().unwrap()));

    let (_, opened) = propose(&world, &forge);
    forge.close(opened.number);
    wait_until("the renewed hook has delivered", || world.state(1) == "closed");
}

pub(crate) fn a_push_refreshes_the_mirror<F: Forge>() {
    let (world, _forge) = added::<F>();
    let agent = world.agent("fix");
    let unheard_of = world.maintainer.commit_file("early.txt");
    world.maintainer.push();
    agent.git("ls-remote origin main").ok().omits(&unheard_of);

    register(&world, &world.server.url);
    let news = world.maintainer.commit_file("news.txt");
    world.maintainer.push();
    wait_until("the agent can fetch it", || {
        agent.git("ls-remote origin main").ok().stdout.starts_with(&news)
    });
}

pub(crate) fn ci_results_and_comments_arrive<F: Forge>() {
    let (world, forge) = added::<F>();
    let number = propose(&world, &forge).1.number;
    register(&world, &world.server.url);
    let arrives = |list: &str, field: &str, value: &str| {
        wait_until(value, || each(&followed(&world)[list], field).contains(&value));
    };
    forge.report_ci(number, Runner::BuiltIn, "test", Outcome::Failed);
    arrives("ci", "name", "test");
    forge.report_ci(number, Runner::External, "scan", Outcome::Passed);
    arrives("ci", "name", "scan");
    forge.comment(number, "In the conversation");
    arrives("comments", "body", "In the conversation");
    forge.comment_on_line(number, "fix-1.txt", 1, "On a line");
    arrives("comments", "body", "On a line");
    forge.review(number, "In a review");
    arrives("comments", "body", "In a review");
}

pub(crate) fn a_merge_ends_the_change<F: Forge>() {
    webhook_tells_of("merged", |forge: &F, number| forge.merge(number, MergeStyle::Commit));
}

pub(crate) fn a_squash_ends_the_change<F: Forge>() {
    webhook_tells_of("merged", |forge: &F, number| forge.merge(number, MergeStyle::Squash));
}

pub(crate) fn a_close_ends_the_change<F: Forge>() {
    webhook_tells_of("closed", F::close);
}

pub(crate) fn order_and_repeats_make_no_difference<F: Forge>() {
    let (mut world, forge) = added::<F>();
    let relay = Listener::start();
    register(&world, &relay.url(""));
    let (_, opened) = propose(&world, &forge);
    let oldest = relay.wait_for_text(HOOK, "\"opened\"");
    forge.comment(opened.number, "Looks good");
    let comment = relay.wait_for_text(HOOK, "Looks good");
    forge.close(opened.number);
    let newest = relay.wait_for_text(HOOK, "\"closed\"");
    assert_eq!(world.state(1), "promoted");

    assert_eq!([newest.send_to(&world), newest.send_to(&world)], [202, 200]);
    wait_until("the change has ended", || world.state(1) == "closed");
    assert_eq!([comment.send_to(&world), oldest.send_to(&world)], [202, 202]);
    assert_eq!(each(&followed(&world)["comments"], "body"), ["Looks good"]);

    world.restart();
    assert_eq!([oldest, comment, newest].map(|delivery| delivery.send_to(&world)), [200; 3]);
    assert_eq!(world.state(1), "closed");
    assert_eq!(world.holdbay("log").ok().stdout.matches("closed without a merge").count(), 1);
}

pub(crate) fn a_bad_proof_or_a_huge_body_is_turned_away<F: Forge>() {
    let (world, forge) = added::<F>();
    let (_, opened) = propose(&world, &forge);
    world.holdbay(&format!("repo add other {} --token-file bot.token", forge.url())).ok();
    let relay = Listener::start();
    register(&world, &relay.url(""));
    forge.close(opened.number);
    let genuine = relay.wait_for_text(HOOK, "\"closed\"");

    assert_eq!(genuine.with_proof(|_| None).send_to(&world), 401);
    assert_eq!(genuine.with_proof(|_| Some(String::new())).send_to(&world), 401);
    let shortened = |proof: &str| Some(proof[..proof.len() - 2].to_owned());
    assert_eq!(genuine.with_proof(shortened).send_to(&world), 401);
    for path in ["/hooks/other", "/hooks/unknown"] {
        assert_eq!(genuine.with_path(path).send_to(&world), 401, "{path}");
    }
    // GitLab's plain token proves the sender, and nothing of the body.
    if genuine.is_signed() {
        assert_eq!(genuine.padded(1).send_to(&world), 401);
    }
    assert_eq!(genuine.padded((5 << 20) + 1 - genuine.body.len()).send_to(&world), 413);
    assert_eq!(world.state(1), "promoted");

    assert_eq!(genuine.send_to(&world), 202, "what was turned away must not count as seen");
    wait_until("the change has ended", || world.state(1) == "closed");
}

fn webhook_tells_of<F: Forge>(ending: &str, end: fn(&F, u64)) {
    let (world, forge) = added::<F>();
    let (_, opened) = propose(&world, &forge);
    register(&world, &world.server.url);
    end(&forge, opened.number);
    wait_until("the pull request has ended", || followed(&world)["state"] == ending);
    assert_eq!(world.state(1), ending);
}

#[track_caller]
pub(crate) fn register(world: &World, url: &str) {
    let webhook =
        world.json(&format!("repo webhook app --url {url} --token-file maintainer.token"));
    assert_eq!(webhook["registered"], true);
}
