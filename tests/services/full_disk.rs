//! A data folder on a small tmpfs, which fills up. Nothing here restarts the server after that.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::faults::{Passage, Turnstile, WATCHFUL, published, record_pushes, wait_for_state};
use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{Run, World, library_with_ignored_test, wait_until};

const FULL: &str = "the server's disk is full";
const MIB: usize = 1 << 20;

#[test]
fn a_push_and_a_new_task_are_turned_away_while_reading_goes_on() {
    in_own_mounts(|| {
        let mut world = World::new();
        let (agent, kept) = world.pushed("fix");
        let disk = Disk::under(&mut world);
        world.maintainer.commit_file("newer.txt");
        world.maintainer.push();
        world.holdbay("repo sync app").ok();

        disk.fill_but(0);
        agent.commit_file("small.txt");
        agent.git("push origin HEAD").fails().says("[remote rejected]").says(FULL);
        world.holdbay("task new app next").exits(2).says(FULL).says("once there is room");
        agent.git("fetch").ok();
        world.holdbay("diff 1").ok().says("+fix-1.txt");
        assert!(world.page("/changes/1").contains("fix-1.txt"));

        // There is room for a part of it, and that must be given back.
        disk.fill_but(2 * MIB);
        agent.write("large.bin", noise()).commit("Add much");
        agent.git("push origin HEAD").fails().says("[remote rejected]").says(FULL);
        world.pushed("small");

        disk.make_room();
        agent.push().says("Revision 2 replaces 1");
        let storage = world.storage_of(&agent);
        assert_eq!(storage.id("refs/quarantine/1/1"), kept);
        storage.git("fsck --strict").ok();
    });
}

#[test]
fn a_review_waits_for_room_for_its_result() {
    in_own_mounts(|| {
        let mut world = World::on_sqlite("[server]\nreview_wait = \"0s\"");
        let (agent, disk) = (world.agent("fix"), Disk::under(&mut world));
        agent.write("src/lib.rs", library_with_ignored_test());
        // Enough to keep the review busy while the disk fills.
        agent.write("src/long.rs", "fn f() { g(1, 2); }\n".repeat(30_000));
        wait_until("the disk has filled during a review", || {
            disk.make_room();
            agent.commit("Ignore");
            agent.push();
            disk.fill_but(0);
            world.state(1) == "reviewing"
        });
        wait_until("the review has met the full disk", || world.log().contains("waiting for room"));
        assert_eq!(world.state(1), "reviewing");

        disk.make_room();
        wait_until("the review has ended", || world.json("show 1")["blocks"] == 1);
    });
}

#[test]
fn an_approval_is_turned_away_even_with_the_log_on_that_disk() {
    in_own_mounts(|| {
        let mut world = World::on_sqlite("");
        let (_, commit) = world.pushed("fix");
        fs::remove_file(world.path("server.log")).unwrap();
        std::os::unix::fs::symlink("data/server.log", world.path("server.log")).unwrap();
        let disk = Disk::under(&mut world);

        disk.fill_but(0);
        // The log's last block has room for a few more lines.
        let mut log = File::options().append(true).open(world.path("server.log")).unwrap();
        while io::Write::write_all(&mut log, b"\n").is_ok() {}
        let approve = format!("approve 1 {commit}");
        let refusal = world.holdbay(&format!("{approve} --json")).exits(2).says(FULL).json();
        assert_eq!(refusal["error"]["kind"], "disk-full");
        assert_eq!(world.state(1), "ready");

        disk.make_room();
        world.holdbay(&approve).ok();
        world.holdbay("promote 1").ok();
    });
}

#[test]
fn a_promotion_that_cannot_record_its_push_finishes_later_and_pushes_once() {
    in_own_mounts(|| {
        let mut world = World::on_sqlite("");
        record_pushes(&world.forge);
        let ((_, commit), disk) = (world.pushed("fix"), Disk::under(&mut world));
        let turnstile = Turnstile::before_forge_of(&world);
        let promote = turnstile.hold_promotion(&world, 1, Passage::Push);

        disk.fill_but(0);
        turnstile.open(Passage::Push);
        Run::of_child(promote).exits(2).says(FULL).says("goes on by itself");
        wait_until("the forge has it", || !published(&world.forge).is_empty());
        disk.make_room();
        wait_for_state(&world, 1, "promoted");
        assert_eq!(published(&world.forge), [commit]);
    });
}

