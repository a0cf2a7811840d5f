//! A thread stays with its code, whatever the agent pushes.

use serde_json::Value;

use super::{numbers, pushed_numbers, threads};
use crate::support::{LIBRARY, World};

/// Where each thread is in the newest revision. A place that is only the nearest has a tilde.
fn places(world: &World) -> Vec<String> {
    let place = |it: &Value| {
        let near = if it["outdated"] == true { "~" } else { "" };
        let place =
            format!("{near}{} {}:{}-{}", it["side"], it["path"], it["start_line"], it["end_line"]);
        place.replace('"', "").replace(":null-null", "")
    };
    threads(world).iter().map(place).collect()
}

#[test]
fn a_thread_follows_its_lines_through_an_amend_and_a_rename() {
    let world = World::new();
    let agent = pushed_numbers(&world);
    for place in ["a.txt:2-3", "a.txt:8", "a.txt"] {
        world.holdbay(&format!("comment 1 {place} -m Look")).ok();
    }

    agent.write("a.txt", format!("top\n{}", numbers().replace("line 8", "eight")));
    agent.git("commit --all --amend --no-edit").ok();
    agent.push();
    assert_eq!(places(&world), ["new a.txt:3-4", "~new a.txt:9-9", "new a.txt"]);
    world.holdbay("show 1").ok().says("On a.txt:9, outdated").says("> line 8");

    agent.git("rm a.txt").ok();
    agent.write("docs/b.txt", numbers().replace("line 1\n", "")).commit("Move");
    agent.push();
    assert_eq!(places(&world), ["new docs/b.txt:1-2", "new docs/b.txt:7-7", "new docs/b.txt"]);

    agent.git("rm docs/b.txt").ok();
    agent.commit_file("unrelated.txt");
    agent.push();
    assert_eq!(places(&world), ["~new a.txt"; 3]);
    assert_eq!(threads(&world)[0]["excerpt"], "line 2\nline 3");
}

#[test]
fn threads_on_both_sides_follow_a_rebase() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.write("src/lib.rs", LIBRARY.replace("double(2), 4", "double(3), 6")).commit("Test three");
    agent.push();
    world.holdbay("comment 1 src/lib.rs:11 --old -m Keep").ok();
    world.holdbay("comment 1 src/lib.rs:11 -m Add").ok();
    assert!(threads(&world)[0]["excerpt"].as_str().unwrap().contains("double(2)"));

    world.maintainer.write("src/lib.rs", format!("//! Sums.\n\n{LIBRARY}")).commit("Explain");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    agent.git("pull --rebase origin main").ok();
    agent.push();
    assert_eq!(places(&world), ["old src/lib.rs:13-13", "new src/lib.rs:13-13"]);
}

#[test]
fn a_page_gets_each_place_in_the_two_commits_that_it_compares() {
    let world = World::new();
    let agent = pushed_numbers(&world);
    let first = agent.id("HEAD");
    world.holdbay("comment 1 a.txt:8 -m Spell").ok();
    let text = format!("top\n{}", numbers().replace("line 8", "eight"));
    let second = agent.write("a.txt", text).commit("Spell it");
    agent.push();

    for (columns, place) in [
        (format!("new={first}"), r#""new" data-start="8" data-end="8""#),
        (format!("old={first}&new={second}"), r#""old" data-start="8" data-end="8""#),
        (format!("new={second}"), r#""new" data-start="9" data-end="9" data-nearest"#),
    ] {
        let section = world.page(&format!("/changes/1/conversation?{columns}"));
        assert!(section.contains(&format!("data-column={place}")), "{section}");
        assert!(section.contains("Code changed"));
    }
}
