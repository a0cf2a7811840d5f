//! The first process inside a sandbox. It starts the job, and leaves nothing of it running.
//!
//! It has no more power than the job, which may well kill it. No isolation rests on it.

mod bridge;
mod family;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;

use crate::error::Doing;
use crate::protocol::{self, CONTROL_SOCKET, DOOR_SOCKET, GRACE, Order, Report};
use crate::{DOOR_URL, HOME_FOLDER, Result};
use family::Family;

/// The hidden subcommand that must call [`enter`] with its one argument.
pub const ENTRY_COMMAND: &str = "sandbox-entry";

const PROXY_VARIABLES: &[&str] = &["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Runs the job that the sockets in `folder` lead to.
pub fn enter(folder: &Path) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.doing("start in the sandbox")?.block_on(async {
        let socket = folder.join(CONTROL_SOCKET);
        let reach = format!("reach {} from inside the sandbox", socket.display());
        let mut supervisor = UnixStream::connect(&socket).await.doing(&reach)?;
        let order: Order = protocol::receive(&mut supervisor).await.doing(&reach)?;
        let report = match start(&order, folder).await {
            Ok(family) => Report::Exited(see_out(family, &mut supervisor).await),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Report::NotFound,
            Err(error) => Report::NotStarted { os_error: error.raw_os_error() },
        };
        // A supervisor that has gone needs no report.
        protocol::send(&mut supervisor, &report).await.ok();
        Ok(())
    })
}

async fn start(order: &Order, folder: &Path) -> io::Result<Family> {
    let Order { view, .. } = order;
    let words = match order.command.split_first() {
        Some((program, arguments)) if program == "holdbay" && !view.holdbay.is_empty() => {
            [&view.holdbay, arguments].concat()
        }
        _ => order.command.clone(),
    };
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    for place in [&view.project, &view.home] {
        std::os::unix::fs::DirBuilderExt::mode(&mut std::fs::DirBuilder::new(), 0o700)
            .recursive(true)
            .create(place)?;
    }
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&view.project);
    command.env("HOME", &view.home).env("PWD", &view.project);

    let mut door_url = String::new();
    if order.has_door {
        door_url = bridge::open(view.port, folder.join(DOOR_SOCKET)).await?;
        command.envs(PROXY_VARIABLES.iter().map(|name| (name, &door_url)));
        command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,127.0.0.1,::1")));
        // Node.js ignores the others without it.
        command.env("NODE_USE_ENV_PROXY", "1");
    }
    let home = view.home.to_string_lossy();
    let filled = |value: &str| value.replace(DOOR_URL, &door_url).replace(HOME_FOLDER, &home);
    command.envs(order.env.iter().map(|(name, value)| (name, filled(value))));

    let given = order.env.get("PATH").map(OsString::from).or_else(|| std::env::var_os("PATH"));
    let tools = Path::new(&format!("/proc/{}/cwd", std::process::id())).join(&view.tools);
    let path = [tools.into(), given.unwrap_or_else(|| USUAL_PATH.into())];
    command.env("PATH", path.join(":".as_ref()));
    Family::start(command, order)
}

async fn see_out(mut family: Family, supervisor: &mut UnixStream) -> u8 {
    let status = tokio::select! {
        status = family.first_ended() => Some(status),
        _ = supervisor.read_u8() => {
            family.ask_to_end();
            tokio::time::timeout(GRACE, family.first_ended()).await.ok()
        }
    };
    family.end().await;
    status.unwrap_or(128 + 9)
}
