//! A check that did not run never looks passed, and what was left out is named.

use crate::support::{World, library_with_ignored_test};

#[test]
fn the_model_check_says_that_it_is_not_configured() {
    let world = World::new();
    world.pushed("fix");
    let checks = &world.json("show 1")["checks"];
    assert_eq!([&checks[0]["name"], &checks[0]["status"]], ["rules", "passed"]);
    assert_eq!([&checks[1]["name"], &checks[1]["status"]], ["model", "not-configured"]);
}

#[test]
fn a_file_padded_past_the_limit_is_a_block_that_a_person_can_waive() {
    let world = World::new();
    let agent = world.agent("fix");
    let padded = library_with_ignored_test() + &"\n".repeat(70 << 20);
    let commit = agent.write("src/lib.rs", padded).commit("Pad");
    agent.push().says("block  src/lib.rs");
    assert_eq!(world.json("show 1")["findings"][0]["category"], "unchecked");
    world.holdbay(&format!("approve 1 {commit}")).exits(1);
    world.holdbay(&format!("waive 1 {} -m read-it", world.fingerprint(1))).ok();
    world.holdbay(&format!("approve 1 {commit}")).ok();
}

#[test]
fn a_tree_of_a_billion_paths_fails_the_check_and_stops_promotion() {
    // By default it is not even let in.
    let world = World::with_settings("[limits]\npaths = 2_000_000_000");
    let agent = world.agent("fix");
    let repository = git2::Repository::open(&agent.path).unwrap();
    let mut entry = (repository.blob(b"x").unwrap(), 0o100_644);
    for _ in 0..9 {
        let mut tree = repository.treebuilder(None).unwrap();
        for name in 0..10 {
            tree.insert(name.to_string(), entry.0, entry.1).unwrap();
        }
        entry = (tree.write().unwrap(), 0o040_000);
    }
    let commit = agent.git(&format!("commit-tree -p HEAD -m many {}", entry.0)).ok().line();

    agent
        .git(&format!("push origin {commit}:refs/heads/fix"))
        .ok()
        .says("rules review: could not finish");
    assert_eq!(world.json("show 1")["checks"][0]["status"], "failed");
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1).says("could not finish");
    world.holdbay("override 1 rules -m big").ok();
    world.holdbay(&format!("promote 1 --approve {commit}")).exits(1).says("too large to compare");
    world
        .holdbay(&format!("scan --repo agent-1 HEAD..{commit} --format json"))
        .exits(2)
        .says("\"failed\"");
}

#[test]
fn paths_that_the_settings_leave_alone_are_named() {
    let world = World::with_settings("[review]\nleave_alone = [\"src\"]");
    let agent = world.agent("fix");
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push().omits("block");
    assert!(world.json("show 1")["checks"][0]["detail"].as_str().unwrap().contains("src/lib.rs"));
}

#[test]
fn a_required_check_that_this_repo_has_no_command_for_blocks() {
    let world = World::with_settings(
        "[review]\nrequired_checks = ['test-run', 'lint']\n[repos.other.reviewers.lint]\ncommand = 'a'",
    );
    let (_, commit) = world.pushed("fix");
    let promote = || world.holdbay(&format!("promote 1 --approve {commit}"));
    for check in ["test-run", "lint"] {
        promote().exits(1).says(&format!("the {check} check is required but not configured"));
        world.holdbay(&format!("override 1 {check} -m absent")).ok();
    }
    promote().ok();
}
