//! The first process in a sandbox. Only Holdbay itself starts it.

use std::path::PathBuf;

use crate::error::{Result, Status};

#[derive(clap::Args)]
pub(crate) struct SandboxEntry {
    /// The folder with the sockets that lead out
    folder: PathBuf,
}

impl SandboxEntry {
    pub(super) fn run(self) -> Result {
        holdbay_sandbox::enter(&self.folder)?;
        Ok(Status::Done)
    }
}
