//! What a backup holds, and that a restored installation goes on where it was.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::forges::steps::{added, promote, tip};
use crate::support::forge::Host;
use crate::support::{PlainGit, Run, World};

#[test]
fn held_work_tokens_and_the_forges_credential_all_come_back() {
    let (mut world, host) = added::<PlainGit>();
    let (agent, _) = world.pushed("fix");
    world.holdbay("comment 1 -m Why?").ok();
    let (shown, owner) = (world.json("show 1"), world.owner_token());
    let backup = world.holdbay("backup backup.tar").ok();
    backup.says("Backed up 1 repo, 1 task and 1 change").says("forge credentials");
    let mode = |name| fs::metadata(world.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("backup.tar"), super::leftovers(&world)), (0o600, 0));

    world.lose_data();
    world
        .holdbay("restore backup.tar")
        .ok()
        .says(if world.postgres.is_some() { "(postgresql)" } else { "(sqlite)" })
        .says("It is verified")
        .says("tokens that were revoked");
    assert_eq!(fs::metadata(world.path("data")).unwrap().permissions().mode() & 0o777, 0o700);
    world.restart();
    assert_eq!(world.owner_token(), owner);
    for field in ["state", "commit", "revisions", "threads", "checks"] {
        assert_eq!(world.json("show 1")[field], shown[field], "{field}");
    }
    assert!(world.audit_log().contains("holdbay was restored from a backup of 20"));

    let commit = agent.commit_file("more.txt");
    agent.push().says("Change 1, revision 2");
    promote(&world, &commit).ok();
    assert_eq!(tip(&world, &host.url(), "agent/fix"), Some(commit));
    world.holdbay("verify").ok().says("no faults");
}

#[test]
fn a_stopped_or_crashed_server_is_backed_up_too_and_no_id_is_given_out_twice() {
    let mut world = World::new();
    world.pushed("old");
    world.holdbay("repo remove app --force").ok();
    world.holdbay("repo add app forge.git").ok();
    world.server.kill();
    let written = world.json("backup backup.tar");
    assert_eq!((&written["repos"], &written["tasks"]), (&1.into(), &0.into()));
    assert_eq!(written["bytes"], fs::metadata(world.path("backup.tar")).unwrap().len());

    world.go_back_to_backup();
    let (agent, _) = world.pushed("new");
    assert_eq!(agent.task_id, 2);
    assert_eq!(world.json("list")["changes"][0]["id"], 2);
}

#[test]
fn the_settings_and_the_files_that_they_name_come_along_and_replace_nothing() {
    let world = World::new();
    let settings = "[review]\ngitleaks_files = [\"rules/ours.toml\"]\n\
        [tls]\nlisten = \"127.0.0.1:0\"\ncertificate = \"chain.pem\"\nkey = \"key.pem\"\n";
    let rules = "[[rules]]\nid = \"ours\"\nregex = '''ours_[a-z]{20}'''\n";
    fs::create_dir(world.path("data/rules")).unwrap();
    let named = [
        ("holdbay.toml", settings),
        ("rules/ours.toml", rules),
        ("chain.pem", "a certificate"),
        ("key.pem", "its key"),
    ];
    for (file, text) in named.into_iter().chain([("notes", "mine")]) {
        fs::write(world.path("data").join(file), text).unwrap();
    }
    world.holdbay("backup backup.tar").ok();
    let read = |file: &str| fs::read_to_string(world.path(file)).ok();

    let restore = Run::of(world.command_in("bare").args(["restore", "backup.tar"]));
    restore.ok().says("bare (sqlite)").omits("not in use");
    for (file, text) in named {
        assert_eq!(read(&format!("bare/{file}")).as_deref(), Some(text));
    }
    assert_eq!(read("bare/notes"), None);

    fs::create_dir_all(world.path("set-up/lost+found")).unwrap();
    fs::create_dir_all(world.path("set-up/repos/empty")).unwrap();
    fs::write(world.path("set-up/holdbay.toml"), "# New\n").unwrap();
    let restore = Run::of(world.command_in("set-up").args(["restore", "backup.tar"]));
    restore.ok().says("holdbay.toml.restored is not in use");
    assert_eq!(read("set-up/holdbay.toml").unwrap(), "# New\n");
    assert_eq!(read("set-up/holdbay.toml.restored").unwrap(), settings);
    Run::of(world.command_in("set-up").arg("verify")).ok().says("1 repo");
}

#[test]
fn a_backup_of_damaged_data_says_so_and_the_rest_is_restored() {
    let mut world = World::new();
    let (lost, _) = world.pushed("lost");
    let (_, commit) = world.pushed("kept");
    fs::remove_dir_all(world.storage_of(&lost).path).unwrap();
    world.holdbay("backup backup.tar").exits(1).says("app, task 1").says("1.git is missing");

    world.lose_data();
    let restore = world.holdbay("restore backup.tar").exits(1).omits("restore.partial");
    restore.says("revision 1 of change 1 lacks its commit").says("which the backup had too");
    world.restart();
    world.holdbay(&format!("promote 2 --approve {commit}")).ok();
}
