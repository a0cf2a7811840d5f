//! While some tasks flood or dawdle, another's work goes through. Nothing here ends by the clock.

use std::num::NonZero;

use super::pack::Pack;
use super::socket::Socket;
use super::{large_world_with, world_with};
use crate::support::{World, wait_until};

const PUSH: &str = "POST /git/app.git/git-receive-pack";
const ONE_GIT: &str = "git_processes = 1\nstall_time = '1h'";

#[test]
fn uploads_that_crawl_hold_neither_a_git_nor_their_tasks_lock() {
    let world = world_with(ONE_GIT);
    let agents = ["one", "two", "three"].map(|name| world.agent(name));
    let mut pack = Pack::default();
    let tip = pack.add_commit(&agents[0].id("HEAD^{tree}"), &agents[0].id("HEAD"));
    let push = pack.as_push_of(&tip);
    let (start, end) = push.split_at(push.len() - 30);
    let uploads = agents.each_ref().map(|agent| {
        let mut upload = Socket::uploading(&world, agent, PUSH, push.len());
        upload.send(start);
        upload
    });

    world.pushed("other");
    agents[0].commit_file("fix.txt");
    agents[0].push();

    for mut upload in uploads {
        upload.send(end);
        assert!(String::from_utf8_lossy(&upload.rest()).contains("ok refs/heads/made"));
    }
}

#[test]
fn clones_that_are_not_read_give_up_their_git_and_still_arrive_whole() {
    let world = large_world_with(ONE_GIT);
    let [one, two, other] = ["one", "two", "other"].map(|name| world.agent(name));
    let clones = [Socket::cloning(&world, &one), Socket::cloning(&world, &two)];

    other.commit_file("fix.txt");
    other.push().says("Waiting for a person");

    for clone in clones {
        other.write("clone.pack", clone.rest().strip_prefix(b"0008NAK\n").unwrap());
        other.git("index-pack --strict clone.pack").ok();
    }
}

#[test]
fn people_and_the_forge_are_served_while_agents_hold_every_git() {
    // With no room to set the clone aside, it keeps its git.
    let world = large_world_with(&format!("{ONE_GIT}\ndisk_per_task = '1 MB'"));
    let (agent, commit) = world.pushed("fix");
    let _clone = Socket::cloning(&world, &agent);
    let advertisement = "GET /git/app.git/info/refs?service=git-upload-pack HTTP/1.0";
    let _queued = Socket::open(&world, &agent, advertisement);

    let at_change = agent.url.replace(&agent.token, &world.owner_token());
    let at_change = at_change.replace("app.git", "changes/1.git");
    world.maintainer.git(&format!("ls-remote {at_change}")).ok().says(&commit);
    world.holdbay("repo sync app").ok();
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
}

#[test]
fn a_flood_of_reviews_does_not_go_before_another_tasks() {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let flood = cores * 40;
    let settings = format!("[server]\nreview_wait = '0s'\n[limits]\nbranches_per_task = {flood}");
    let world = World::with_settings(&settings);
    let (flooder, other) = (world.agent("flood"), world.agent("other"));
    flooder.write("src/long.rs", "fn f() { g(1, 2); }\n".repeat(30_000)).commit("Add");
    other.commit_file("fix.txt");
    let branches: Vec<String> = (0..flood).map(|number| format!("HEAD:b{number}")).collect();
    flooder.git(&format!("push origin {}", branches.join(" "))).ok();

    other.push();
    wait_until("it is reviewed", || world.state((flood + 1).try_into().unwrap()) == "ready");
    let changes = world.json("list")["changes"].as_array().unwrap().clone();
    let waiting = changes.iter().filter(|change| change["state"] == "reviewing").count();
    // In the order of arrival, only those in the other slots could still be under way.
    assert!(waiting > cores * 2, "{waiting} of {flood}");
}

#[test]
fn a_task_with_too_many_open_transfers_is_told_so_and_the_others_go_on() {
    let world = world_with("transfers_per_task = 2\nstall_time = '1h'");
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    let uploads = [(); 2].map(|()| Socket::uploading(&world, &agent, PUSH, 100));

    for command in ["push origin HEAD", "fetch"] {
        let words = "2 uploads and fetches are already open (limits.transfers_per_task)";
        agent.git(command).fails().says(words);
    }
    world.pushed("other");

    drop(uploads);
    wait_until("the push goes through", || agent.git("push origin HEAD").status == Some(0));
}

#[test]
fn a_task_with_too_many_open_waits_is_told_so_and_the_others_can_wait() {
    let world = world_with("waits_per_task = 1");
    let ((agent, _), (other, _)) = (world.pushed("fix"), world.pushed("other"));
    let waiting = agent.starts_waiting(&world);

    agent.holdbay("wait --timeout 0").exits(1).says("(limits.waits_per_task)");
    assert_eq!(other.news(), "timeout");

    world.holdbay("request-changes 1 -m Shorter").ok();
    waiting.ends_with("changes-requested");
    assert_eq!(agent.news(), "changes-requested");
}
