//! bubblewrap: new namespaces around an empty root, with the system's tools mounted read-only.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;
use holdbay_config::SandboxSettings;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Child;

use super::{Backend, Launch, inside, named_paths};
use crate::error::Doing;
use crate::protocol::View;
use crate::{ENTRY_COMMAND, Error, Host, Result, processes};

const SYSTEM_FOLDERS: &[&str] =
    &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];

/// What tools need of `/etc`. The rest may hold credentials, as `pip.conf` and `npmrc` often do.
const SYSTEM_SETTINGS: &[&str] = &[
    "alternatives",
    "ca-certificates",
    "crypto-policies",
    "fonts",
    "ld.so.cache",
    "localtime",
    "mime.types",
    "os-release",
    "pki/ca-trust",
    "pki/tls/cert.pem",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
    "terminfo",
];
/// Runtimes keep settings of their own in `/etc`, under names that carry a version.
const RUNTIME_SETTINGS: &[&str] = &["java", "perl", "python3"];

/// The job is an ordinary user even when we are root, which some agents insist on.
const USER_ID: &str = "1000";
const MADE_UP_SETTINGS: &[(&str, &str)] = &[
    ("passwd", "agent:x:1000:1000::/holdbay/home:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"),
    ("group", "agent:x:1000:\nnogroup:x:65534:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
];

#[derive(Debug)]
pub(super) struct Bubblewrap {
    bwrap: PathBuf,
    program: PathBuf,
    /// What is mounted read-only under its own name.
    shown: Vec<PathBuf>,
    /// Private paths that lie among the system's.
    covered: Vec<PathBuf>,
    path_variable: OsString,
}

impl Bubblewrap {
    pub(super) fn find(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        let bwrap = host.find_program("bwrap").ok_or_else(|| {
            Error::new("there is no sandbox: bubblewrap is not installed").with_hint(
                "Install the package `bubblewrap`, or choose another back end as \
                 docs/sandboxes.md describes.",
            )
        })?;
        let shown = mountable(&[system_paths(), named_paths(settings, host)?].concat());
        let is_shown = |path: &PathBuf| shown.iter().any(|folder| path.starts_with(folder));
        let mut covered: Vec<PathBuf> = host.private_paths().into_iter().filter(is_shown).collect();
        covered.sort();
        covered.dedup_by(|inner, outer| inner.starts_with(outer));

        let own = std::env::split_paths(host.variable("PATH").unwrap_or_default());
        let usual = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
        let holds_shown_file = |folder: &PathBuf| {
            shown.iter().any(|path| path.parent() == Some(folder) && path.is_file())
        };
        let own = own.filter(|folder| is_shown(folder) || holds_shown_file(folder));
        let path_variable = std::env::join_paths(own.chain(usual));
        let path_variable = path_variable.map_err(Error::new)?;
        Ok(Self { bwrap, program: host.program.clone(), shown, covered, path_variable })
    }
}

#[async_trait]
impl Backend for Bubblewrap {
    async fn launcher(&self, launch: &Launch<'_>) -> Result<(Command, View)> {
        let mut bwrap = Command::new(&self.bwrap);
        bwrap.env_clear().env("PATH", &self.path_variable).env("LANG", "C.UTF-8");
        bwrap.env("USER", "agent").env("LOGNAME", "agent");
        bwrap.args(["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]);
        bwrap.args(["--uid", USER_ID, "--gid", USER_ID, "--hostname", "sandbox"]);
        bwrap.args(["--proc", "/proc", "--dev", "/dev"]);

        let mut mount = |how: &str, from: &Path, to: &dyn AsRef<OsStr>| {
            bwrap.arg(how).arg(from).arg(to);
        };
        let scratch = launch.scratch_beneath(&self.shown)?;
        for place in inside::SCRATCH {
            mount("--bind", &scratch, &place);
        }
        mount("--bind", &launch.workspace.project(), &inside::PROJECT);
        mount("--bind", &launch.workspace.home(), &inside::HOME);
        mount("--ro-bind", &self.program, &inside::PROGRAM);
        mount("--ro-bind", launch.folder, &inside::SOCKETS);
        for (name, content) in MADE_UP_SETTINGS {
            let file = launch.folder.join(name);
            std::fs::write(&file, content).doing(format_args!("write {}", file.display()))?;
            mount("--ro-bind", &file, &Path::new("/etc").join(name));
        }
        for path in &self.shown {
            mount("--ro-bind", path, path);
        }
        for path in &self.covered {
            if path.is_dir() {
                bwrap.arg("--tmpfs").arg(path).arg("--remount-ro").arg(path);
            } else {
                bwrap.args(["--ro-bind", "/dev/null"]).arg(path);
            }
        }
        // Both are in memory, where files would take more than the limit allows.
        bwrap.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]);
        bwrap.args(["--", inside::PROGRAM, ENTRY_COMMAND, inside::SOCKETS]);

        let view = View {
            project: inside::PROJECT.into(),
            home: inside::HOME.into(),
            tools: inside::TOOLS.into(),
            holdbay: Vec::new(),
            port: inside::PORT,
        };
        Ok((bwrap, view))
    }

    /// The kernel empties a namespace whose first process dies, and only then does bubblewrap end.
    async fn kill(&self, _: &Launch<'_>, launcher: &mut Child) {
        let outer = launcher.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        if let Some(&first) = outer.map(processes::descendants).unwrap_or_default().first() {
            kill_process(first, Signal::KILL).ok();
            tokio::time::timeout(Duration::from_secs(10), launcher.wait()).await.ok();
        }
    }

    fn explain_failed_start(&self, said: &str) -> Error {
        Error::new(format!("bubblewrap could not make a sandbox. {said}").trim_end()).with_hint(
            "It needs user namespaces, which some systems and most containers forbid. \
             docs/sandboxes.md says how to allow them.",
        )
    }
}

/// Nothing can be mounted on a link that another mount already shows, so its target is shown.
fn mountable(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_nested = |path: &Path| paths.iter().any(|it| it != path && path.starts_with(it));
    let place = |path: &PathBuf| {
        is_nested(path).then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.clone())
    };
    paths.iter().map(place).collect()
}

fn system_paths() -> Vec<PathBuf> {
    let etc = Path::new("/etc");
    let is_a_runtimes = |name: &OsString| {
        RUNTIME_SETTINGS.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    };
    let names = etc.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let settings = SYSTEM_SETTINGS.iter().map(OsString::from).chain(names.filter(is_a_runtimes));
    let paths = SYSTEM_FOLDERS.iter().map(PathBuf::from).chain(settings.map(|name| etc.join(name)));
    paths.filter(|path| path.exists()).collect()
}
