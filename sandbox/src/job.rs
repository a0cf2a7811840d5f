//! What to run, and how it went.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use tokio_util::sync::CancellationToken;

use crate::{Door, Log};

/// In the value of a job's variable, this becomes the address at which the job finds its door.
pub const DOOR_URL: &str = "{holdbay-door}";
/// In the value of a job's variable, this becomes the path at which the job finds its home folder.
pub const HOME_FOLDER: &str = "{holdbay-home}";

pub struct Job {
    /// The program and its arguments. It starts in the workspace's project folder.
    pub command: Vec<OsString>,
    /// Laid over the settings' variables. They appear on no command line.
    pub env: BTreeMap<String, String>,
    /// The one way out. With a door, the usual proxy variables point at it.
    pub door: Option<Door>,
    pub streams: Streams,
    /// Replaces the limit in the settings.
    pub time_limit: Option<Duration>,
    /// Asks the command to end, and kills it if it does not.
    pub stop: CancellationToken,
}

impl Job {
    /// A job with no way out and no variables of its own.
    pub fn new(command: impl IntoIterator<Item: Into<OsString>>, streams: Streams) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            env: BTreeMap::new(),
            door: None,
            streams,
            time_limit: None,
            stop: CancellationToken::new(),
        }
    }
}

/// A command that a project wants run in each new workspace, once its files are there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupStep {
    /// As the project calls it.
    pub name: String,
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    /// This process's own, though a terminal gives no input. The job sees neither that nor a file.
    Inherited,
    /// The same, with all output on standard error.
    Diverted,
    /// A terminal of the job's own, relayed to this process's, so that it cannot type into that.
    Terminal,
    /// No input, and at most `limit` bytes kept of each output.
    Captured { limit: usize },
}

#[derive(Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// Both are empty unless the streams were captured.
    pub stdout: Log,
    pub stderr: Log,
    /// The path that the project had inside, which the job's output may name.
    pub project: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A signal counts as 128 plus its number, as in a shell.
    Exited(u8),
    /// The sandbox started, and the command did not, for this reason.
    NotStarted(String),
    OutOfTime(Duration),
    OutOfMemory(u64),
    TooManyProcesses(u32),
    Stopped,
}

impl Ending {
    pub fn is_success(&self) -> bool {
        *self == Self::Exited(0)
    }
}

/// Completes "the command …".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::NotStarted(why) => write!(f, "did not start: {why}"),
            Self::OutOfTime(limit) => {
                write!(f, "was stopped at its time limit of {}", humantime::format_duration(*limit))
            }
            Self::OutOfMemory(limit) => {
                write!(f, "was stopped at its memory limit of {}", ByteSize::b(*limit))
            }
            Self::TooManyProcesses(limit) => {
                write!(f, "was stopped at its limit of {limit} processes")
            }
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}
