//! A separate login user, through sudo. File permissions are all that keeps a job in.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;
use holdbay_config::SandboxSettings;
use rustix::process::{Pid, geteuid};
use sha2::{Digest, Sha256};
use tokio::process::Child;

use super::{Backend, Launch, tool};
use crate::error::Doing;
use crate::protocol::{CONTROL_SOCKET, DOOR_SOCKET, View};
use crate::{ENTRY_COMMAND, Error, Host, Result, Workspace, processes};

const CAVEAT: &str = "A separate user isolates less than the other back ends. Its \
    network is open, so no allow-list holds and its traffic is not all recorded. It reads \
    whatever any user may, and its runs are not kept apart from each other.";

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// From the user's home folder.
const WORKSPACES: &str = ".local/state/holdbay/runs";
/// Read-only folders, which Go's module cache is made of, must be opened first.
const REMOVE: &str = r#"rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }"#;
const ENDING_WAIT: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct SeparateUser {
    sudo: PathBuf,
    account: Account,
    program: PathBuf,
    /// The line of sudoers that lets us act as the account.
    permission: String,
}

#[derive(Debug)]
struct Account {
    name: String,
    id: u32,
    home: PathBuf,
}

impl SeparateUser {
    pub(super) fn find(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        let make_one = "Make an account for agents alone, with `sudo useradd --create-home \
                        agent`, and name it as `user` in [sandbox].";
        let refusal = |why: String| Error::new(why).with_hint(make_one);
        let name = settings.user.as_ref().ok_or_else(|| refusal("no `user` is set".into()))?;
        let account = Account::find(name, host)?
            .ok_or_else(|| refusal(format!("there is no user {name} on this machine")))?;
        let own_id = geteuid().as_raw();
        if account.id == 0 {
            return Err(refusal(format!("{name} is the superuser, from whom nothing is kept")));
        } else if account.id == own_id {
            return Err(refusal(format!("{name} is you, and so could read your keys")));
        } else if !account.home.is_absolute() || account.home.try_exists().is_ok_and(|is| !is) {
            return Err(refusal(format!("{name} has no home folder to work in")));
        }
        let sudo = host.find_program("sudo").ok_or_else(|| {
            Error::new("there is no sandbox: sudo is not installed")
                .with_hint("Install the package `sudo`.")
        })?;
        let we = Account::find(&own_id.to_string(), host)?;
        let we = we.map_or_else(|| format!("#{own_id}"), |account| account.name);
        let permission = format!("{we} ALL=({}) NOPASSWD: ALL", account.name);
        Ok(Self { sudo, account, program: host.program.clone(), permission })
    }

    /// Runs the arguments that are added to it as the account, with none of our variables.
    fn command(&self) -> Command {
        let Account { name, id, home } = &self.account;
        let mut sudo = Command::new(&self.sudo);
        sudo.env_clear().env("PATH", SYSTEM_PATH).current_dir("/");
        sudo.args(["-n", "-u", name, "--", "/usr/bin/env", "-i", "LANG=C.UTF-8"]);
        sudo.args([format!("USER={name}"), format!("LOGNAME={name}")]);
        sudo.arg(format!("PATH={}/.local/bin:{SYSTEM_PATH}", home.display()));
        // Rootless container engines keep their state there.
        let runtime_folder = format!("/run/user/{id}");
        if Path::new(&runtime_folder).is_dir() {
            sudo.arg(format!("XDG_RUNTIME_DIR={runtime_folder}"));
        }
        sudo
    }

    /// The account's counterpart of a workspace of ours.
    fn place_of(&self, workspace: &Workspace) -> Result<PathBuf> {
        let root = workspace.root();
        let root = root.canonicalize().doing(format_args!("find {}", root.display()))?;
        let mut name = OsString::from(root.file_name().unwrap_or_default());
        name.push("-");
        name.push(hex::encode(&Sha256::digest(root.as_os_str().as_encoded_bytes())[..6]));
        Ok(self.account.home.join(WORKSPACES).join(name))
    }

