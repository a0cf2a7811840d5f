//! What `holdbay doctor` runs inside a sandbox, so that an image needs no tools for the trial.

use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Result, Status};
use crate::output;

pub(super) const COMMAND: &str = "sandbox-probe";

#[derive(clap::Args)]
pub(crate) struct SandboxProbe {
    /// The port of the doctor's listener, on loopback
    port: u16,
    /// The doctor's private file
    file: PathBuf,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Reach {
    pub(super) file: bool,
    pub(super) listener: bool,
}

impl SandboxProbe {
    pub(super) fn run(self) -> Result {
        let address = (Ipv4Addr::LOCALHOST, self.port).into();
        output::print_json(&Reach {
            file: std::fs::File::open(self.file).is_ok(),
            listener: TcpStream::connect_timeout(&address, Duration::from_secs(5)).is_ok(),
        })?;
        Ok(Status::Done)
    }
}
