//! What several benchmarks need.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::support::{Clone, Run, World};

/// The clone that the command line names, or `None` once the usage has been printed.
pub(crate) fn named_project(benchmark: &str) -> Option<PathBuf> {
    let named = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let project = named.and_then(|path| fs::canonicalize(path).ok());
    if project.is_none() {
        println!("Name a clone of a Rust project: cargo bench --bench {benchmark} -- PATH");
    }
    project
}

/// Copies the project's default branch to `project.git`, and adds that as the repo `project`.
pub(crate) fn add_project(world: &World, project: &Path) -> Clone {
    let copy = Clone::at(world.path("project.git"));
    let mut clone = copy.command();
    clone.args(["clone", "--bare", "--no-local", "--single-branch", "--no-tags"]);
    Run::of(clone.arg(project).arg(".")).ok();
    world.holdbay("repo add project project.git").ok();
    copy
}

/// Has a repository take pushes as Holdbay does: synced to disk, and with no housekeeping.
pub(crate) fn receive_durably(repository: &Clone) {
    repository.git("config core.fsync committed,reference").ok();
    repository.git("config receive.autogc false").ok();
}

/// Adds a statement to the file's middle function, be that code or a test, and a function at its end.
pub(crate) fn edited(source: &str, round: usize) -> String {
    let mut lines: Vec<String> = source.lines().map(str::to_owned).collect();
    let opens_function = |line: &&mut String| line.contains("fn ") && line.ends_with('{');
    let mut openings: Vec<&mut String> = lines.iter_mut().filter(opens_function).collect();
    let middle = openings.len() / 2;
    if let Some(opening) = openings.get_mut(middle) {
        **opening = format!("{opening}\n        added({round});");
    }
    format!("{}\n\nfn added(count: u64) -> u64 {{\n    count + {round}\n}}\n", lines.join("\n"))
}

/// The median time of each of two sides, which take turns to go first.
///
/// `prepare` gets the round and the side, and returns what is to be timed. What that returns is
/// dropped once the clock has stopped.
pub(crate) fn race<Work: FnOnce() -> Leftover, Leftover>(
    rounds: usize,
    mut prepare: impl FnMut(usize, usize) -> Work,
) -> [Duration; 2] {
    const WARM_UPS: usize = 3;
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..WARM_UPS + rounds {
        for side in [round % 2, 1 - round % 2] {
            let work = prepare(round, side);
            let started = Instant::now();
            let leftover = work();
            times[side].extend((round >= WARM_UPS).then(|| started.elapsed()));
            drop(leftover);
            // What one side does after its reply must not be counted against the other.
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    times.map(median)
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
