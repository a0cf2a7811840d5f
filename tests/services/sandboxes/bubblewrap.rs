//! What a command finds under bubblewrap, and what it does not.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::{Run, World, isolated, random_text};

#[test]
fn the_system_and_a_named_folder_are_read_only_and_its_tools_are_on_the_path() {
    let world = World::new();
    let tool = world.path("tools/greet");
    fs::create_dir(world.path("tools")).unwrap();
    fs::write(&tool, "#!/bin/sh\necho greetings\n").unwrap();
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    let script = r#"
greet
for place in "$(dirname "$(command -v greet)")" /usr/bin /etc /dev / /tmp "$HOME" .; do
    if test -w "$place"; then echo "can write $place"; fi
done
echo "as $(id -un), with $(grep CapEff /proc/self/status)"
"#;
    let mut run = world.run_command(&["app", "fix", "--read-only", "~/tools"], script);
    let path = format!("{}:{}", world.path("tools").display(), std::env::var("PATH").unwrap());
    assert_eq!(
        Run::of(run.env("PATH", path)).ok().stdout,
        "greetings\ncan write /tmp\ncan write /holdbay/home\ncan write .\n\
         as agent, with CapEff:\t0000000000000000\n"
    );
}

#[test]
fn an_agent_that_is_installed_behind_a_link_is_found_as_the_advice_says() {
    let world = World::new();
    let (link, program) = (world.path("bin/greet"), world.path("greet-1.0"));
    fs::write(&program, "#!/bin/sh\necho greetings\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(world.path("bin")).unwrap();
    symlink(&program, &link).unwrap();
    let path = format!("{}:{}", world.path("bin").display(), std::env::var("PATH").unwrap());
    let run = |flags: &[&str]| {
        let mut run = world.command();
        Run::of(
            run.args(["run", "app", "fix"]).args(flags).args(["--", "greet"]).env("PATH", &path),
        )
    };
    let advice = format!("it is {}, which leads to {}", link.display(), program.display());
    run(&[]).exits(127).says(&advice);
    run(&["--read-only=~/bin/greet"]).ok().says("greetings");
    run(&["--read-only=~/bin", "--read-only=~/bin/greet"]).ok().says("greetings");
}

#[test]
fn our_processes_and_other_jobs_sockets_cannot_be_shown() {
    let world = World::new();
    fs::create_dir_all(world.path("var/tmp")).unwrap();
    for path in ["/proc", "/dev", "var"] {
        let mut run = world.run_command(&["app", "fix", "--read-only", path], "");
        Run::of(run.env("TMPDIR", world.path("var/tmp"))).exits(2).says("the sandbox has its own");
    }
}

#[test]
fn the_files_that_are_our_streams_cannot_be_opened_anew() {
    let world = World::new();
    let (input, log) = (world.path("input"), world.path("log"));
    fs::write(&input, "prompt\n").unwrap();
    fs::write(&log, "earlier\n").unwrap();
    let script = "cat; echo two >&2; echo three >/proc/self/fd/1; echo changed >/proc/self/fd/0";
    let appending = || File::options().append(true).open(&log).unwrap();
    let mut run = world.run_command(&["app", "fix"], script);
    Run::of(run.stdin(File::open(&input).unwrap()).stdout(appending()).stderr(appending())).ok();

    assert_eq!(fs::read_to_string(input).unwrap(), "prompt\n");
    let log = fs::read_to_string(log).unwrap();
    assert!(log.starts_with("earlier\n") && log.contains("prompt\ntwo\nthree\n"), "{log}");
}

#[test]
fn a_folder_that_holds_the_data_or_a_key_cannot_be_named() {
    let world = World::new();
    fs::create_dir(world.path("keys")).unwrap();
    fs::write(world.path("keys/hook"), "https://hooks.example.org/secret").unwrap();
    let settings = "[[notices]]\nformat = 'slack'\nurl = { file = 'keys/hook' }";
    fs::write(world.path("settings.toml"), settings).unwrap();
    for (path, why) in
        [("data", "data must stay"), ("keys", "hook must stay"), ("~", "whole home folder")]
    {
        world.run(&["app", "fix", "--read-only", path], "true").exits(2).says(why);
    }
    assert!(world.task_statuses().is_empty());
}

#[test]
fn a_file_that_our_parent_left_open_is_not_passed_on() {
    let (world, key) = (World::new(), random_text(20));
    fs::write(world.path("key"), &key).unwrap();
    let with_key_open = |inner: &Command| {
        let mut shell = isolated("sh", &world.path(""));
        shell.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.args(["-c", r#"exec "$@" 7<key"#, "sh"]).arg(inner.get_program());
        Run::of(shell.args(inner.get_args()))
    };
    let read = "cat /proc/self/fd/7 || echo unreadable";
    with_key_open(Command::new("sh").args(["-c", read])).ok().says(&key);
    with_key_open(&world.run_command(&["app", "fix"], read)).ok().says("unreadable").omits(&key);
}

#[test]
fn the_doctor_passes_bubblewrap_and_fails_one_that_shows_the_data_folder() {
    let world = World::new();
    world.holdbay("doctor").ok().says("bubblewrap: a private file and a listener are out of reach");

    let real = Run::of(isolated("sh", &world.path("")).args(["-c", "command -v bwrap"])).line();
    let data = world.path("data").display().to_string();
    // The real one, with one more mount just before the root is made read-only.
    let leaky = format!(
        r#"#!/bin/sh
for word; do
    shift
    [ "$word" != --remount-ro ] || set -- "$@" --ro-bind '{data}' '{data}'
    set -- "$@" "$word"
done
exec '{real}' "$@"
"#
    );
    fs::create_dir(world.path("bin")).unwrap();
    fs::write(world.path("bin/bwrap"), leaky).unwrap();
    fs::set_permissions(world.path("bin/bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", world.path("bin").display(), std::env::var("PATH").unwrap());
    let doctor = Run::of(world.command().env("PATH", path).arg("doctor"));
    doctor.exits(1).says("a command inside read a private file");
}
