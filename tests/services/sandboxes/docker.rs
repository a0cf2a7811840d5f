//! What docker is asked to do. A script stands in for it, so no container runs here.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::{getegid, geteuid};
use serde_json::{Value, json};

use crate::support::{Run, World};

const SETTINGS: &str = "[sandbox]\nbackend = 'container'\nengine = 'docker'\nimage = 'tools'\n\
                        runtime = 'runsc'\nmemory_limit = '1GiB'\nprocess_limit = 100\n";

/// What the doctor says, and the arguments of `docker run`.
fn doctor_with(info: &Value) -> (Run, Vec<String>) {
    let world = World::without_repo(SETTINGS);
    let script = format!(
        "#!/bin/sh\ncase $1 in\ninfo) echo '{info}';;\nimage) echo '{{\"Id\": \"sha256:1\"}}';;\n\
         run) printf '%s\\n' \"$@\" >\"$HOME/asked\"; echo no daemon >&2; exit 125;;\nesac\n"
    );
    fs::write(world.path("docker"), script).unwrap();
    fs::set_permissions(world.path("docker"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut doctor = world.command();
    doctor.env("PATH", format!("{}:/usr/bin:/bin", world.path("").display()));
    let said = Run::of(doctor.args(["doctor", "--config", "settings.toml"])).fails();
    let asked = fs::read_to_string(world.path("asked")).unwrap_or_default();
    (said, asked.lines().map(str::to_owned).collect())
}

#[test]
fn docker_is_asked_for_the_same_confinement() {
    let info = json!({"Runtimes": {"runsc": {}}, "MemoryLimit": true, "PidsLimit": true});
    let (said, asked) = doctor_with(&info);
    said.says("docker could not start a container. no daemon");
    for option in [
        "--rm",
        "--network=none",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        "--runtime=runsc",
        "--env=https_proxy",
        "--memory=1342177280",
        "--pids-limit=228",
        &format!("--user={}:{}", geteuid().as_raw(), getegid().as_raw()),
        "sha256:1",
    ] {
        assert!(asked.iter().any(|it| it == option), "no {option} in {asked:?}");
    }
    assert!(!asked.iter().any(|it| it.starts_with("--runtime-flag")), "{asked:?}");
}

#[test]
fn under_rootless_docker_the_job_is_its_root_which_is_us() {
    let info = json!({"Runtimes": {"runsc": {}}, "SecurityOptions": ["name=rootless"]});
    let (_, asked) = doctor_with(&info);
    assert!(asked.contains(&"--user=0:0".to_owned()), "{asked:?}");
    assert!(!asked.iter().any(|it| it.starts_with("--memory")), "{asked:?}");
}

#[test]
fn a_missing_daemon_or_runtime_is_named() {
    doctor_with(&json!({"ServerErrors": ["no socket"]})).0.says("cannot use docker: no socket");
    doctor_with(&json!({"Runtimes": {"runc": {}}})).0.says("docker has no runtime runsc");
}
