//! The container back end, under real podman.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use super::podman::{IMAGE, Podman, SETTINGS};
use super::runs::Paused;
use super::scripted_agent::{Network, story_with};
use crate::support::{Run, World, wait_until};

const HOLD_MEMORY: &str = "{ head -c 400000000 /dev/zero; sleep 100; } | tail -n 1 >/dev/null";
const HOLD_PROCESSES: &str = "n=0; while [ $((n += 1)) -le 330 ]; do sleep 100 & done; wait";

fn under_gvisor() -> World {
    World::with_settings(&format!("{SETTINGS}runtime = 'runsc'\n"))
}

fn scripted_agent(podman: &Podman, world: &World) {
    story_with(world, Network::Closed, |holdbay| podman.serve(world, holdbay));
    assert_eq!(podman.containers(), [""; 0]);
}

fn is_held_to_its_limits(podman: &Podman, world: &World) {
    let run = |flags: &[&str], script| Run::of(&mut podman.agent(world, flags, script));
    run(&["--memory-limit=250MB"], HOLD_MEMORY).exits(137).says("memory limit");
    run(&["--process-limit=300"], HOLD_PROCESSES).exits(137).says("limit of 300 processes");
    assert_eq!(podman.containers(), [""; 0]);
}

fn doctor(world: &World, podman: &Podman) -> Run {
    let mut doctor = world.command();
    podman.serve(world, doctor.args(["doctor", "--config", "settings.toml"]));
    Run::of(&mut doctor)
}

#[test]
fn the_scripted_agent_works_under_podman() {
    scripted_agent(&Podman::new(), &World::with_settings(SETTINGS));
}

#[test]
fn the_scripted_agent_works_under_rootless_podman() {
    scripted_agent(&Podman::rootless(), &World::with_settings(SETTINGS));
}

#[test]
fn the_scripted_agent_works_under_gvisor() {
    let (podman, world) = (Podman::new(), under_gvisor());
    scripted_agent(&podman, &world);
    // gVisor has a kernel of its own.
    let ours = fs::read_to_string("/proc/version").unwrap();
    Run::of(&mut podman.agent(&world, &[], "cat /proc/version")).ok().says("Linux").omits(&ours);
}

#[test]
fn limits_hold_under_podman() {
    is_held_to_its_limits(&Podman::new(), &World::with_settings(SETTINGS));
}

#[test]
fn limits_hold_under_rootless_gvisor_which_gets_no_control_group() {
    is_held_to_its_limits(&Podman::rootless(), &under_gvisor());
}

#[test]
fn a_job_has_no_privileges_and_none_of_our_variables_and_what_it_writes_is_ours() {
    let (podman, world) = (Podman::new(), World::with_settings(SETTINGS));
    let tools = world.path("odd, \"tools\"");
    fs::create_dir(&tools).unwrap();
    fs::write(tools.join("tool"), "a shown file").unwrap();
    let script = format!(
        "env; cat /proc/self/status; touch made; cd '{}'; cat tool; ! touch tool",
        tools.display()
    );
    let mut holdbay = podman.agent(&world, &["--read-only", tools.to_str().unwrap()], &script);
    for name in ["API_KEY", "ftp_proxy", "XDG_SECRET"] {
        holdbay.env(name, "of-the-host");
    }
    let run = Run::of(holdbay.env("HOLDBAY_WORKSPACES", world.path("workspaces"))).ok();
    run.says("CapBnd:\t0000000000000000")
        .says("NoNewPrivs:\t1")
        .says("a shown file")
        .says("Read-only file system")
        .omits("of-the-host");

    let mut find = Command::new("find");
    let made = Run::of(find.arg(world.path("workspaces")).args(["-name", "made"])).ok().line();
    assert_eq!(fs::metadata(made).unwrap().uid(), rustix::process::geteuid().as_raw());
}

#[test]
fn nothing_can_be_put_beside_the_project_where_it_would_be_lost() {
    let (podman, world) = (Podman::new(), World::with_settings(SETTINGS));
    Run::of(&mut podman.agent(&world, &[], "mkdir ../tree")).exits(1).says("Permission denied");
}

#[test]
fn a_resumed_run_keeps_its_runtime_and_its_image_unless_a_flag_names_another() {
    let (podman, world) = (Podman::new(), World::new());
    let run = |flags: &[&str]| Run::of(&mut podman.agent(&world, flags, "touch notes")).ok();
    run(&["--image", IMAGE, "--runtime=runsc"]);
    run(&["--resume", "--image", IMAGE]).says("goes on, in a container under runsc");
    run(&["--resume", "--runtime=runc"]).says("goes on, in a container under runc");
    run(&["--resume", "--backend=bubblewrap"]).says("goes on, under bubblewrap");
}

#[test]
fn the_engine_holds_limits_too_and_a_killed_holdbay_leaves_no_container() {
    let (podman, world) = (Podman::new(), World::with_settings(SETTINGS));
    let holdbay = Paused::start(&mut podman.agent(&world, &["--memory-limit=1GiB"], "pause"));
    let name = podman.containers().remove(0);
    let inspect = |field| podman.run(&["inspect", "--format", field, &name]).ok().line();
    let controllers = podman.run(&["info", "--format={{.Host.CgroupControllers}}"]).ok().stdout;
    let ceiling = if controllers.contains("memory") { (1024 + 256) << 20 } else { 0 };
    assert_eq!(inspect("{{.HostConfig.Memory}}"), ceiling.to_string());

    // Otherwise the entry would notice, and end the container by itself.
    let entry = Pid::from_raw(inspect("{{.State.Pid}}").parse().unwrap()).unwrap();
    kill_process(entry, Signal::STOP).unwrap();
    holdbay.signal(Signal::KILL);
    wait_until("the container has gone", || podman.containers().is_empty());
    holdbay.wait();
}

#[test]
fn the_doctor_needs_no_image_and_holdbay_no_library_of_one() {
    let world = World::with_settings("[sandbox]\nbackend = 'container'\n");
    doctor(&world, &Podman::new())
        .says("container: a private file and a listener are out of reach");
}

#[test]
fn what_is_missing_is_named() {
    let podman = Podman::new();
    for (settings, why) in [
        (format!("{SETTINGS}runtime = 'absent'"), "podman has no runtime absent"),
        (SETTINGS.replace(IMAGE, "localhost/absent"), "`podman pull localhost/absent`"),
        ("[sandbox]\nruntime = 'runsc'".to_owned(), "`runtime` is set, but `backend` is not"),
    ] {
        doctor(&World::without_repo(&settings), &podman).fails().says(why);
    }
    let world = World::with_settings(SETTINGS);
    let mut without_programs = podman.agent(&world, &[], "true");
    Run::of(without_programs.env("PATH", world.path("data"))).exits(2).says("neither podman nor");

    fs::write(podman.path("Dockerfile"), format!("FROM {IMAGE}\nRUN rm /usr/bin/git\n")).unwrap();
    podman.run(&["build", "--tag=localhost/gitless", "--file=Dockerfile", "etc"]).ok();
    let mut without_git = podman.agent(&world, &["--image=localhost/gitless"], "true");
    Run::of(&mut without_git).exits(2).says("there is no git in the sandbox");
}
