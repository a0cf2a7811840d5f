//! A command is held to its limits, and nothing of it outlives its run.

use std::fs;

use rustix::process::Signal;

use crate::support::{World, random_text, wait_until};

/// Holds 40 MB in a shell's variable, and stays.
const HOARD: &str =
    r#"hoard() { kept=$(head -c 40000000 /dev/zero | tr '\0' x); sleep "$1"; echo "${#kept}"; }"#;

#[test]
fn memory_counts_across_processes() {
    let world = World::new();
    let run = |script: &str| {
        world.run(&["app", "fix", "--memory-limit", "200MB"], &format!("{HOARD}\n{script}"))
    };
    run("hoard 1").ok().says("40000000");
    let together = run("for _ in 1 2 3 4 5 6; do hoard 600 & done; wait");
    together.exits(137).says("was stopped at its memory limit");
}

#[test]
fn processes_count_even_once_their_parent_has_gone() {
    let world = World::new();
    let run = |script: &str| world.run(&["app", "fix", "--process-limit", "40"], script);
    run("for _ in $(seq 10); do sleep 1 & done; wait").ok();
    let orphans = run("for _ in $(seq 50); do (setsid sleep 600 &); done; sleep 600");
    orphans.exits(137).says("was stopped at its limit of 40 processes");
}

#[test]
fn a_command_that_ignores_the_request_to_end_is_killed_at_its_time_limit() {
    let script = "trap 'echo asked' TERM; while :; do sleep 1 || true; done";
    let run = World::new().run(&["app", "fix", "--time-limit", "2s"], script);
    run.exits(124).says("asked").says("was stopped at its time limit of 2s");
}

#[test]
fn a_daemon_ends_with_its_command_and_with_a_run_that_is_killed() {
    let (world, mark) = (World::new(), random_text(20));
    let script = format!("setsid sh -c 'sleep 600; :' \"$(echo {mark})-daemon\" & pause");
    let is_running = || is_on_a_command_line(&format!("{mark}-daemon"));

    let run = world.run_until_paused(&["app", "ends"], &script);
    wait_until("the daemon runs", is_running);
    run.go_on().ok();
    assert!(!is_running());

    let run = world.run_until_paused(&["app", "is-killed"], &script);
    wait_until("the daemon runs", is_running);
    run.signal(Signal::KILL);
    wait_until("the daemon has gone", || !is_running());
    assert_eq!(run.wait().status, None);
}

fn is_on_a_command_line(text: &str) -> bool {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let mut lines = processes.filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok());
    lines.any(|line| line.contains(text))
}
