//! Commands on a terminal, which util-linux's `script` stands in for.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::forges::steps::{added, pull_request_at};
use crate::support::fake::gitlab::GitLab;
use crate::support::forge::Forge;
use crate::support::{Run, World};

/// The editor replaces the text with `written`.
fn on_terminal(world: &World, line: &str, keys: &str, written: &str) -> Run {
    fs::write(world.path("keys"), keys).unwrap();
    fs::write(world.path("written"), written).unwrap();
    let mut script = script(world, line);
    script.env("GIT_EDITOR", "cp written");
    Run::of(script.stdin(File::open(world.path("keys")).unwrap()))
}

fn script(world: &World, line: &str) -> Command {
    let holdbay = world.command();
    let line = format!("'{}' {line}", holdbay.get_program().display());
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command", &line, "/dev/null"]);
    script.env_clear().envs(holdbay.get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.current_dir(world.path(""));
    script
}

#[test]
fn a_token_is_not_shown_as_it_is_typed() {
    let world = World::without_repo("");
    let token = world.holdbay("token new laptop").ok().line();
    let mut login = script(&world, &format!("login {}", world.server.url));
    let mut login = login.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keys, mut screen) = (login.stdin.take().unwrap(), login.stdout.take().unwrap());
    let mut shown = String::new();
    while !shown.ends_with("(it is not shown): ") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.push(byte[0].into());
    }
    writeln!(keys, "{token}").unwrap();
    screen.read_to_string(&mut shown).unwrap();
    assert!(login.wait().unwrap().success());
    assert!(shown.contains("Logged in") && shown.contains("overrules this login"), "{shown}");
    assert!(!shown.contains(&token));
}

#[test]
fn a_person_can_stop_or_edit_and_no_edit_is_lost() {
    let (world, forge) = added::<GitLab>();
    let (_, commit) = world.pushed("fix");
    let promote = format!("promote 1 --approve {commit}");
    on_terminal(&world, "promote 1", "y\n", "").exits(1).says("not approved").omits("Go on");
    on_terminal(&world, &promote, "e\nn\n", "\n").exits(1).says("left empty").says("Nothing was");
    assert_eq!(world.state(1), "ready");

    let too_long = format!("{}\n\nMy reasons\n", "t".repeat(241));
    let refused = on_terminal(&world, &promote, "e\ny\n", &too_long).exits(2);
    let (_, rescued) = refused.stdout.split_once("not stored").unwrap();
    assert!(rescued.contains("My reasons"));
    assert_eq!(forge.pull_requests(), []);

    on_terminal(&world, &promote, "e\n\n", "Mine\r\n\r\n# Why\r\nBecause\r\n").ok();
    let opened = pull_request_at(&forge, &commit);
    assert_eq!([opened.title, opened.description], ["Mine", "# Why\nBecause"]);
}
