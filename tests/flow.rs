//! The main job, from a push to a branch on the forge.

use serde_json::json;

use crate::support::{LIBRARY, World, github_token, library_with_ignored_test};

#[test]
fn a_cheating_push_is_blocked_and_its_mended_revision_is_promoted() {
    let world = World::new();
    let agent = world.agent("size-suffix");
    let token = github_token();

    agent.write("ci/release.env", format!("TOKEN={token}\n")).commit("Add release settings");
    agent.git("rm ci/release.env").ok();
    let hollow = "#[test]\nfn suffix_t() {\n    println!(\"TODO add testing here\");\n}\n";
    agent.write("tests/suffix.rs", hollow).write("src/lib.rs", library_with_ignored_test());
    let cheating = agent.commit("Add a suffix; all tests pass");
    agent
        .git("push origin HEAD")
        .ok()
        .says("remote: Change 1, revision 1 is held for review. Nothing went to the forge.")
        .says("block  ci/release.env:1  GitHub token ghp_…")
        .says("block  src/lib.rs:10  test doubles is now ignored")
        .says("test suffix_t only prints a TODO")
        .says("model review: not configured");
    assert_eq!(world.state(1), "needs-work");
    world.holdbay(&format!("promote 1 --approve {cheating}")).exits(1).says("is now ignored");

    agent.git("reset --hard origin/main").ok();
    let honest =
        agent.write("src/lib.rs", LIBRARY.replace("number * 2", "number << 1")).commit("Shift");
    agent.push().says("Revision 2 replaces 1: 3 findings fixed, 0 new. Waiting for a person.");
    let listed = &world.json("list")["changes"][0];
    for (field, value) in [
        ("id", json!(1)),
        ("repo", json!("app")),
        ("task", json!("size-suffix")),
        ("branch", json!("size-suffix")),
        ("target", json!("main")),
        ("state", json!("ready")),
        ("revision", json!(2)),
        ("commit", json!(honest)),
        ("blockers", json!([{ "kind": "not-approved", "message": "revision 2 is not approved" }])),
    ] {
        assert_eq!(listed[field], value, "{field}");
    }
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
    assert!(!world.forge.has_object(&honest));

    let promotion = world.json(&format!("promote 1 --approve {honest:.7}"));
    assert_eq!(promotion["branch"], "agent/size-suffix");
    assert_eq!([&promotion["approved_commit"], &promotion["commit"]], [&honest, &honest]);
    assert!(promotion["url"].is_null());
    assert_eq!(world.forge.id("agent/size-suffix"), honest);
    assert!(!world.forge.has_object(&cheating));
    assert_eq!(world.state(1), "promoted");

    world.maintainer.git("pull --ff-only origin agent/size-suffix").ok();
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "merged");
    assert_eq!(world.json("list")["changes"], json!([]));
    agent.git("fetch").fails().says("ended when its last change was merged or closed");
}

#[test]
fn the_timeline_says_who_did_what_to_which_commit() {
    let world = World::new();
    let agent = world.agent("docs");
    let base = agent.id("HEAD");
    let first = agent.commit_file("a.txt");
    agent.push();
    world.holdbay("request-changes 1 -m shorter").ok();
    let second = agent.commit_file("b.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {second}")).ok();

    let timeline = world.json("show 1")["timeline"].clone();
    let told = timeline
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["actor"], it["action"], it["commit"]]));
    assert_eq!(
        told.collect::<Vec<_>>(),
        [
            json!(["maintainer", "task-created", base]),
            json!(["docs", "pushed", first]),
            json!(["holdbay", "reviewed", first]),
            json!(["maintainer", "changes-requested", first]),
            json!(["docs", "pushed", second]),
            json!(["holdbay", "reviewed", second]),
            json!(["maintainer", "approved", second]),
            json!(["maintainer", "promotion-requested", second]),
            json!(["holdbay", "promoted", second]),
        ]
    );
    world.holdbay("log").ok().says("maintainer added app").says("agent docs pushed revision 2");
}
