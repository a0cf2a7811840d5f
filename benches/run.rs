//! Times `holdbay run … -- true` under bubblewrap, beside a clone of the same repo from the gateway.
//!
//! `cargo bench --bench run -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

#[expect(dead_code, reason = "other benchmarks use the rest")]
mod common;
#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::process::ExitCode;

use common::{add_project, named_project, race};
use support::{Clone, World};

const ROUNDS: usize = 30;
const MOST_TIMES_A_CLONE: f64 = 1.5;

fn main() -> ExitCode {
    let Some(project) = named_project("run") else { return ExitCode::from(2) };
    let world = &World::new();
    add_project(world, &project);
    let agent = &world.agent_for("project plain");
    let commits = agent.git("rev-list --count HEAD").ok().line();

    let [run, clone] = race(ROUNDS, |_, side| {
        let folder = tempfile::tempdir_in(world.path("")).unwrap();
        move || {
            if side == 0 {
                let run = world.holdbay("run project bench --backend bubblewrap -- true");
                run.ok().says("The token is revoked").omits("is kept");
            } else {
                Clone::at(folder.path().into()).git(&format!("clone --quiet {} .", agent.url)).ok();
            }
            folder
        }
    });
    let ratio = run.as_secs_f64() / clone.as_secs_f64();

    println!("{ROUNDS} rounds with a project of {commits} commits");
    println!("  git clone    {clone:.1?}");
    println!("  holdbay run  {run:.1?}, {ratio:.2} times that (at most {MOST_TIMES_A_CLONE})");
    if ratio <= MOST_TIMES_A_CLONE { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
