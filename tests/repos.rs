//! Adding repos as people really name them, and saying what is wrong when that fails.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{HttpForge, World};

const PASSWORD: &str = "correct-horse";

#[test]
fn an_address_works_with_or_without_its_suffix_and_final_slash() {
    let world = World::new();
    let forge = HttpForge::start(&world.path(""), None);
    let local = world.path("forge");
    let local = local.display();
    let addresses = [
        "./forge.git/".to_owned(),
        "forge".to_owned(),
        "~/forge.git".to_owned(),
        "maintainer".to_owned(),
        format!("{local}"),
        format!("file://{local}.git/"),
        format!("{}/forge/", forge.url),
        format!("{}/maintainer.git", forge.url),
    ];
    for (number, address) in addresses.iter().enumerate() {
        assert_eq!(world.json(&format!("repo add r{number} {address}"))["default_branch"], "main");
    }
}

#[test]
fn a_bots_token_works_however_its_file_was_saved_and_stays_in_one_private_file() {
    let world = World::new();
    let forge = HttpForge::start(&world.path(""), Some(PASSWORD));
    let utf16 =
        format!("\u{feff}{PASSWORD}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        format!("{PASSWORD}\n").into_bytes(),
        format!("\u{feff}{PASSWORD}\r\n").into_bytes(),
        utf16,
    ];
    for (number, bytes) in files.iter().enumerate() {
        fs::write(world.path("bot.token"), bytes).unwrap();
        let add = format!("repo add r{number} {}/forge.git --token-file bot.token", forge.url);
        world.holdbay(&add).ok().says("done.").says("as the bot");
    }
    fs::remove_file(world.path("bot.token")).unwrap();

    let agent = world.agent_for("r0 fix");
    let commit = agent.commit_file("fix.txt");
    agent.push();
    assert_eq!(world.json(&format!("promote 1 --approve {commit}"))["acted_as"], "bot");
    assert_eq!(world.forge.id("agent/fix"), commit);
    assert!(!world.has_recorded(PASSWORD));
    for file in fs::read_dir(world.path("data/credentials")).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_persons_own_credentials_are_used_only_where_there_is_no_token() {
    let world = World::new();
    let forge = HttpForge::start(&world.path(""), Some(PASSWORD));
    let add = format!("repo add private {}/forge.git", forge.url);
    world.holdbay(&add).fails().says("the forge wants credentials").says("--token-file");

    fs::write(world.path(".gitconfig"), "[credential]\n\thelper = store\n").unwrap();
    fs::write(
        world.path(".git-credentials"),
        forge.url.replace("//", &format!("//me:{PASSWORD}@")),
    )
    .unwrap();
    fs::write(world.path(".netrc"), format!("machine 127.0.0.1 login me password {PASSWORD}\n"))
        .unwrap();
    fs::write(world.path("bot.token"), "expired").unwrap();
    world
        .holdbay(&format!("{add} --token-file bot.token"))
        .fails()
        .says("the forge refused the token");

    fs::remove_file(world.path(".netrc")).unwrap();
    assert_eq!(world.json(&add)["acts_as"], "person");
    world.holdbay("repo set private --token-file bot.token").fails();
    assert_eq!(world.json("repo sync private")["acts_as"], "person");
}

#[test]
fn what_cannot_be_mirrored_is_explained_and_leaves_nothing_behind() {
    let world = World::new();
    world.maintainer.git("init --bare ../empty.git").ok();
    world.maintainer.git("clone --bare --no-local --depth=1 . ../shallow.git").ok();
    fs::write(world.path("blank.token"), "\n").unwrap();
    fs::write(world.path("good.token"), PASSWORD).unwrap();
    for (arguments, reason) in [
        ("new ./nowhere", "there is no repository there"),
        ("new empty.git", "has no branches yet"),
        ("new shallow.git", "it is a shallow clone"),
        ("new forge.git --token-file missing.token", "cannot read missing.token"),
        ("new forge.git --token-file blank.token", "the token is empty"),
        ("new forge.git --token-file good.token", "a token works only over https"),
        ("app forge.git", "app is already added"),
        ("a/b forge.git", "cannot be a repo's name"),
    ] {
        world.holdbay(&format!("repo add {arguments}")).fails().says(reason);
    }
    assert_eq!(fs::read_dir(world.path("data/repos")).unwrap().count(), 1);
    assert_eq!(world.scratch_entries("tmp").len(), 0);
}

#[test]
fn the_default_branch_follows_a_rename_on_the_forge() {
    let world = World::new();
    world.forge.git("branch --move main trunk").ok();
    assert_eq!(world.json("task new app fix")["base"], "trunk");
}

#[test]
fn a_repo_with_open_changes_is_removed_only_by_force() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    world.holdbay("repo remove app").exits(1).says("has open changes: 1");
    world.holdbay("repo remove app --force").ok();
    assert_eq!(fs::read_dir(world.path("data/repos")).unwrap().count(), 0);

    world.holdbay("repo add app forge.git").ok();
    agent.git("fetch").fails().says("not a task token that Holdbay knows");
    world.holdbay("log").ok().says("pushed revision 1").says("removed app");
    world.pushed("again");
    assert_eq!(world.json("list")["changes"][0]["id"], 2);
}

#[test]
fn a_refresh_looks_at_a_change_only_when_it_or_its_target_has_moved() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    world.holdbay("repo sync app").ok();
    // Each look at the change now leaves a complaint in the log.
    fs::rename(world.storage_of(&agent).path, world.path("elsewhere.git")).unwrap();
    let was_looked_at = || world.log().contains("cannot bring a review up to date");

    world.holdbay("repo sync app").ok();
    assert!(!was_looked_at());

    world.maintainer.commit_file("later.txt");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    assert!(was_looked_at());
}
