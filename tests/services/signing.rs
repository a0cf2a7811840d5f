//! Signed promotions, with real `ssh-keygen` and `gpg`.

use std::fs;

use crate::support::{HttpForge, Run, World, isolated};

fn run(world: &World, program: &str, arguments: &[&str]) -> Run {
    Run::of(isolated(program, &world.path("")).args(arguments)).ok()
}

fn sign_with(world: &World, key: &str) {
    let committer = "Bot <bot@example.org>";
    Run::of(world.command().args([
        "repo",
        "set",
        "app",
        "--sign-key",
        key,
        "--committer",
        committer,
    ]))
    .ok();
}

#[test]
fn each_commit_is_signed_with_an_ssh_key() {
    let world = World::new();
    run(&world, "ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", "key"]);
    let public = fs::read_to_string(world.path("key.pub")).unwrap();
    fs::write(world.path("signers"), format!("bot@example.org {public}")).unwrap();
    sign_with(&world, "key");
    let (agent, _) = world.pushed("fix");
    let tip = agent.commit_file("more.txt");
    agent.push();

    world.holdbay(&format!("promote 1 --approve {tip}")).ok();
    let log = "-c gpg.ssh.allowedSignersFile=../signers log --format=%G?%ce main..agent/fix";
    assert_eq!(world.forge.git(log).ok().line(), "Gbot@example.org\nGbot@example.org");
    assert_eq!(world.forge.id("agent/fix^{tree}"), agent.id("HEAD^{tree}"));
    assert_eq!(world.json("promote 1 --sign=false")["commit"], tip);
}

#[test]
fn a_commit_that_gpg_signed_is_made_once() {
    let world = World::new();
    // Unlike the other kinds, this one's signatures differ each time.
    let key = ["--batch", "--passphrase", "", "--quick-gen-key", "bot@example.org", "nistp256"];
    run(&world, "gpg", &key);
    sign_with(&world, "bot@example.org");
    let (_, tip) = world.pushed("fix");
    world.forge.hook("pre-receive", "cut -d' ' -f2 >>offered; test -e welcome");
    world.holdbay(&format!("promote 1 --approve {tip}")).exits(1);
    world.forge.write("welcome", "");
    let sent = world.json("promote 1")["commit"].as_str().unwrap().to_owned();

    let offered = fs::read_to_string(world.forge.path.join("offered")).unwrap();
    assert_eq!(offered, format!("{sent}\n{sent}\n"));
    run(&world, "git", &["--git-dir=forge.git", "verify-commit", "agent/fix"]);
    run(&world, "gpgconf", &["--kill", "gpg-agent"]);
}

#[test]
fn an_admin_cannot_have_the_servers_key_sign_for_someone_else_or_somewhere_else() {
    let world = World::new();
    run(&world, "ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", "key"]);
    sign_with(&world, "key");
    let (ada, elsewhere) =
        (world.teammate("ada", "admin"), HttpForge::start(&world.path(""), None));
    fs::write(ada.machine.0.join("bot.token"), "any").unwrap();
    let moved = format!("--url {}/forge.git --token-file bot.token", elsewhere.url);
    for change in ["--committer Ada<ada@example.org>", &moved] {
        ada.holdbay(&format!("repo set app {change}")).exits(1).says("a key on the server signs");
    }
}
