//! What the supervisor and the entry say to each other: one line of JSON each way.
//!
//! The supervisor closes its side to stop the job, so a supervisor that dies stops it too.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

pub(crate) const CONTROL_SOCKET: &str = "control";
pub(crate) const DOOR_SOCKET: &str = "door";
/// How long a command has to end once it is asked to.
pub(crate) const GRACE: Duration = Duration::from_secs(5);
const LONGEST_LINE: u64 = 16 << 20;

#[derive(Deserialize, Serialize)]
pub(crate) struct Order {
    pub(crate) command: Vec<OsString>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) view: View,
    pub(crate) has_door: bool,
    pub(crate) has_terminal: bool,
    pub(crate) process_limit: u32,
}

/// Where things are, as seen from inside.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct View {
    /// The entry makes these two if they are missing.
    pub(crate) project: PathBuf,
    pub(crate) home: PathBuf,
    /// Holds `holdbay`, and goes first in `PATH`. It may start from the entry's current folder.
    pub(crate) tools: PathBuf,
    /// What to run for the command `holdbay`, if that is a script: the image may have no shell.
    pub(crate) holdbay: Vec<OsString>,
    /// For the door. Zero takes any free one.
    pub(crate) port: u16,
}

/// The job could forge this, so it is trusted no further than an exit status.
#[derive(Deserialize, Serialize)]
pub(crate) enum Report {
    Exited(u8),
    NotFound,
    NotStarted { os_error: Option<i32> },
}

pub(crate) async fn send(
    to: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line).await
}

pub(crate) async fn receive<T: DeserializeOwned>(from: impl AsyncRead + Unpin) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(from.take(LONGEST_LINE)).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
