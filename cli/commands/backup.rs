//! `holdbay backup`

use std::path::PathBuf;

use bytesize::ByteSize;
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::maintenance::{Findings, Installation};

/// Write the database, the held work and the credentials to one file
///
/// It reads the data folder, whether or not a server is running. The file holds your forge
/// credentials unencrypted. Exits 1 if something was missing from the data folder.
#[derive(clap::Args)]
pub(crate) struct Backup {
    /// The tar file to write
    file: PathBuf,
    /// Replace FILE if it is an earlier backup
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    installation: Installation,
}

#[derive(Serialize)]
struct Written {
    file: String,
    bytes: u64,
    format: i64,
    created_at: String,
    #[serde(flatten)]
    findings: Findings,
}

impl Backup {
    pub(super) fn run(self, context: &Context) -> Result {
        let Self { file, force, installation } = self;
        if file.as_os_str() == "-" {
            return Err(CliError::cannot_run(
                "a backup cannot go to standard output",
                "Name a file, and send that on once it is whole.",
            ));
        }
        let file = std::path::absolute(file)?;
        let backup = installation.maintain(context, async |it| it.back_up(&file, force).await)?;
        let written = Written {
            file: file.display().to_string(),
            bytes: backup.bytes,
            format: backup.format,
            created_at: backup.created_at,
            findings: Findings::new(backup.contents, backup.faults),
        };
        context.show(&written, |Written { file, bytes, findings, .. }| {
            format!(
                "{}Backed up {} to {file} ({}).\n\
                 It holds your forge credentials and unpublished work, unencrypted: keep it private.",
                findings.fault_lines(),
                findings.contents(),
                ByteSize(*bytes),
            )
        })?;
        Ok(written.findings.status())
    }
}
