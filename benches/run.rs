//! Times `holdbay run … -- true` under bubblewrap, beside a clone of the same repo from the gateway.
//!
//! `cargo bench --bench run -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use support::{Clone, Run, World};

const WARM_UPS: usize = 3;
const ROUNDS: usize = 30;
const MOST_TIMES_A_CLONE: f64 = 1.5;

fn main() -> ExitCode {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("Name a clone of a project: cargo bench --bench run -- PATH");
        return ExitCode::from(2);
    };
    let world = World::new();
    let mut copy = Clone::at(world.path("project.git")).command();
    copy.args(["clone", "--bare", "--no-local", "--single-branch", "--no-tags"]);
    Run::of(copy.arg(fs::canonicalize(project).unwrap()).arg(".")).ok();
    world.holdbay("repo add project project.git").ok();
    let agent = world.agent_for("project plain");
    let commits = agent.git("rev-list --count HEAD").ok().line();

    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UPS + ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            let time = if side == 0 { time_run(&world) } else { time_clone(&world, &agent.url) };
            times[side].extend((round >= WARM_UPS).then_some(time));
            // What one side does after it has ended must not be counted against the other.
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    let [run, clone] = times.map(median);
    let ratio = run.as_secs_f64() / clone.as_secs_f64();

    println!("{ROUNDS} rounds with a project of {commits} commits");
    println!("  git clone    {clone:.1?}");
    println!("  holdbay run  {run:.1?}, {ratio:.2} times that (at most {MOST_TIMES_A_CLONE})");
    if ratio <= MOST_TIMES_A_CLONE { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// From the making of the task to the deletion of the workspace.
fn time_run(world: &World) -> Duration {
    let started = Instant::now();
    let run = world.holdbay("run project bench --backend bubblewrap -- true");
    let time = started.elapsed();
    run.ok().says("The token is revoked").omits("is kept");
    time
}

/// The task is made beforehand, and the folder is deleted afterwards.
fn time_clone(world: &World, url: &str) -> Duration {
    let folder = Clone::at(world.path("clone"));
    let started = Instant::now();
    let clone = folder.git(&format!("clone --quiet {url} ."));
    let time = started.elapsed();
    clone.ok();
    fs::remove_dir_all(folder.path).unwrap();
    time
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