    async fn kill_processes(&self, processes: &[Pid]) {
        let mut kill = self.command();
        kill.args(["sh", "-c", r#"kill -KILL "$@""#, "sh"]);
        kill.args(processes.iter().map(|pid| pid.as_raw_pid().to_string()));
        // Some will have ended meanwhile.
        tool::output(kill, "end the job").await.ok();
    }

    fn with_permission_hint(&self, error: Error) -> Error {
        error.with_hint(format!(
            "If sudo refused, add this line with `sudo visudo -f /etc/sudoers.d/holdbay`: {}",
            self.permission
        ))
    }
}

#[async_trait]
impl Backend for SeparateUser {
    async fn launcher(&self, launch: &Launch<'_>) -> Result<(Command, View)> {
        let (folder, program) = (launch.folder.to_owned(), self.program.clone());
        let anteroom = tokio::task::spawn_blocking(move || furnish_anteroom(&folder, &program));
        let anteroom = anteroom.await.map_err(Error::new)?;
        let mut sudo = self.command();
        sudo.current_dir(anteroom.doing(format_args!("fill {}", launch.folder.display()))?);
        sudo.args(["./bin/holdbay", ENTRY_COMMAND, "."]);

        let place = self.place_of(launch.workspace)?;
        let view = View {
            project: place.join("project"),
            home: place.join("home"),
            tools: "bin".into(),
            holdbay: Vec::new(),
            port: 0,
        };
        Ok((sudo, view))
    }

    /// The entry goes last, since it collects the processes that are born meanwhile.
    async fn kill(&self, _: &Launch<'_>, launcher: &mut Child) {
        let is_the_accounts = |pid: &Pid| {
            let process = fs::metadata(format!("/proc/{}", pid.as_raw_pid()));
            process.is_ok_and(|it| it.uid() == self.account.id)
        };
        for spared in [1, 0] {
            let Some(sudo) = launcher.id().and_then(|id| Pid::from_raw(id.cast_signed())) else {
                return;
            };
            let family = processes::descendants(sudo).into_iter();
            let family = family.skip_while(|pid| !is_the_accounts(pid)).skip(spared);
            self.kill_processes(&family.collect::<Vec<_>>()).await;
            tokio::time::timeout(ENDING_WAIT, launcher.wait()).await.ok();
        }
    }

    fn explain_failed_start(&self, said: &str) -> Error {
        let message = format!("sudo could not start Holdbay as {}. {said}", self.account.name);
        self.with_permission_hint(Error::new(message.trim_end()))
    }

    fn caveat(&self) -> Option<&'static str> {
        Some(CAVEAT)
    }

    async fn discard(&self, workspace: &Workspace) -> Result<()> {
        let place = self.place_of(workspace)?;
        let mut remove = self.command();
        remove.args(["sh", "-c", REMOVE, "sh"]).arg(&place);
        let removal = tool::output(remove, &format!("delete {}", place.display())).await;
        removal.map(drop).map_err(|error| self.with_permission_hint(error))
    }
}

impl Account {
    /// Asks `getent`, which also knows the accounts of a directory service.
    fn find(name_or_id: &str, host: &Host) -> Result<Option<Self>> {
        let getent = host.find_program("getent").unwrap_or_else(|| "/usr/bin/getent".into());
        let answer = Command::new(getent).env_clear().args(["passwd", "--", name_or_id]).output();
        let answer = answer.doing("look up a user with getent")?.stdout;
        Ok(match String::from_utf8_lossy(&answer).split(':').collect::<Vec<_>>()[..] {
            [name, _, id, _, _, home, _] => {
                id.parse().ok().map(|id| Self { name: name.into(), id, home: home.into() })
            }
            _ => None,
        })
    }
}

/// Makes an open folder with the sockets and our binary, inside the `closed` one.
///
/// No path leads another user there. The entry inherits it as its current folder, and only its own
/// user may follow it through `/proc`.
fn furnish_anteroom(closed: &Path, program: &Path) -> io::Result<PathBuf> {
    let open_up = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
    let anteroom = closed.join("anteroom");
    let tools = anteroom.join("bin");
    for folder in [&anteroom, &tools] {
        fs::create_dir(folder)?;
        open_up(folder, 0o755)?;
    }
    for socket in [CONTROL_SOCKET, DOOR_SOCKET] {
        fs::hard_link(closed.join(socket), anteroom.join(socket))?;
        open_up(&anteroom.join(socket), 0o666)?;
    }
    // A link shares the binary's mode, which must let others run it and not write it.
    let copy = tools.join("holdbay");
    let can_be_shared = fs::metadata(program)?.mode() & 0o077 == 0o055;
    if !can_be_shared || fs::hard_link(program.canonicalize()?, &copy).is_err() {
        fs::copy(program, &copy)?;
        open_up(&copy, 0o755)?;
    }
    Ok(anteroom)
}
