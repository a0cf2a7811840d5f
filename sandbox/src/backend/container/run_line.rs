//! The command line that runs a container. Nothing that a project or an image says can loosen it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;

use bytesize::MIB;
use holdbay_config::EngineKind;
use rustix::process::{getegid, geteuid};

use super::engine::{Abilities, Engine, PROXY_VARIABLES};
use crate::Limits;

const CONFINEMENT: &[&str] = &[
    "--rm",
    "--pull=never",
    "--network=none",
    "--ipc=private",
    "--hostname=sandbox",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    // SELinux would forbid the sockets, and the mounts unless the host's files were relabelled.
    "--security-opt=label=disable",
    "--no-healthcheck",
    // Otherwise the engine keeps a copy of all output, unbounded and unmasked.
    "--log-driver=none",
    "--stop-timeout=0",
    "--workdir=/",
];
/// podman's own settings can make other choices the default.
const PODMAN_CONFINEMENT: &[&str] = &[
    "--http-proxy=false",
    "--env-host=false",
    "--pid=private",
    "--uts=private",
    "--image-volume=ignore",
];

/// The engine's limits lie a little above ours, so that our watch gets to say why a job ended.
const SPARE_MEMORY: u64 = 256 * MIB;
const SPARE_PROCESSES: u32 = 128;

/// A user and a group, by their numbers inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ids(pub(super) u32, pub(super) u32);

pub(super) struct RunLine {
    command: Command,
    kind: EngineKind,
    abilities: Abilities,
}

impl RunLine {
    pub(super) fn new(engine: &Engine, abilities: Abilities) -> Self {
        let mut command = engine.command();
        command.arg("run").args(CONFINEMENT);
        command.args(engine.runtime.iter().map(|runtime| format!("--runtime={runtime}")));
        if engine.kind == EngineKind::Docker {
            // The client adds the proxies in its settings, unless these are named without a value.
            let names = PROXY_VARIABLES.iter().flat_map(|it| [(*it).to_owned(), it.to_lowercase()]);
            command.args(names.map(|name| format!("--env={name}")));
        } else {
            command.args(PODMAN_CONFINEMENT);
            if engine.uses_gvisor() {
                command.args(["--runtime-flag=host-uds=open", "--runtime-flag=network=none"]);
                command.args(abilities.is_rootless.then_some("--runtime-flag=ignore-cgroups"));
            }
        }
        Self { command, kind: engine.kind, abilities }
    }

    pub(super) fn option(&mut self, name: &str, value: impl std::fmt::Display) {
        self.command.arg(format!("--{name}={value}"));
    }

    /// To the host the job is always us, so that its files are ours. Only rootless podman can
    /// also make it somebody else inside.
    pub(super) fn act_as_us(&mut self, wanted: Ids) {
        let Ids(user, group) = match (self.kind, self.abilities.is_rootless) {
            (EngineKind::Podman, true) if wanted.0 != 0 => {
                self.option("userns", format_args!("keep-id:uid={},gid={}", wanted.0, wanted.1));
                wanted
            }
            (_, is_rootless) => {
                // The engine's own namespace, in which a rootless one's root is us.
                self.option("userns", "host");
                if is_rootless { Ids(0, 0) } else { Ids(geteuid().as_raw(), getegid().as_raw()) }
            }
        };
        self.option("user", format_args!("{user}:{group}"));
    }

    pub(super) fn limit(&mut self, limits: Limits) {
        if self.abilities.limits_memory {
            let ceiling = limits.memory.saturating_add(SPARE_MEMORY);
            self.option("memory", ceiling);
            self.option("memory-swap", ceiling);
        }
        if self.abilities.limits_processes {
            self.option("pids-limit", limits.processes.saturating_add(SPARE_PROCESSES));
        }
    }

    pub(super) fn attach(&mut self, has_terminal: bool) {
        self.command.arg("--interactive").args(has_terminal.then_some("--tty"));
        // The usual keys begin with Ctrl-P, which programs need. docker cannot do without any.
        let keys = if self.kind == EngineKind::Docker { "ctrl-^,ctrl-^,ctrl-^,ctrl-@" } else { "" };
        self.option("detach-keys", keys);
    }

    /// A folder that takes only mounts. What a job put beside its project would go with the job.
    pub(super) fn seal(&mut self, folder: &str) {
        self.option("mount", format_args!("type=tmpfs,target={folder},tmpfs-mode=0555"));
    }

    pub(super) fn mount(&mut self, from: &Path, to: impl AsRef<OsStr>) {
        self.command.arg(bind(from, to.as_ref()));
    }

    pub(super) fn mount_read_only(&mut self, from: &Path, to: impl AsRef<OsStr>) {
        let mut option = bind(from, to.as_ref());
        option.push(",readonly");
        self.command.arg(option);
    }

    pub(super) fn finish(mut self, image: &str, program: &str, arguments: &[&str]) -> Command {
        self.option("entrypoint", program);
        self.command.arg("--").arg(image).args(arguments);
        self.command
    }
}

/// The option is a line of CSV, in which a path must not be able to add fields.
fn bind(from: &Path, to: &OsStr) -> OsString {
    let mut option = b"--mount=type=bind".to_vec();
    for (field, path) in [("source", from.as_os_str()), ("target", to)] {
        let parts: Vec<&[u8]> = path.as_encoded_bytes().split(|byte| *byte == b'"').collect();
        option.extend(format!(",\"{field}=").bytes());
        option.extend(parts.join(b"\"\"".as_slice()));
        option.push(b'"');
    }
    OsString::from_vec(option)
}
