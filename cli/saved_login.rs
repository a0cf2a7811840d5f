//! The server and the token that `holdbay login` has kept.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{CliError, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLogin {
    pub(crate) url: String,
    pub(crate) token: String,
}

impl SavedLogin {
    pub(crate) fn load() -> Result<Option<Self>> {
        let Some(file) = file() else { return Ok(None) };
        let unreadable = |cause: &dyn std::fmt::Display| {
            CliError::cannot_run(
                format!("cannot read your login in {}: {cause}", file.display()),
                "Replace it with `holdbay login URL`, or delete it with `holdbay logout`.",
            )
        };
        match fs::read(&file) {
            // The parser's own words could quote the token.
            Ok(json) => serde_json::from_slice(&json).map_err(|_| unreadable(&"it is damaged")),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(unreadable(&cause)),
        }
    }

    /// Replaces the file in one step, with mode 0600 from the first.
    pub(crate) fn save(&self) -> Result<PathBuf> {
        const OTHERWISE: &str = "Set HOLDBAY_URL and HOLDBAY_TOKEN instead.";
        let file = file()
            .ok_or_else(|| CliError::cannot_run("you have no user config folder", OTHERWISE))?;
        let write = || {
            let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(draft, "{}", serde_json::to_string_pretty(self)?)?;
            draft.as_file().sync_all()?;
            io::Result::Ok(draft.persist(&file)?)
        };
        write().map_err(|cause| {
            CliError::cannot_run(format!("cannot write {}: {cause}", file.display()), OTHERWISE)
        })?;
        Ok(file)
    }

    /// Returns whether there was one.
    pub(crate) fn forget() -> Result<bool> {
        let Some(file) = file() else { return Ok(false) };
        match fs::remove_file(&file) {
            Ok(()) => Ok(true),
            Err(cause) if is_absent(&cause) => Ok(false),
            Err(cause) => Err(CliError::cannot_run(
                format!("cannot delete {}: {cause}", file.display()),
                "Revoke its token with `holdbay token revoke NAME`.",
            )),
        }
    }
}

pub(crate) fn file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("holdbay").join("login.json"))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
