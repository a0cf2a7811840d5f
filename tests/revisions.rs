//! Reading only what is new, by revision and by commit, and ticking files as viewed.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Agent, LIBRARY, World, library_with_ignored_test};

const NINE: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// Revision 1 edits the first line of `shared.txt`, and adds `kept.txt` and `redone.txt`.
fn first_revision(world: &World) -> Agent {
    world.maintainer.write("shared.txt", NINE).commit("Count");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    let agent = world.agent("count");
    agent.write("shared.txt", NINE.replace('1', "one")).commit_file("kept.txt");
    agent.commit_file("redone.txt");
    agent.push();
    agent
}

/// The target moves on in the same file. Revision 2 is rebased on that, and edits `redone.txt`.
fn second_revision(world: &World, agent: &Agent) {
    world.maintainer.write("shared.txt", NINE.replace('9', "nine")).commit_file("theirs.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --rebase origin upstream/main").ok();
    agent.write("redone.txt", "better\n").commit("Do it better");
    agent.push();
}

fn tick(world: &World, shown: &Value, path: &str) -> u16 {
    let body = json!({
        "commit": shown["commit"], "merge_base": shown["merge_base"], "path": path, "viewed": true
    });
    let request = world.request(Method::POST, "/api/v1/changes/1/viewed");
    let reply = request.bearer_auth(world.owner_token()).json(&body).send();
    reply.expect("the server answers").status().as_u16()
}

fn ticks(world: &World) -> Value {
    let reply: Value = world.page("/api/v1/changes/1/viewed").parse().expect("it is JSON");
    reply["files"].clone()
}

#[test]
fn what_is_new_leaves_out_the_rebase() {
    let world = World::new();
    let agent = first_revision(&world);
    second_revision(&world, &agent);

    let new = world.holdbay("diff 1 --since 1").ok().says("+better").says("a part of commit");
    new.omits("shared.txt").omits("theirs.txt").omits("kept.txt");
    world.holdbay("diff 1").ok().says("+one").says("kept.txt").omits("theirs.txt");
    world.holdbay("diff 1 --revision 1").ok().says("+redone.txt").omits("better");
    world.holdbay("diff 1 --revision 1 --since 2").ok().says("-better").omits("nine");
    world.holdbay("diff 1 --since 7").exits(2).says("change 1 has no revision 7");
    world.storage_of(&agent).git("fsck --unreachable").ok().omits("blob");
}

#[test]
fn a_change_keeps_the_title_of_its_first_commit() {
    let world = World::new();
    let agent = first_revision(&world);
    second_revision(&world, &agent);
    assert_eq!(world.json("show 1")["title"], "Add kept.txt");
}

#[test]
fn one_commit_of_the_change_is_shown_alone_and_no_other() {
    let world = World::new();
    let agent = first_revision(&world);
    let alone = world.holdbay(&format!("diff 1 --commit {}", agent.id("HEAD"))).ok();
    alone.says("+redone.txt").omits("kept.txt");
    let outside = world.holdbay(&format!("diff 1 --commit {}", agent.id("main")));
    outside.exits(2).says("is not a commit of revision 1");
}

#[test]
fn a_page_starts_from_the_revision_that_the_person_last_reviewed() {
    let world = World::new();
    let agent = first_revision(&world);
    world.holdbay("request-changes 1 -m Again").ok();
    assert!(!world.page("/changes/1").contains("Only what is new"));
    second_revision(&world, &agent);

    let shows =
        |route: &str, path: &str| world.page(route).contains(&format!("data-path=\"{path}"));
    assert!(world.page("/changes/1").contains("Only what is new"));
    assert!(shows("/changes/1", "redone.txt") && !shows("/changes/1", "kept.txt"));
    assert!(shows("/changes/1?to=2", "kept.txt"));
}

#[test]
fn sending_a_finding_is_no_review_of_the_diff() {
    let world = World::new();
    let agent = world.agent("skip");
    agent.write("src/lib.rs", library_with_ignored_test()).commit_file("unread.txt");
    agent.push();
    world.holdbay(&format!("comment 1 --finding {}", world.fingerprint(1))).ok();
    agent.write("src/lib.rs", LIBRARY).commit("Run it again");
    agent.push();
    assert!(world.page("/changes/1").contains("data-path=\"unread.txt"));
}

#[test]
fn a_request_that_names_no_revision_of_the_change_is_refused() {
    let world = World::new();
    first_revision(&world);
    let request = world.request(Method::POST, "/api/v1/changes/1/request-changes");
    let request = request.json(&json!({ "message": "Again", "revision": 7 }));
    let reply = request.bearer_auth(world.owner_token()).send().expect("the server answers");
    assert_eq!((reply.status().as_u16(), world.state(1).as_str()), (404, "ready"));
}

