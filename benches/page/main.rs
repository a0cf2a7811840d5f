//! Times a change's page beside Gitea's page for the same pull request.
//!
//! `cargo bench --bench page -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

mod edits;
mod gitea;
#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};

use edits::Edit;
use gitea::Gitea;
use support::World;

const FILES: usize = 50;
/// The first also pays for whatever a server sets up once, and is reported apart.
const CHANGES: usize = 8;
const HUGE_FILES: usize = 5000;
const LEAST_TIMES_AS_FAST: f64 = 3.0;

/// How long Holdbay took, and how long Gitea did.
type Times = [Duration; 2];

fn main() -> ExitCode {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("Name a clone of a project: cargo bench --bench page -- PATH");
        return ExitCode::from(2);
    };
    let Some(changes) = edits::from_history(Path::new(&project), CHANGES, FILES) else {
        println!("Its history has too few edits for {CHANGES} changes of {FILES} source files.");
        return ExitCode::from(2);
    };
    let Some(gitea) = Gitea::start() else {
        println!("Gitea is missing. Put it on the PATH, or set GITEA to its program.");
        return ExitCode::from(2);
    };
    let world = World::without_repo("");
    propose(&world, &gitea, &changes);

    let client = Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap();
    let token = world.owner_token();
    let ours = |route: &str| client.get(format!("{}{route}", world.server.url)).bearer_auth(&token);
    let view = |number: usize, turn: usize| {
        let mut requests = [ours(&format!("/changes/{number}")), gitea.files_of(number)];
        requests.rotate_left(turn % 2);
        let mut replies = requests.map(fetch);
        replies.rotate_left(turn % 2);
        ensure_alike(&replies[0].1, &replies[1].1);
        replies.map(|(time, _)| time)
    };

    println!("{CHANGES} changes of {FILES} files each, medians");
    report("first page after a start", &[view(1, 0)]);
    let (mut first, mut repeated) = (Vec::new(), Vec::new());
    for number in 2..=CHANGES {
        first.push(view(number, number));
        repeated.push(view(number, number + 1));
    }
    let ratios = [report("first view", &first), report("repeated view", &repeated)];
    println!("  (each of those two at least {LEAST_TIMES_AS_FAST} times)");

    propose_huge_change(&world, &changes[0]);
    let address = format!("/changes/{}", CHANGES + 1);
    let (opening, page) = fetch(ours(&address));
    assert_eq!(page.matches("class=\"card file\"").count(), HUGE_FILES);
    let last: Vec<String> = (HUGE_FILES - 25..HUGE_FILES).map(|index| index.to_string()).collect();
    let (loading, _) = fetch(ours(&format!("{address}/files?indexes={}", last.join(","))));
    println!(
        "A change of {HUGE_FILES} files opens in {opening:.1?}, and 25 more load in {loading:.1?}"
    );

    if ratios.iter().all(|&ratio| ratio >= LEAST_TIMES_AS_FAST) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Gives both servers the same commits. Each change has a folder, and a number from 1 on both.
fn propose(world: &World, gitea: &Gitea, changes: &[Vec<Edit>]) {
    for (number, edits) in (1..).zip(changes) {
        for edit in edits {
            world.maintainer.write(format!("{number}/{}", edit.path), &edit.before);
        }
    }
    world.maintainer.commit("Add the files as they were");
    world.maintainer.push();
    world.holdbay("repo add app forge.git").ok();
    gitea.push(&world.maintainer);
    for (number, edits) in (1..).zip(changes) {
        let branch = format!("change-{number}");
        let agent = world.agent(&branch);
        for edit in edits {
            agent.write(format!("{number}/{}", edit.path), &edit.after);
        }
        agent.commit("Edit the files");
        agent.push();
        gitea.push(&agent);
        gitea.open_pull_request(&branch);
    }
}

/// Copies of the shortest files, whose review is soon over. A last line makes each a new blob.
fn propose_huge_change(world: &World, edits: &[Edit]) {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.after.len());
    edits.truncate(10);
    let write_all = |clone: &support::Clone, version: fn(&Edit) -> &[u8]| {
        for (copy, edit) in edits.iter().cycle().take(HUGE_FILES).enumerate() {
            let content = [version(edit), format!("// {copy}\n").as_bytes()].concat();
            clone.write(format!("huge/{}/{}", copy / edits.len(), edit.path), content);
        }
        clone.commit("Write many files");
        clone.push();
    };
    write_all(&world.maintainer, |edit| &edit.before);
    world.holdbay("repo sync app").ok();
    write_all(&world.agent("huge"), |edit| &edit.after);
}

/// From sending the request to having all of the reply.
fn fetch(request: RequestBuilder) -> (Duration, String) {
    // What one side does after its reply must not be counted against the other.
    std::thread::sleep(Duration::from_millis(200));
    let started = Instant::now();
    let page = request.send().unwrap().error_for_status().unwrap().text().unwrap();
    (started.elapsed(), page)
}

/// Both pages must hold the whole diff, in colour. Their ways of pairing lines differ a little.
fn ensure_alike(ours: &str, theirs: &str) {
    let count =
        |page: &str, marks: [&str; 2]| marks.map(|it| page.matches(it).count()).iter().sum();
    let our_rows: usize = count(ours, ["<tr class=\"added", "<tr class=\"removed"]);
    let their_rows: usize = count(theirs, ["<tr class=\"add-code", "<tr class=\"del-code"]);
    assert!(!ours.contains(" data-unloaded"), "Holdbay left a file for later");
    assert!(our_rows.abs_diff(their_rows) * 10 < our_rows, "{our_rows} and {their_rows} rows");
    assert!(ours.contains("class=\"as-keyword\"") && theirs.contains("class=\"k\""), "no colour");
}

/// Prints one line, and returns how many times as fast Holdbay was.
fn report(what: &str, times: &[Times]) -> f64 {
    let [ours, theirs] = [0, 1].map(|side| {
        let mut times: Vec<Duration> = times.iter().map(|both| both[side]).collect();
        times.sort();
        times[times.len() / 2]
    });
    let ratio = theirs.as_secs_f64() / ours.as_secs_f64();
    println!("  {what:25} Gitea {theirs:8.1?}   Holdbay {ours:8.1?}, {ratio:.1} times as fast");
    ratio
}
