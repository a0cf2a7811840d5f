//! What backup and restore will not do.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use sha2::{Digest, Sha256};
use tar::{Builder, EntryType, Header};

use super::contents_of;
use crate::support::{Run, World};

const TRAILER: usize = 2048;

fn backed_up() -> World {
    let world = World::new();
    world.pushed("fix");
    world.holdbay("backup backup.tar").ok();
    world
}

/// Restores these bytes into a new folder, of which nothing may be left.
#[track_caller]
fn refused(world: &World, bytes: &[u8]) -> Run {
    fs::write(world.path("other.tar"), bytes).unwrap();
    let run = Run::of(world.command_in("new").args(["restore", "other.tar"])).exits(1);
    assert!(!world.path("new").exists());
    run
}

/// Adds an entry with a name that nothing has vetted.
fn append(archive: &mut Builder<Vec<u8>>, kind: EntryType, name: &str, content: &str) {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_mode(0o600);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    let content = if kind.is_file() {
        content
    } else {
        header.set_link_name(content).unwrap();
        ""
    };
    header.set_size(content.len() as u64);
    header.set_cksum();
    archive.append(&header, content.as_bytes()).unwrap();
}

/// The backup with one more entry, and a checksum that fits.
fn extended(backup: &[u8], kind: EntryType, name: &str, content: &str) -> Vec<u8> {
    let mut archive = Builder::new(backup[..backup.len() - TRAILER].to_vec());
    append(&mut archive, kind, name, content);
    let checksum = hex::encode(Sha256::digest(archive.get_ref())) + "\n";
    append(&mut archive, EntryType::Regular, "checksum", &checksum);
    archive.into_inner().unwrap()
}

#[test]
fn a_backup_replaces_only_an_earlier_one_and_only_when_told_to() {
    let world = backed_up();
    let earlier = fs::read(world.path("backup.tar")).unwrap();
    world.holdbay("backup backup.tar").exits(1).says("--force");
    assert_eq!(fs::read(world.path("backup.tar")).unwrap(), earlier);
    world.holdbay("backup settings.toml --force").exits(1).says("is not a backup");
    world.holdbay("backup nowhere/backup.tar").exits(2).says("there is no such folder");
    for folder in ["data", "nowhere/"] {
        world.holdbay(&format!("backup {folder}")).exits(2).says("names a folder");
    }
    world.holdbay("backup new.tar --data nowhere").exits(2).says("holds no data");
    assert!(!world.path("nowhere").exists() && !world.path("new.tar").exists());
    let in_agents_shell =
        Run::of(world.command().env("HOLDBAY_TASK_TOKEN", "x").args(["backup", "x"]));
    in_agents_shell.exits(1).says("for a person");
}

#[test]
fn a_restore_overwrites_nothing() {
    let mut world = backed_up();
    world.holdbay("restore backup.tar").exits(1).says("is not empty");
    world.server.stop();
    let before = contents_of(&world.path("data"));
    world.holdbay("restore backup.tar").exits(1).says("is not empty");
    assert!(contents_of(&world.path("data")) == before);
}

#[test]
fn a_file_that_is_damaged_cut_short_or_no_backup_restores_nothing() {
    let world = backed_up();
    let whole = fs::read(world.path("backup.tar")).unwrap();
    let length = whole.len();
    for end in [1024, length / 2, length - TRAILER, length - 1] {
        refused(&world, &whole[..end]).says("damaged or cut short");
    }
    for place in [1100, length / 2, length - TRAILER + 520, length - 1] {
        let mut damaged = whole.clone();
        damaged[place] ^= 1;
        refused(&world, &damaged).says("damaged or cut short");
    }
    for other in ["", "\u{1f}\u{8b}"] {
        refused(&world, other.as_bytes()).says("is not a Holdbay backup");
    }
    world.holdbay("restore missing.tar --data new").exits(2).says("cannot read");
}

#[test]
fn a_backup_in_a_newer_format_is_refused_by_its_manifest() {
    let mut archive = Builder::new(Vec::new());
    append(&mut archive, EntryType::Regular, "manifest.json", r#"{"format": 999}"#);
    refused(&World::new(), &archive.into_inner().unwrap()).says("the backup is in format 999");
}

#[test]
fn no_entry_and_no_row_leads_out_of_the_folder() {
    let world = backed_up();
    let backup = fs::read(world.path("backup.tar")).unwrap();
    let outside = world.path("outside");
    for (kind, name, content) in [
        (EntryType::Regular, "../../outside", "text"),
        (EntryType::Regular, outside.to_str().unwrap(), "text"),
        (EntryType::Symlink, "link", "../.."),
        (EntryType::Link, "link", "../../settings.toml"),
        (EntryType::Regular, "repos/app/tasks/1.git/commondir", "../../../../../../forge.git"),
    ] {
        refused(&world, &extended(&backup, kind, name, content)).says("could lead out");
        assert!(!outside.exists());
    }

    world.tamper("UPDATE repos SET folder = '../../../outside'");
    world.holdbay("backup backup.tar --force").exits(1);
    refused(&world, &fs::read(world.path("backup.tar")).unwrap()).says("could lead out");
}

#[test]
fn no_server_starts_on_a_restore_that_was_killed_and_it_can_be_repeated() {
    let mut world = backed_up();
    world.lose_data();
    // A git that kills the restore once that has unpacked everything, and begins to verify it.
    let real = which::which("git").unwrap();
    let script =
        format!("#!/bin/sh\n[ $1 = version ] || kill -9 $PPID\nexec {} \"$@\"\n", real.display());
    let git = world.maintainer.write("bin/git", script).path.join("bin/git");
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    let mut restore = world.command();
    let path = format!("{}:{}", git.parent().unwrap().display(), std::env::var("PATH").unwrap());
    restore.env("PATH", path).args(["restore", "backup.tar"]);
    assert_eq!(Run::of(&mut restore).status, None);

    world.holdbay("serve --listen 0").exits(2).says("run the same `holdbay restore` again");
    world.holdbay("restore backup.tar").ok();
    world.restart();
    assert_eq!(world.state(1), "ready");
}