#[test]
fn a_narrowed_diff_says_so_beside_the_approval_and_takes_no_tick_for_unread_lines() {
    let world = World::new();
    let agent = first_revision(&world);
    world.holdbay(&format!("approve 1 {}", agent.id("HEAD"))).ok();
    for name in ["second.txt", "third.txt"] {
        agent.commit_file(name);
        agent.push();
    }
    let commit = format!("?commit={}", agent.id("HEAD"));
    for (query, narrowing, takes_ticks) in [
        ("", "has only what is new since revision 1.", true),
        ("?from=2", "which is not the one that you last reviewed", false),
        (commit.as_str(), "has only commit", false),
    ] {
        let page = world.page(&format!("/changes/1{query}"));
        assert!(page.contains(narrowing) && page.contains("of 5 files."), "{query}");
        assert_eq!(page.contains("id=\"viewed\""), takes_ticks, "{query}");
    }
    assert!(world.page("/changes/1").contains("You have not ticked 3 other files"));
    assert!(!world.page("/changes/1?to=3").contains("An approval covers"));
    assert!(world.page("/changes/1?from=3&to=1").contains("Backwards, from revision 3 to 1"));
    assert!(world.page("/changes/1?from=9").contains("Show the whole change"));
}

#[test]
fn a_tick_does_not_pass_to_a_new_file_whose_name_is_shown_alike() {
    let world = World::new();
    let agent = world.agent("twins");
    let shown = "a\\u{200b}.txt";
    agent.write(shown, "read\n").commit("Spell it out");
    agent.push();
    assert_eq!(tick(&world, &world.json("show 1"), shown), 200);
    agent.write("a\u{200b}.txt", "never read\n").commit("Add its twin");
    agent.push();
    assert_eq!(ticks(&world), json!({ shown: false }));
}

#[test]
fn the_verdict_says_when_the_agent_that_it_waits_for_cannot_come() {
    let world = World::new();
    let (agent, _) = world.pushed("late");
    world.holdbay("request-changes 1 -m Again").ok();
    assert!(!world.page("/changes/1").contains("No agent is at work on this"));
    world.holdbay(&format!("task revoke {}", agent.task_id)).ok();
    let page = world.page("/changes/1");
    assert!(page.contains("No agent is at work on this, since its token was revoked"));
    assert!(page.contains("holdbay run app late --resume=1"));
}

#[test]
fn a_viewer_is_not_asked_for_a_decision() {
    let world = World::new();
    world.pushed("read");
    let page = world.teammate("vera", "viewer").page("/changes/1");
    assert!(page.contains("Ready for a reviewer") && !page.contains("your decision"));
}

#[test]
fn a_page_that_shows_a_replaced_revision_offers_no_approval() {
    let world = World::new();
    let agent = first_revision(&world);
    second_revision(&world, &agent);
    assert!(world.page("/changes/1?to=2").contains("value=\"approve\""));
    let old = world.page("/changes/1?to=1");
    assert!(old.contains("which has been replaced") && !old.contains("value=\"approve"));
}

#[test]
fn a_tick_stays_while_the_files_change_is_the_same() {
    let world = World::new();
    let agent = first_revision(&world);
    let first = world.json("show 1");
    for path in ["shared.txt", "kept.txt", "redone.txt"] {
        assert_eq!(tick(&world, &first, path), 200);
    }
    assert_eq!(tick(&world, &first, "README.md"), 404);
    second_revision(&world, &agent);

    assert_eq!(ticks(&world), json!({ "kept.txt": true, "redone.txt": false, "shared.txt": true }));
    assert_eq!(tick(&world, &first, "redone.txt"), 409, "a stale page ticks nothing");

    agent.git("update-index --chmod=+x kept.txt").ok();
    agent.git("commit --message Executable").ok();
    agent.push();
    assert_eq!(ticks(&world)["kept.txt"], false);
}

#[test]
fn a_repo_can_require_every_file_viewed() {
    let world = World::with_settings("[repos.app.review]\nrequire_viewed = true\n");
    let agent = first_revision(&world);
    let (shown, commit) = (world.json("show 1"), agent.id("HEAD"));
    tick(&world, &shown, "kept.txt");
    for command in [format!("approve 1 {commit}"), format!("promote 1 --approve {commit}")] {
        world.holdbay(&command).exits(1).says("have not ticked: redone.txt, shared.txt");
    }
    tick(&world, &shown, "redone.txt");
    tick(&world, &shown, "shared.txt");
    world.holdbay(&format!("approve 1 {commit}")).ok();
}

#[test]
fn tests_are_listed_by_name() {
    let world = World::new();
    let agent = world.agent("skip");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip");
    agent.push();
    let test = &world.json("show 1")["tests"][0];
    assert_eq!((&test["fate"], &test["name"]), (&json!("disabled"), &json!("tests > doubles")));
    world.holdbay("show 1").ok().says("tests > doubles");
    assert!(world.page("/changes/1").contains("1 disabled"));
}
