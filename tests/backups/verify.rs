//! Each kind of damage is found and named, while the server runs.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::contents_of;
use crate::forges::steps::{added, each};
use crate::support::{Clone, PlainGit, World};

/// Expects faults of just these kinds, and returns their words.
#[track_caller]
fn faults(world: &World, kinds: &[&str]) -> String {
    let found = world.holdbay("verify --json").exits(1).json();
    let mut found_kinds = each(&found["faults"], "kind");
    found_kinds.dedup();
    assert_eq!(found_kinds, kinds, "{found:#}");
    world.holdbay("verify").exits(1).stdout
}

/// Runs `look` while the file has other content or is gone, and then puts it back.
#[track_caller]
fn with_damage(file: &Path, damage: impl FnOnce(&[u8]) -> Option<Vec<u8>>, look: impl FnOnce()) {
    let whole = fs::read(file).unwrap();
    fs::remove_file(file).unwrap();
    if let Some(damaged) = damage(&whole) {
        fs::write(file, damaged).unwrap();
    }
    look();
    fs::write(file, whole).unwrap();
}

fn flipped(whole: &[u8]) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    bytes[whole.len() / 2] ^= 0xff;
    bytes
}

fn file_in(folder: &Path, extension: &str) -> PathBuf {
    let mut files = contents_of(folder).into_keys();
    files.find(|file| file.extension().is_some_and(|end| end == extension)).unwrap()
}

#[test]
fn damaged_and_missing_objects_are_found_in_packs_and_loose() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let task = world.storage_of(&agent);
    let mirror = Clone { path: task.path.join("../../mirror.git") };
    mirror.git("repack -adq").ok();
    task.git("repack -adlq").ok();
    let loose = task.git("hash-object -w HEAD").ok().line();
    task.git(&format!("update-ref refs/kept {loose}")).ok();
    let loose = task.path.join("objects").join(&loose[..2]).join(&loose[2..]);
    world.holdbay("verify").ok().says("Verified 1 repo, 1 task and 1 change: no faults.");

    let is_named = |words: &str| assert!(faults(&world, &["repository"]).contains(words));
    with_damage(&loose, |it| Some(flipped(it)), || is_named("is damaged"));
    with_damage(&loose, |it| Some(it[..it.len() / 2].to_vec()), || is_named("is damaged"));
    with_damage(&loose, |_| None, || is_named("1.git is not whole"));
    let pack = file_in(&mirror.path.join("objects"), "pack");
    with_damage(&pack, |it| Some(flipped(it)), || is_named(".pack is damaged"));
    with_damage(
        &file_in(&task.path.join("objects"), "pack"),
        |_| None,
        || {
            let words = faults(&world, &["repository", "revision"]);
            assert!(words.contains("app, task 1: revision 1 of change 1 lacks its commit"));
        },
    );
    world.holdbay("verify").ok();
}

#[test]
fn a_lost_pin_is_found_and_the_hint_mends_it() {
    let world = World::new();
    let (agent, commit) = world.pushed("fix");
    crate::support::wait_until("the review's job has ended", || {
        world.storage_of(&agent).git("update-ref -d refs/quarantine/1/1").ok();
        world.holdbay("verify").status == Some(1)
    });
    let mend = format!("update-ref refs/quarantine/1/1 {commit}");
    assert!(faults(&world, &["revision"]).contains(&mend));
    world.storage_of(&agent).git(&mend).ok();
    world.holdbay("verify").ok();
}

#[test]
fn credentials_and_lfs_objects_are_checked_and_no_secret_is_shown() {
    let (world, _host) = added::<PlainGit>();
    let agent = world.agent("fix");
    let oid = hex::encode(Sha256::digest("picture"));
    let object = format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
    let object = world.storage_of(&agent).write(&object, "picture").path.join(object);
    world.holdbay("verify").ok();

    with_damage(
        &object,
        |it| Some(flipped(it)),
        || {
            assert!(faults(&world, &["lfs"]).contains("does not match its SHA-256"));
        },
    );
    let token = fs::read_to_string(world.path("bot.token")).unwrap();
    let file = file_in(&world.path("data/credentials"), "json");
    with_damage(
        &file,
        |it| Some(it[1..].to_vec()),
        || {
            let words = faults(&world, &["credential"]);
            assert!(words.contains("holdbay repo set app --token-file") && !words.contains(&token));
        },
    );
    let key = world.path("data/credentials/holdbay.key");
    with_damage(
        &key,
        |_| None,
        || {
            assert!(faults(&world, &["credential"]).contains("holdbay.key") && !key.exists());
        },
    );
}

#[test]
fn rows_that_do_not_fit_together_are_found() {
    let world = World::new();
    world.pushed("fix");
    world.tamper("UPDATE changes SET newest_revision = 7");
    assert!(faults(&world, &["database"]).contains("change 1 lacks its newest revision"));
    world.tamper("DELETE FROM tasks");
    assert!(faults(&world, &["database"]).contains("changes.task_id names a row that tasks lacks"));
}

#[test]
fn a_damaged_sqlite_file_is_a_fault() {
    let mut world = World::on_sqlite("");
    world.pushed("fix");
    world.server.stop();
    let file = world.path("data/holdbay.db");
    let zeroed_from =
        |whole: &[u8], start: usize| [&whole[..start], &vec![0; whole.len() - start]].concat();
    let is_found = || assert!(faults(&world, &["database"]).contains("restore a backup"));
    with_damage(&file, |it| Some(zeroed_from(it, it.len() / 2)), is_found);
    let stops_the_server = || {
        is_found();
        world.holdbay("serve --listen 0").exits(2).says("holdbay.db is damaged");
    };
    with_damage(&file, |it| Some(zeroed_from(it, 10)), stops_the_server);
    world.holdbay("verify").ok();
}

#[test]
fn a_forges_badly_written_commit_is_no_damage() {
    let world = World::without_repo("");
    let (tree, parent) = (world.forge.id("main^{tree}"), world.forge.id("main"));
    let text = format!(
        "tree {tree}\nparent {parent}\nauthor A <a> 1 +05300\ncommitter A <a> 1 +0000\n\nOld\n"
    );
    world.forge.write("commit", text);
    let commit = world.forge.git("hash-object -w --literally -t commit commit").ok().line();
    world.forge.git(&format!("update-ref refs/heads/old {commit}")).ok();
    world.forge.git("fsck").fails();
    world.holdbay("repo add app forge.git").ok();
    world.holdbay("verify").ok();
}
