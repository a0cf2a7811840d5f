//! Times the inbox with 100 open changes and with 10,000, on two servers that take turns.
//!
//! `cargo bench --bench inbox`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

#[expect(dead_code, reason = "other benchmarks use the rest")]
mod common;
#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use common::median;
use reqwest::Method;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use support::{World, library_with_ignored_test};

const SIZES: [usize; 2] = [100, 10_000];
/// How many changes are pushed. The rest are copies of their rows.
const PUSHED: usize = 20;
const PAGE_SIZE: usize = 50;
const WARM_UPS: usize = 20;
const ROUNDS: usize = 200;
const MOST_TIMES_SMALL: f64 = 2.0;

/// Each table that a change has rows in, and what makes copy `n` of a row its own. Each pushed
/// change has one task and one revision, so all three kinds of id move on by the same `shift`.
const TABLES: [(&str, &str); 9] = [
    ("tasks", "id = id + shift, token_hash = token_hash || n"),
    (
        "changes",
        "id = id + shift, task_id = task_id + shift, place = place - sign(place) * n * 600000",
    ),
    ("revisions", "id = id + shift, change_id = change_id + shift"),
    ("revision_commits", "revision_id = revision_id + shift"),
    ("checks", "revision_id = revision_id + shift"),
    ("findings", "revision_id = revision_id + shift"),
    ("surveys", "change_id = change_id + shift"),
    ("touched_paths", "change_id = change_id + shift"),
    ("trial_merges", "change_id = change_id + shift, other_id = other_id + shift"),
];

fn main() -> ExitCode {
    let worlds = SIZES.map(world_with);
    let last_pages = SIZES.map(|size| format!("/?page={}", size / PAGE_SIZE));
    println!("Median of {ROUNDS} requests, with {} open changes and with {}", SIZES[0], SIZES[1]);
    let first = compare("first page", &worlds, ["/", "/"], PAGE_SIZE);
    compare("last page", &worlds, last_pages.each_ref().map(String::as_str), PAGE_SIZE);
    // A word that no change has is the worst case: each title, task and branch is read.
    compare("search", &worlds, ["/?q=absent", "/?q=absent"], 0);
    compare("poll", &worlds, ["/pulse", "/pulse"], 0);
    println!("The first page may take at most {MOST_TIMES_SMALL} times as long.");
    if first <= MOST_TIMES_SMALL { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A quarter of the changes are blocked, and the others conflict with one another in threes.
fn world_with(size: usize) -> World {
    let world = World::on_sqlite("");
    world.add_list();
    for number in 1..=PUSHED {
        let task = format!("task-{number:02}");
        if number % 4 == 0 {
            let agent = world.agent(&task);
            agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip the test");
            agent.push();
        } else {
            world.pushed_line(&task, number / 4 * 10 + 1);
        }
    }
    world.surveyed();
    tokio::runtime::Runtime::new().unwrap().block_on(multiply(&world, size / PUSHED));
    assert_eq!(world.json("list")["changes"].as_array().unwrap().len(), size);
    world
}

async fn multiply(world: &World, times: usize) {
    let url = format!("sqlite://{}", world.path("data/holdbay.db").display());
    let mut database = SqliteConnection::connect(&url).await.unwrap();
    for (table, own_values) in TABLES {
        let statements = format!(
            "CREATE TEMP TABLE copies AS
                 WITH RECURSIVE numbers(n) AS
                     (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {times})
                 SELECT {table}.*, n, n * {PUSHED} AS shift FROM {table}, numbers;
             UPDATE copies SET {own_values};
             ALTER TABLE copies DROP COLUMN n;
             ALTER TABLE copies DROP COLUMN shift;
             INSERT INTO {table} SELECT * FROM copies;
             DROP TABLE copies;"
        );
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut database).await.unwrap();
    }
    database.close().await.unwrap();
}

/// Prints both times, and returns the second as a multiple of the first.
fn compare(label: &str, worlds: &[World; 2], routes: [&str; 2], rows: usize) -> f64 {
    // Copies of a request share its connection, so connecting is not part of the time.
    let requests = [0, 1].map(|side| {
        worlds[side].request(Method::GET, routes[side]).bearer_auth(worlds[side].owner_token())
    });
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UPS + ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            let (request, started) = (requests[side].try_clone().unwrap(), Instant::now());
            let page = request.send().unwrap().error_for_status().unwrap().text().unwrap();
            times[side].extend((round >= WARM_UPS).then(|| started.elapsed()));
            assert_eq!(page.matches(r#"id="change-"#).count(), rows, "{}", routes[side]);
        }
    }
    let [small, large] = times.map(median);
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    println!("  {label:<16} {small:>9.2?} {large:>9.2?}  {ratio:.2} times");
    ratio
}