#[test]
fn a_fetch_that_does_not_fit_leaves_nothing_behind_and_a_promotion_waits_for_it() {
    in_own_mounts(|| {
        let mut world = World::with_settings(WATCHFUL);
        let ((agent, commit), disk) = (world.pushed("fix"), Disk::under(&mut world));
        world.holdbay(&format!("approve 1 {commit}")).ok();

        disk.fill_but(3 * MIB);
        let large = world.maintainer.write("large.bin", noise()).commit("Add much");
        world.maintainer.push();
        world.holdbay("repo sync app").exits(2).says(FULL);
        wait_until("it shows", || world.holdbay("repo list").all().contains(FULL));
        // Each failed fetch fills the disk for a moment, which can turn the request itself away.
        wait_until("the promotion has begun", || {
            world.holdbay("promote 1").exits(2).says(FULL);
            world.state(1) == "promoting"
        });
        assert!(!world.forge.has_object(&commit));

        disk.make_room();
        wait_for_state(&world, 1, "promoted");
        let mirror = world.storage_of(&agent).path.join("../../mirror.git");
        crate::support::Clone::at(mirror).git("count-objects --verbose").ok().says("\ngarbage: 0");
        agent.git("fetch").ok();
        assert_eq!(agent.id("origin/upstream/main"), large);
    });
}

#[test]
fn the_models_review_waits_for_room_and_no_request_is_paid_for_twice() {
    in_own_mounts(|| {
        // The disk is met before a second request, or with the result.
        let refusal = Step::Decline(401, &[], serde_json::json!({}));
        for (first, status, requests) in [(None, "passed", 2), (Some(refusal), "failed", 1)] {
            let model = ScriptedModel::start(Api::Anthropic);
            let mut world = World::on_sqlite(&model.settings(""));
            let disk = Disk::under(&mut world);
            first.map_or(&model, |step| model.then(step)).hold();
            world.pushed("fix");
            model.wait_for(1, 1);

            disk.fill_but(0);
            model.release();
            wait_until("it has met the full disk", || world.log().contains("waiting for room"));
            disk.make_room();
            wait_for_state(&world, 1, "ready");
            assert_eq!(world.json("show 1")["checks"][1]["status"], status);
            assert_eq!(model.requests().len(), requests);
        }
    });
}

/// Git cannot make it any smaller.
fn noise() -> Vec<u8> {
    let mut bytes = vec![0; 5 * MIB];
    rand::fill(&mut bytes[..]);
    bytes
}

/// Runs the story in a new process with mounts of its own, which need no rights and end with it.
fn in_own_mounts<Story: FnOnce()>(story: Story) {
    const IS_INSIDE: &str = "HOLDBAY_TEST_HAS_OWN_MOUNTS";
    if std::env::var_os(IS_INSIDE).is_some() {
        return story();
    }
    let closure = std::any::type_name::<Story>().split_once("::").unwrap().1;
    let mut unshare = Command::new("unshare");
    // Root would lose its way to other users' files, such as PostgreSQL's socket.
    if !rustix::process::geteuid().is_root() {
        unshare.arg("--map-root-user");
    }
    unshare.arg("--mount").arg(std::env::current_exe().unwrap()).env(IS_INSIDE, "1");
    let test = closure.trim_end_matches("::{{closure}}");
    Run::of(unshare.args(["--exact", test])).ok().says(" 1 passed");
}

struct Disk {
    folder: PathBuf,
}

impl Disk {
    /// Moves the data folder onto a disk of its own.
    fn under(world: &mut World) -> Self {
        // An orderly stop empties SQLite's log, so that each later write has to extend it.
        world.server.stop();
        let (folder, earlier) = (world.path("data"), world.path("earlier"));
        fs::rename(&folder, &earlier).unwrap();
        fs::create_dir(&folder).unwrap();
        Run::of(
            Command::new("mount")
                .args(["-t", "tmpfs", "-o", "size=40m,mode=700", "tmpfs"])
                .arg(&folder),
        )
        .ok();
        Run::of(Command::new("cp").arg("--archive").arg(earlier.join(".")).arg(&folder)).ok();
        world.restart();
        Self { folder }
    }

    fn fill_but(&self, bytes: usize) {
        let mut ballast = File::options().append(true).create(true).open(self.ballast()).unwrap();
        let error = io::copy(&mut io::repeat(1), &mut ballast).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        ballast.set_len(ballast.metadata().unwrap().len() - bytes as u64).unwrap();
    }

    fn make_room(&self) {
        File::create(self.ballast()).unwrap();
    }

    fn ballast(&self) -> PathBuf {
        self.folder.join("ballast")
    }
}

impl Drop for Disk {
    /// So that the world's folder can be removed.
    fn drop(&mut self) {
        Run::of(Command::new("umount").arg("--lazy").arg(&self.folder));
    }
}
