//! The inbox's order, filters, search and pages.

use super::{ask, onward, values_after};
use crate::support::{Agent, Run, World, library_with_ignored_test, wait_until};

/// The changes that a page lists, from the top.
fn listed(world: &World, route: &str) -> Vec<i64> {
    let ids = values_after(&world.page(route), r#"id="change-"#);
    ids.iter().map(|id| id.parse().unwrap()).collect()
}

fn push_blocked(world: &World, task: &str) -> Agent {
    let agent = world.agent(task);
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip the test");
    agent.push();
    agent
}

#[test]
fn my_turn_comes_first_with_the_longest_wait_on_top() {
    let world = World::new();
    push_blocked(&world, "blocked");
    let (revised, _) = world.pushed("revised");
    let (_, commit) = world.pushed("approved");
    world.pushed("waiting");
    push_blocked(&world, "blocked-later");
    world.pushed("closed");
    world.holdbay("close 6").ok();
    revised.commit_file("more.txt");
    revised.push();
    // It is still a person's turn, so it keeps its place.
    world.holdbay(&format!("approve 3 {commit}")).ok();

    assert_eq!(listed(&world, "/"), [3, 4, 2, 5, 1]);
    assert_eq!(listed(&world, "/?all=true"), [3, 4, 2, 5, 1, 6]);
    assert_eq!(listed(&world, "/?turn=agent"), [5, 1]);
    assert_eq!(listed(&world, "/?turn=ended"), [6]);
    assert_eq!(listed(&world, "/?findings=block"), [5, 1]);
    assert_eq!(listed(&world, "/?findings=none"), [3, 4, 2]);
    let page = world.page("/?findings=block");
    for words in ["<title>(3) Inbox", "1 block", "rules flagged", "model did not run"] {
        assert!(page.contains(words), "{words} in {page}");
    }
}

#[test]
fn a_change_is_found_by_title_repo_task_branch_number_or_commit() {
    let world = World::new();
    world.holdbay("repo add twin forge.git").ok();
    let parser = world.agent("parser");
    let first = parser.write("a.txt", "a\n").commit("Accept 100% of the Größe");
    parser.write("b.txt", "b\n").commit("Go on");
    parser.git("push origin HEAD:feature/units").ok();
    let other = world.agent_for("twin lexer");
    let replaced = other.write("c.txt", "c\n").commit("Accept 1 token");
    other.push();
    other.git("commit --amend --no-edit --date=2001-01-01T00:00:00").ok();
    other.push();

    let searches: [(&str, &[i64]); 12] = [
        ("q=ACCEPT", &[1, 2]),
        ("q=Gr%C3%B6%C3%9Fe+accept", &[1]),
        ("q=lexer", &[2]),
        ("q=twin", &[2]),
        ("q=feature/un", &[1]),
        ("q=%231", &[1]),
        ("q=2", &[2]),
        (&format!("q={first:.8}"), &[1]),
        (&format!("q={replaced}"), &[2]),
        ("q=%25", &[1]),
        ("q=_", &[]),
        ("q=accept&repo=twin", &[2]),
    ];
    for (query, expected) in searches {
        assert_eq!(listed(&world, &format!("/?{query}")), expected, "{query}");
    }
    let page = world.page("/?q=%22%3E%3Cb%3E'%00");
    assert!(page.contains("Clear the filters") && !page.contains("<b>"), "{page}");
}

#[test]
fn a_bad_address_is_explained() {
    let world = World::new();
    let long = format!("/?q={}", "word+".repeat(13));
    let cases = [
        ("/?turn=yours", "expected one of"),
        ("/?page=0", "nonzero"),
        ("/?repo=a/b", "cannot be a repo"),
        (&long, "at most 12 words"),
    ];
    for (route, words) in cases {
        let reply = ask(&world, route);
        assert_eq!(reply.status(), 400, "{route}");
        let page = reply.text().unwrap();
        assert!(page.contains(words), "{page}");
    }
}

#[test]
fn a_long_inbox_comes_in_pages_that_keep_their_filter() {
    let world = World::new();
    let agent = world.agent("many");
    for number in 1..=52 {
        agent.git(&format!("switch --create part-{number} origin/main")).ok();
        agent.commit_file(&format!("{number}.txt"));
        agent.push();
    }
    world.pushed("unrelated");

    assert_eq!(listed(&world, "/?q=many"), (1..=50).collect::<Vec<_>>());
    let next = onward(&world.page("/?q=many")).unwrap();
    assert_eq!(listed(&world, &next), [51, 52]);
    assert_eq!(onward(&world.page(&next)), None);
    assert!(world.page("/?page=4294967295").contains("Go to the first page"));
}

#[test]
fn the_pulse_changes_with_news_and_only_then() {
    let world = World::new();
    let pulse = || world.page("/pulse");
    let empty = pulse();
    let (_, commit) = world.pushed("fix");
    world.surveyed();
    let pushed = pulse();
    assert_ne!(pushed, empty);
    world.holdbay("repo sync app").ok();
    assert_eq!(pulse(), pushed);
    world.holdbay(&format!("approve 1 {commit}")).ok();
    let approved = pulse();
    assert_ne!(approved, pushed);

    std::fs::rename(world.path("forge.git"), world.path("away.git")).unwrap();
    world.holdbay("repo sync app").fails();
    assert_ne!(pulse(), approved);
    for route in ["/", "/repos", "/repos/app"] {
        assert!(world.page(route).contains("cannot be read from its forge"), "{route}");
    }
}

#[test]
fn a_stuck_agent_is_shown_with_its_reason() {
    let world = World::new();
    let (pushed, _) = world.pushed("pushed");
    for (agent, reason) in [(&pushed, "The <b>fixture is gone"), (&world.agent("idle"), "No spec")]
    {
        let stuck = ["agent", "stuck", "-m", reason];
        Run::of(world.command().current_dir(&agent.path).args(stuck)).ok();
    }
    let page = world.page("/");
    for words in ["fixture is gone", "No spec", "<title>(2) Inbox"] {
        assert!(page.contains(words), "{words} in {page}");
    }
    assert!(!page.contains("<b>"));
}

#[test]
fn an_agent_that_is_stuck_before_its_first_push_is_counted_and_found() {
    let world = World::new();
    let (agent, stuck) = (world.agent("idle"), ["agent", "stuck", "-m", "No spec"]);
    Run::of(world.command().current_dir(&agent.path).args(stuck)).ok();

    let page = world.page("/");
    assert!(page.contains("Yours <span>1<") && !page.contains("card guide"), "{page}");
    assert!(world.page("/?turn=agent").contains("Yours <span>1<"));
    for (query, is_shown) in [("q=APP+idl", true), ("q=other", false), ("turn=agent", false)] {
        assert_eq!(world.page(&format!("/?{query}")).contains("No spec"), is_shown, "{query}");
    }
}

#[test]
fn a_change_that_waits_for_an_agent_with_no_token_says_so() {
    let world = World::new();
    push_blocked(&world, "blocked");
    world.pushed("ready");
    let renewable = |page: &str| values_after(page, r#"data-renew=""#);
    assert!(!world.page("/").contains("cannot go on"));

    world.holdbay("task renew 2 --ttl 1ms").ok();
    world.holdbay("task renew 1 --ttl 1ms").ok();
    wait_until("the token has expired", || world.page("/").contains("token has expired"));
    assert_eq!(renewable(&world.page("/")), ["1"]);
    let as_viewer = world.teammate("vic", "viewer").page("/");
    assert!(renewable(&as_viewer).is_empty() && !as_viewer.contains("Your turn"));

    world.holdbay("task revoke 1").ok();
    let page = world.page("/");
    assert!(page.contains("token was revoked") && renewable(&page).is_empty(), "{page}");
}

#[test]
fn a_change_that_came_back_with_a_reply_alone_does_not_pass_for_ready() {
    let world = World::new();
    let agent = push_blocked(&world, "blocked");
    world.holdbay(&format!("comment 1 --finding {}", world.fingerprint(1))).ok();
    agent.tells("reply 1", "The task asks for that.").ok();
    let page = world.page("/?turn=mine");
    assert!(page.contains(">Replied<") && !page.contains(">Ready<"), "{page}");
}
