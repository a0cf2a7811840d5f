//! `/metrics` follows what happens, and nobody's words get into it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use reqwest::Method;

use crate::support::model::{Api, ScriptedModel};
use crate::support::{World, library_with_ignored_test, wait_until};

/// Each series as it is written, with its value.
fn scrape(world: &World) -> BTreeMap<String, f64> {
    let text = world.page("/metrics");
    assert!(text.ends_with("# EOF\n"));
    let samples = text.lines().filter(|line| !line.starts_with('#'));
    let sample = |line: &str| {
        let (series, value) = line.rsplit_once(' ').unwrap();
        (series.to_owned(), value.parse().unwrap())
    };
    samples.map(sample).collect()
}

#[track_caller]
fn wait_for(world: &World, series: &str, value: u32) {
    let series = format!("holdbay_{series}");
    wait_until(&format!("{series} is {value}"), || {
        scrape(world).get(&series) == Some(&value.into())
    });
}

#[test]
fn they_follow_pushes_reviews_waits_and_promotions() {
    let world = World::new();
    wait_for(&world, r#"pushes_total{outcome="accepted"}"#, 0);
    let (patient, commit) = world.pushed("fix");
    let cheat = world.agent("skip");
    cheat.write("src/lib.rs", library_with_ignored_test()).commit("Skip a test");
    cheat.push();
    cheat.git("push origin HEAD:refs/tags/v1").fails();
    let waiting = patient.starts_waiting(&world);
    for (series, value) in [
        (r#"pushes_total{outcome="accepted"}"#, 2),
        (r#"pushes_total{outcome="refused"}"#, 1),
        (r#"reviews_total{check="rules",status="passed"}"#, 1),
        (r#"reviews_total{check="rules",status="flagged"}"#, 1),
        (r#"review_duration_seconds_count{check="rules"}"#, 2),
        (r#"open_changes{state="ready"}"#, 1),
        (r#"open_changes{state="needs-work"}"#, 1),
        (r#"http_requests_total{route="/api/v1/tasks",method="POST",status="200"}"#, 2),
        (r#"http_request_duration_seconds_count{route="/git/{repo}/git-receive-pack"}"#, 3),
        ("live_tasks", 2),
        ("waiting_agents", 1),
        // The agent's, and that of the scrape.
        ("http_connections", 2),
    ] {
        wait_for(&world, series, value);
    }

    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    waiting.ends_with("promoted");
    world.holdbay("task revoke 2").ok();
    fs::rename(&world.forge.path, world.path("away")).unwrap();
    world.holdbay("repo sync app").fails();
    for (series, value) in [
        (r#"promotions_total{outcome="done"}"#, 1),
        (r#"promotions_total{outcome="failed"}"#, 0),
        (r#"open_changes{state="ready"}"#, 0),
        ("live_tasks", 1),
        ("waiting_agents", 0),
        ("failing_mirrors", 1),
    ] {
        wait_for(&world, series, value);
    }
    if cfg!(target_os = "linux") {
        assert!(scrape(&world)["process_resident_memory_bytes"] > 1e6);
    }
}

#[test]
fn a_job_shows_and_ages_until_it_is_done() {
    let model = ScriptedModel::start(Api::Chat);
    let world = World::with_settings(&model.settings(""));
    model.hold();
    world.pushed("fix");
    wait_for(&world, r#"jobs{kind="check"}"#, 1);
    wait_until("it has aged", || scrape(&world)["holdbay_oldest_job_age_seconds"] > 0.0);

    model.release();
    wait_for(&world, r#"reviews_total{check="model",status="passed"}"#, 1);
    wait_for(&world, r#"jobs{kind="check"}"#, 0);
    wait_for(&world, "oldest_job_age_seconds", 0);
}

#[test]
fn no_request_adds_a_word_of_its_own() {
    let world = World::new();
    world.pushed("marmalade");
    for route in
        ["/marmalade", "/api/v1/marmalade", "/git/marmalade/marmalade", "/grants/marmalade"]
    {
        for method in [Method::GET, "MARMALADE".parse().unwrap()] {
            world.request(method, &format!("{route}?marmalade")).send().unwrap();
        }
    }
    wait_for(&world, r#"http_requests_total{route="other",method="other",status="401"}"#, 2);
    assert!(!world.page("/metrics").to_lowercase().contains("marmalade"));
}

#[test]
fn the_manual_lists_each_of_them() {
    let world = World::new();
    world.pushed("fix");
    let text = world.page("/metrics");
    let offered = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '));
    let mut offered: BTreeSet<String> = offered
        .map(|(name, kind)| format!("{name}{}", if kind == "counter" { "_total" } else { "" }))
        .collect();
    // Only Linux has it.
    offered.insert("process_resident_memory_bytes".to_owned());

    let rows =
        include_str!("../../docs/serving.md").lines().filter_map(|it| it.strip_prefix("| `"));
    let listed = rows.filter_map(|row| Some(row.split_once('`')?.0.to_owned()));
    let listed = listed.filter(|name| name.starts_with("holdbay_") || name.starts_with("process_"));
    assert_eq!(offered, listed.collect());
}
