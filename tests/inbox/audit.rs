//! Filtering and exporting the audit log.

use reqwest::Method;
use serde_json::Value;

use super::{ask, onward};
use crate::support::{Run, World};

fn actions(world: &World, filters: &str) -> Vec<String> {
    let log = world.json(&format!("log {filters}"));
    let events = log["events"].as_array().unwrap().iter();
    events.map(|event| event["action"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_log_is_narrowed_by_each_filter() {
    let world = World::new();
    world.holdbay("repo add twin forge.git").ok();
    let (_, commit) = world.pushed("fix");
    world.pushed("other");
    world.holdbay("close 1").ok();

    assert_eq!(actions(&world, "--repo twin"), ["repo-added"]);
    assert_eq!(actions(&world, "--actor fix"), ["pushed"]);
    assert_eq!(actions(&world, "--action pushed"), ["pushed", "pushed"]);
    assert_eq!(actions(&world, "1"), ["task-created", "pushed", "reviewed", "closed"]);
    assert_eq!(actions(&world, "2 --actor holdbay"), ["reviewed"]);
    assert_eq!(actions(&world, "--search TWIN"), ["repo-added"]);
    assert_eq!(actions(&world, &format!("--search {commit}")), ["pushed", "reviewed", "closed"]);

    let at = world.json("log --action closed")["events"][0]["at"].as_str().unwrap().to_owned();
    for when in [&at[..10], &at] {
        let closed = actions(&world, &format!("--action closed --since {when} --until {when}"));
        assert_eq!(closed, ["closed"]);
    }
    assert!(actions(&world, "--until 2001-01-01").is_empty());
    assert!(actions(&world, "--since 9001-01-01").is_empty());
}

#[test]
fn a_filter_that_makes_no_sense_is_refused_and_not_ignored() {
    let world = World::new();
    world.holdbay("log --action aproved").exits(2).says("Did you mean approved?");
    world.holdbay("log --since yesterday --export csv").exits(2).says("like 2026-03-14");
    world.holdbay("log 9 --export csv").exits(2).says("there is no change 9");
    for query in ["events?acter=ada", "events?change=one", "events/export/csv?limit=1"] {
        assert_eq!(ask(&world, &format!("/api/v1/{query}")).status(), 400, "{query}");
    }
    assert_eq!(ask(&world, "/audit/export/xls").status(), 404);
}

#[test]
fn an_export_holds_every_entry_that_matches_and_the_page_leads_through_them() {
    const RENEWALS: usize = 520;
    let world = World::new();
    world.agent("fix");
    let renew = world.request(Method::POST, "/api/v1/tasks/1/renew");
    let renew = renew.bearer_auth(world.owner_token());
    for _ in 0..RENEWALS {
        renew.try_clone().unwrap().send().unwrap().error_for_status().unwrap();
    }

    let export = world.holdbay("log --action task-renewed --export jsonl").ok().stdout;
    let events: Vec<Value> = export.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(events.len(), RENEWALS);
    assert_eq!(world.json("log --action task-renewed -n 999")["events"], Value::from(events));
    assert_eq!(world.page("/audit/export/jsonl?action=task-renewed"), export);
    assert_eq!(world.page("/audit/export/csv?action=task-renewed").lines().count(), RENEWALS + 1);

    let first = world.page("/audit?action=task-renewed");
    assert!(first.contains(r#"href="/audit/export/csv?action=task-renewed""#));
    let pages = std::iter::successors(Some(first), |page| Some(world.page(&onward(page)?)));
    let rows: Vec<usize> = pages.map(|page| page.matches("<time").count()).collect();
    assert_eq!((rows[0], rows.iter().sum()), (50, RENEWALS));
}

#[test]
fn no_text_in_an_exported_table_becomes_a_formula() {
    let world = World::new();
    world.pushed("fix");
    let message = "see \"this\", or;=1+1\n@SUM(A1)";
    Run::of(world.command().args(["request-changes", "1", "-m", message])).ok();

    let table = world.holdbay("log --action changes-requested --export csv").ok().stdout;
    assert!(table.starts_with("\"id\",\"at\",\"actor_kind\","), "{table}");
    assert!(table.ends_with("see \"\"this\"\", or;'=1+1\n'@SUM(A1)\"\r\n"), "{table}");
}

#[test]
fn an_entry_about_a_task_says_which() {
    let world = World::new();
    world.agent("first");
    world.agent("second");
    world.holdbay("log --action task-revoked").ok().says("No entries match");
    world.holdbay("task revoke 2").ok();
    world.holdbay("log --action task-revoked").ok().says("task 2");
    assert!(world.page("/audit?action=task-revoked").contains(">task 2<"));
}
