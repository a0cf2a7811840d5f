//! The separate login user, through real sudo.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::account::Account;
use super::scripted_agent::{Network, story};
use crate::support::{Run, World, isolated};

fn settings(user: &str) -> String {
    format!("[sandbox]\nbackend = 'user'\nuser = '{user}'\n")
}

fn world() -> World {
    World::with_settings(&settings(Account::NAME))
}

fn as_the_account(arguments: &[&str]) -> Run {
    let mut sudo = Command::new("sudo");
    Run::of(sudo.current_dir("/").args(["-n", "-u", Account::NAME]).args(arguments))
}

#[test]
fn the_scripted_agent_works_as_a_separate_user() {
    story(&world(), Network::Open);
}

#[test]
fn the_work_is_in_the_users_own_home_until_it_is_discarded() {
    let world = world();
    let script = "pwd; id -un; env; mkdir -p ~/cache/module; chmod a-w ~/cache";
    let run = Run::of(world.run_command(&["app", "look"], script).env("API_KEY", "of-the-host"));
    let run = run.ok().says("Its network is open").omits("of-the-host");
    let [project, user] = run.stdout.lines().take(2).collect::<Vec<_>>()[..] else { panic!() };
    assert!(Path::new(project).starts_with(Account::for_tests().home), "{project}");
    assert_eq!(user, Account::NAME);
    as_the_account(&["test", "!", "-e", project.trim_end_matches("/project")]).ok();
}

#[test]
fn the_sockets_and_the_binary_are_reached_in_a_closed_folder_and_no_path_leads_to_them() {
    let world = world();
    let closed = world.path("closed");
    DirBuilder::new().mode(0o700).create(&closed).unwrap();
    fs::copy(env!("CARGO_BIN_EXE_holdbay"), closed.join("holdbay")).unwrap();
    fs::set_permissions(closed.join("holdbay"), Permissions::from_mode(0o700)).unwrap();

    let script = r#"holdbay agent status; ! ls "$(readlink /proc/$PPID/cwd)""#;
    for temporary in [closed.clone(), world.path("")] {
        let mut holdbay = isolated(closed.join("holdbay").to_str().unwrap(), &world.path(""));
        holdbay.args(world.run_command(&["app", "look"], script).get_args());
        holdbay.env("HOLDBAY_DATA", world.path("data")).env("TMPDIR", temporary);
        Run::of(&mut holdbay).ok().says("anteroom': Permission denied");
    }
}

#[test]
fn a_job_over_its_limit_is_ended_with_all_its_processes() {
    let script = "for n in $(seq 30); do setsid sleep 100 & echo $!; done; wait";
    let run = world().run(&["app", "many", "--process-limit=20"], script);
    let run = run.exits(137).says("limit of 20 processes");
    for process in run.stdout.lines() {
        assert!(!Path::new("/proc").join(process).exists(), "{process} still runs");
    }
}

#[test]
fn root_and_a_user_who_is_not_there_are_refused() {
    for (user, why) in [("root", "root is the superuser"), ("holdbay-absent", "there is no user")] {
        let world = World::with_settings(&settings(user));
        world.run(&["app", "fix"], "echo ran").exits(2).says(why).says("useradd");
    }
}

#[test]
fn nobody_is_separate_from_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("holdbay");
    fs::copy(env!("CARGO_BIN_EXE_holdbay"), &program).unwrap();
    fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
    let mut doctor = isolated(program.to_str().unwrap(), folder.path());
    let mut own_id = rustix::process::geteuid().as_raw();
    if own_id == 0 {
        own_id = Account::for_tests().user_id;
        doctor.uid(own_id);
    }
    fs::write(folder.path().join("settings.toml"), settings(&own_id.to_string())).unwrap();
    Run::of(doctor.args(["doctor", "--config", "settings.toml"])).fails().says("is you");
}

#[test]
fn when_sudo_refuses_the_line_for_sudoers_is_given() {
    let world = world();
    let sudo = world.path("sudo");
    fs::write(&sudo, "#!/bin/sh\necho 'sudo: a password is required' >&2; exit 1\n").unwrap();
    fs::set_permissions(&sudo, Permissions::from_mode(0o755)).unwrap();
    let mut holdbay = world.run_command(&["app", "fix"], "true");
    holdbay.env("PATH", format!("{}:/usr/bin:/bin", world.path("").display()));
    let we = Run::of(Command::new("id").arg("-un")).line();
    let line = format!("{we} ALL=({}) NOPASSWD: ALL", Account::NAME);
    Run::of(&mut holdbay).exits(2).says("a password is required").says(&line);
}
