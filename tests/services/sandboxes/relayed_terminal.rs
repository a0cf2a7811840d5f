//! An agent's terminal, where an engine or sudo puts one more between it and ours.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::account::Account;
use super::podman::{Podman, SETTINGS};
use crate::support::World;

const AGENT: &str = r#"
echo type; read -r line; echo "read $line in $(stty size)"
trap 'echo interrupted; exit 7' INT; echo waiting; while :; do sleep 1 || true; done
"#;

/// util-linux's `script` stands in for the person's terminal.
fn keys_and_size_arrive(holdbay: &Command) {
    let words = [holdbay.get_program()].into_iter().chain(holdbay.get_args());
    let line = shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap();
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command"]);
    script.args([&format!("stty rows 31 cols 91; exec {line}"), "/dev/null"]);
    script.env_clear().envs(holdbay.get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.current_dir(holdbay.get_current_dir().unwrap());
    let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

    let mut keys = script.stdin.take().unwrap();
    let mut shown = String::new();
    for line in BufReader::new(script.stdout.take().unwrap()).lines().map(Result::unwrap) {
        match line.trim() {
            // An engine's usual keys for detaching: Ctrl-P and Ctrl-Q, which a terminal swallows.
            "type" => keys.write_all(b"a\x10\x11b\r").unwrap(),
            "waiting" => keys.write_all(b"\x03").unwrap(),
            _ => shown += &line,
        }
    }
    assert_eq!(script.wait().unwrap().code(), Some(7), "{shown}");
    assert!(shown.contains("read a\x10b in 31 91") && shown.contains("interrupted"), "{shown}");
}

#[test]
fn under_podman() {
    let (podman, world) = (Podman::new(), World::with_settings(SETTINGS));
    keys_and_size_arrive(&podman.agent(&world, &["--time-limit=2m"], AGENT));
}

#[test]
fn under_gvisor() {
    let (podman, world) = (Podman::new(), World::with_settings(SETTINGS));
    keys_and_size_arrive(&podman.agent(&world, &["--time-limit=2m", "--runtime=runsc"], AGENT));
}

#[test]
fn as_a_separate_user() {
    let world = World::new();
    let arguments = ["app", "fix", "--time-limit=2m", "--user", Account::NAME];
    keys_and_size_arrive(&world.run_command(&arguments, AGENT));
}
