//! A podman of one story's own: its settings, its store, and an image made of this machine's files.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::geteuid;
use tempfile::TempDir;

use super::account::Account;
use crate::support::{Run, World, isolated};

pub(super) const IMAGE: &str = "localhost/tools";
pub(super) const SETTINGS: &str = "[sandbox]\nbackend = 'container'\nimage = 'localhost/tools'\n";

/// crun fails on hybrid control groups, and root may be unable to raise its limits to podman's
/// usual ones.
const ENGINE_SETTINGS: &str = "\
[containers]
default_ulimits = ['nofile=1024:1024', 'nproc=8192:8192']
[engine]
runtime = 'runc'
cgroup_manager = 'cgroupfs'
events_logger = 'none'
lock_type = 'file'
";
/// If a story's image goes missing, podman must not look for it on this machine's ports.
const REGISTRIES: &str = "[[registry]]\nlocation = 'localhost'\nblocked = true\n";

const PACK_IMAGE: &str = r#"
mkdir etc
printf '%s\n' root:x:0:0::/root:/bin/sh builder:x:1234:1234::/:/bin/sh >etc/passwd
printf '%s\n' root:x:0: builder:x:1234: >etc/group
programs="/bin/sh $(/usr/bin/git --exec-path)/git-remote-http $(printf '/usr/bin/%s ' "$@")"
libraries=$(ldd $programs | grep -o '/[^ ]* (' | tr -d '(' | sort -u)
tar --create --file image.tar --owner=0 --group=0 --dereference --hard-dereference \
    etc $programs $libraries
"#;
const PROGRAMS: &str = "cat chmod cp cut env git grep head id ls mkdir rm sleep stty tail touch";

pub(super) struct Podman {
    home: TempDir,
    /// Who uses it, if not we.
    account: Option<Account>,
}

impl Podman {
    pub(super) fn new() -> Self {
        Self::of(None)
    }

    /// Unless the tests run as root, every podman is rootless.
    pub(super) fn rootless() -> Self {
        Self::of(geteuid().is_root().then(Account::for_tests))
    }

    fn of(account: Option<Account>) -> Self {
        let podman = Self { home: TempDir::with_prefix_in("podman", "/tmp").unwrap(), account };
        let home = podman.home.path().display();
        let engine = format!("{ENGINE_SETTINGS}tmp_dir = '{home}/run/libpod/tmp'\n");
        fs::write(podman.path("containers.conf"), engine).unwrap();
        let store = format!("driver = 'vfs'\ngraphroot = '{home}/store'\nrunroot = '{home}/run/s'");
        fs::write(podman.path("storage.conf"), format!("[storage]\n{store}\n")).unwrap();
        fs::write(podman.path("registries.conf"), REGISTRIES).unwrap();
        fs::create_dir(podman.path("run")).unwrap();
        let mut pack = isolated("sh", podman.home.path());
        Run::of(pack.args(["-ec", PACK_IMAGE, "sh"]).args(PROGRAMS.split(' '))).ok();
        if let Some(account) = &podman.account {
            fs::copy(env!("CARGO_BIN_EXE_holdbay"), podman.path("holdbay")).unwrap();
            let owner = format!("{}:{}", account.user_id, account.group_id);
            Run::of(Command::new("chown").args(["-R", &owner]).arg(podman.home.path())).ok();
        }
        podman.run(&["import", "image.tar", IMAGE]).ok();
        podman
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Run {
        let mut podman = isolated("podman", self.home.path());
        self.configure(&mut podman);
        Run::of(podman.args(arguments))
    }

    pub(super) fn containers(&self) -> Vec<String> {
        let names = self.run(&["ps", "--all", "--format={{.Names}}"]).ok().stdout;
        names.lines().map(str::to_owned).collect()
    }

    /// Has a `holdbay` command of `world`'s use this podman.
    pub(super) fn serve(&self, world: &World, holdbay: &mut Command) {
        if self.account.is_some() {
            let mut copy = isolated(self.path("holdbay").to_str().unwrap(), self.home.path());
            copy.args(holdbay.get_args()).current_dir(world.path(""));
            copy.env("HOLDBAY_URL", &world.server.url).env("HOLDBAY_TOKEN", world.owner_token());
            *holdbay = copy;
        }
        self.configure(holdbay);
    }

    /// `holdbay run app fix FLAGS -- sh -ec SCRIPT`
    pub(super) fn agent(&self, world: &World, flags: &[&str], script: &str) -> Command {
        let mut holdbay = world.run_command(&[&["app", "fix"], flags].concat(), script);
        self.serve(world, &mut holdbay);
        holdbay
    }

    /// podman would look up the ids of a world's made-up `USER`.
    pub(super) fn variables(&self) -> [(&'static str, String); 6] {
        let path = |name| self.path(name).display().to_string();
        [
            ("CONTAINERS_CONF", path("containers.conf")),
            ("CONTAINERS_STORAGE_CONF", path("storage.conf")),
            ("CONTAINERS_REGISTRIES_CONF", path("registries.conf")),
            ("XDG_DATA_HOME", path("share")),
            ("XDG_RUNTIME_DIR", path("run")),
            ("USER", String::new()),
        ]
    }

    fn configure(&self, command: &mut Command) {
        command.envs(self.variables());
        if let Some(account) = &self.account {
            command.uid(account.user_id).gid(account.group_id);
        }
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        self.run(&["rm", "--all", "--force", "--time=0"]);
        // Without root, the images' files belong to other ids, and a process keeps their namespace.
        self.run(&["rmi", "--all", "--force"]);
        if self.path("run/libpod/tmp/pause.pid").exists() {
            self.run(&["system", "migrate"]);
        }
    }
}
