//! Backups of an installation that does not hold still.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};

use super::leftovers;
use crate::support::{Run, World};

/// A backup that has copied the database, and waits before the storage of any later task.
struct PausedBackup {
    process: Child,
    /// Named pipes in the first two tasks' folders. Reading one waits until it is opened to write.
    pipes: [PathBuf; 2],
}

impl PausedBackup {
    fn start(world: &World) -> Self {
        let pipes = [1, 2].map(|task| world.storage_of_task(task).path.join("pause"));
        Run::of(Command::new("mkfifo").args(&pipes)).ok();
        let mut command = world.command();
        let process = command.args(["backup", "backup.tar"]).stdout(Stdio::null()).spawn().unwrap();
        File::options().write(true).open(&pipes[0]).unwrap();
        Self { process, pipes }
    }

    fn finish(mut self) {
        let open = File::options().write(true).open(&self.pipes[1]).unwrap();
        self.pipes.iter().try_for_each(fs::remove_file).unwrap();
        drop(open);
        assert!(self.process.wait().unwrap().success());
    }
}

fn world_with_two_tasks() -> World {
    let world = World::new();
    world.json("task new app first");
    world.json("task new app second");
    world
}

#[test]
fn a_push_that_came_too_late_for_the_backup_can_be_pushed_again() {
    let mut world = world_with_two_tasks();
    let (agent, first) = world.pushed("fix");
    let backup = PausedBackup::start(&world);
    let second = agent.commit_file("late.txt");
    let push_everywhere = || agent.git("push origin HEAD HEAD:other HEAD:main").ok();
    push_everywhere();
    backup.finish();

    world.go_back_to_backup();
    assert_eq!(world.json("show 1")["commit"], first);
    let refs = ["heads/fix", "heads/main", "heads/upstream/main", "quarantine/1/1"];
    assert_eq!(world.storage_of(&agent).refs(), refs.map(|name| format!("refs/{name}")));
    push_everywhere();
    for change in 1..=3 {
        assert_eq!(world.json(&format!("show {change}"))["commit"], second);
    }
    world.holdbay("verify").ok();
}

#[test]
fn nothing_is_pruned_from_under_a_backup() {
    let mut world = world_with_two_tasks();
    world.json("task new app spent");
    world.holdbay("task revoke 3").ok();
    let backup = PausedBackup::start(&world);
    world.holdbay("prune --expired-tasks 0s").exits(1).says("is reading the data");
    backup.finish();
    world.holdbay("prune --expired-tasks 0s").ok().says("Removed 1 task");

    world.go_back_to_backup();
    assert_eq!(world.json("verify")["tasks"], 3);
}

#[test]
fn a_repo_that_is_removed_meanwhile_is_left_out_whole() {
    let world = world_with_two_tasks();
    world.holdbay("repo add other forge.git").ok();
    let backup = PausedBackup::start(&world);
    world.holdbay("repo remove other").ok();
    backup.finish();
    let restore = Run::of(world.command_in("copy").args(["restore", "backup.tar"]));
    restore.ok().says("Restored 1 repo");
}

#[test]
fn an_interrupted_backup_leaves_no_file() {
    let world = world_with_two_tasks();
    let mut backup = PausedBackup::start(&world);
    assert_eq!((leftovers(&world), world.path("backup.tar").exists()), (1, false));
    kill_process(Pid::from_child(&backup.process), Signal::INT).unwrap();
    assert_eq!(backup.process.wait().unwrap().code(), Some(2));
    assert_eq!((leftovers(&world), world.path("backup.tar").exists()), (0, false));
}

#[test]
fn backups_amid_pushes_fetches_and_repacks_are_whole_and_verify_sees_no_fault() {
    const ROUNDS: usize = 8;
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let mirror =
        crate::support::Clone { path: world.storage_of(&agent).path.join("../../mirror.git") };
    thread::scope(|scope| {
        let pushing = scope.spawn(|| {
            for round in 0..ROUNDS {
                agent.commit_file(&format!("{round}.txt"));
                agent.git("pull --rebase origin upstream/main").ok();
                agent.push();
            }
        });
        let fetching = scope.spawn(|| {
            for round in 0..ROUNDS {
                world.maintainer.commit_file(&format!("theirs-{round}.txt"));
                world.maintainer.push();
                world.holdbay("repo sync app").ok();
                mirror.git("repack -adkq").ok();
            }
        });
        for copy in 0.. {
            world.holdbay("backup backup.tar --force").ok();
            Run::of(world.command_in(&format!("copy-{copy}")).args(["restore", "backup.tar"])).ok();
            world.holdbay("verify").ok();
            if pushing.is_finished() && fetching.is_finished() {
                break;
            }
        }
    });
}
