//! Times a push to Holdbay, until its verdict is printed, beside one to plain `git http-backend`.
//!
//! `cargo bench --bench push -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use support::{Clone, HttpForge, World};

const WARM_UPS: usize = 3;
const ROUNDS: usize = 40;
const MOST_TIMES_PLAIN: f64 = 1.5;
const MOST_IDLE_KIB: u64 = 30_000_000 / 1024;

fn main() -> ExitCode {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("Name a clone of a Rust project: cargo bench --bench push -- PATH");
        return ExitCode::from(2);
    };
    let world = World::with_settings("[server]");
    let project = fs::canonicalize(project).unwrap();
    let (plain, _forge) = plain_remote(&world, &project);
    world.holdbay("repo add project plain.git").ok();
    let agent = world.agent_for("project bench");
    let commits = agent.git("rev-list --count HEAD").ok().line();
    let idle_before = idle_memory(&world);

    let [ours, theirs] = time_pushes(&agent, [&agent.url, &plain]).map(median);
    let ratio = ours.as_secs_f64() / theirs.as_secs_f64();
    let idle_after = idle_memory(&world);

    println!("{ROUNDS} pushes of a 3-file commit to a project of {commits} commits");
    println!("  git http-backend  {theirs:.1?}");
    println!("  Holdbay           {ours:.1?}, {ratio:.2} times that (at most {MOST_TIMES_PLAIN})");
    println!(
        "  idle memory       {idle_before} KiB before, {idle_after} KiB after (at most {MOST_IDLE_KIB})"
    );
    println!(
        "  of which its own  {} KiB; the rest is mapped from files",
        memory(&world, "RssAnon:")
    );
    if ratio <= MOST_TIMES_PLAIN && idle_after <= MOST_IDLE_KIB {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// A copy of the project's default branch that syncs objects and refs to disk, as Holdbay does.
fn plain_remote(world: &World, project: &Path) -> (String, HttpForge) {
    let copy = Clone::at(world.path("plain.git"));
    let mut clone = copy.command();
    clone
        .args(["clone", "--bare", "--no-local", "--single-branch", "--no-tags"])
        .arg(project)
        .arg(".");
    support::Run::of(&mut clone).ok();
    copy.git("config core.fsync committed,reference").ok();
    copy.git("config receive.autogc false").ok();
    let forge = HttpForge::start(&world.path(""), None);
    (format!("{}/plain.git", forge.url), forge)
}

/// Each round makes a new commit on the base and pushes it to both, taking turns to go first.
fn time_pushes(agent: &Clone, remotes: [&str; 2]) -> [Vec<Duration>; 2] {
    let files = agent.git("ls-files *.rs").ok().stdout;
    let files: Vec<&str> = files.lines().collect();
    let base = agent.id("HEAD");
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UPS + ROUNDS {
        agent.git(&format!("reset --hard {base}")).ok();
        for file in files.iter().cycle().skip(round * 3).take(3) {
            let text = fs::read_to_string(agent.path.join(file)).unwrap();
            agent.write(file, edited(&text, round));
        }
        agent.commit(&format!("Round {round}"));
        for side in [round % 2, 1 - round % 2] {
            let started = Instant::now();
            let push = agent.git(&format!("push --force {} HEAD", remotes[side]));
            times[side].extend((round >= WARM_UPS).then(|| started.elapsed()));
            push.ok().says(["Waiting for a person", "HEAD -> bench"][side]);
            // What one side does after its reply must not be counted against the other.
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    times
}

/// Adds a statement to the file's middle function, be that code or a test, and a function at its end.
fn edited(source: &str, round: usize) -> String {
    let mut lines: Vec<String> = source.lines().map(str::to_owned).collect();
    let opens_function = |line: &&mut String| line.contains("fn ") && line.ends_with('{');
    let mut openings: Vec<&mut String> = lines.iter_mut().filter(opens_function).collect();
    let middle = openings.len() / 2;
    if let Some(opening) = openings.get_mut(middle) {
        **opening = format!("{opening}\n        added({round});");
    }
    format!("{}\n\nfn added(count: u64) -> u64 {{\n    count + {round}\n}}\n", lines.join("\n"))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The server's resident memory in KiB, once it has had a moment to fall idle.
fn idle_memory(world: &World) -> u64 {
    std::thread::sleep(Duration::from_secs(5));
    memory(world, "VmRSS:")
}

fn memory(world: &World, field: &str) -> u64 {
    let status =
        fs::read_to_string(format!("/proc/{}/status", world.server.id().as_raw_pid())).unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    resident.trim().trim_end_matches(" kB").parse().unwrap()
}
