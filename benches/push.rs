//! Times a push to Holdbay, until its verdict is printed, beside one to plain `git http-backend`.
//!
//! `cargo bench --bench push -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

mod common;
#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::process::ExitCode;
use std::time::Duration;

use common::{add_project, edited, named_project, race, receive_durably};
use support::{Clone, HttpForge, World};

const ROUNDS: usize = 40;
const MOST_TIMES_PLAIN: f64 = 1.5;
const MOST_IDLE_KIB: u64 = 30_000_000 / 1024;

fn main() -> ExitCode {
    let Some(project) = named_project("push") else { return ExitCode::from(2) };
    let world = World::with_settings("[server]");
    receive_durably(&add_project(&world, &project));
    let forge = HttpForge::start(&world.path(""), None);
    let plain = format!("{}/project.git", forge.url);
    let agent = world.agent_for("project bench");
    let commits = agent.git("rev-list --count HEAD").ok().line();
    let idle_before = idle_memory(&world);

    let [ours, theirs] = time_pushes(&agent, [&agent.url, &plain]);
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

/// Each round makes a new commit on the base, and pushes it to both.
fn time_pushes(agent: &Clone, remotes: [&str; 2]) -> [Duration; 2] {
    let files = agent.git("ls-files *.rs").ok().stdout;
    let base = agent.id("HEAD");
    race(ROUNDS, |round, side| {
        if side == round % 2 {
            agent.git(&format!("reset --hard {base}")).ok();
            for file in files.lines().cycle().skip(round * 3).take(3) {
                let text = fs::read_to_string(agent.path.join(file)).unwrap();
                agent.write(file, edited(&text, round));
            }
            agent.commit(&format!("Round {round}"));
        }
        move || {
            let push = agent.git(&format!("push --force {} HEAD", remotes[side]));
            push.ok().says(["Waiting for a person", "HEAD -> bench"][side])
        }
    })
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
