//! What a server needs of the machine that it runs on.

use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;

use super::{Diagnosis, Health, Setup};
use crate::error::Result;

pub(super) fn git(_: &Setup<'_>) -> Vec<Diagnosis> {
    let version = || -> Result<String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(holdbay_gateway::git_version(std::env::vars_os().collect()))?)
    };
    vec![match version() {
        Ok(version) => Diagnosis::new("git", Health::Passed, &format!("version {version}")),
        Err(error) => Diagnosis::failed("git", &error),
    }]
}

pub(super) fn data_folder(setup: &Setup<'_>) -> Vec<Diagnosis> {
    let data = match setup.context.data() {
        Ok(data) => data,
        Err(error) => return vec![Diagnosis::failed("data", &error)],
    };
    let path = data.path().display();
    let found = |health, state: &str| Diagnosis::new("data", health, &format!("{path} {state}"));
    let mode = std::fs::read_dir(data.path()).and_then(|_| data.path().metadata());
    vec![match mode.map(|metadata| metadata.permissions().mode() & 0o777) {
        Ok(0o700) => found(Health::Passed, "is closed to other users"),
        Ok(mode) if !data.holds_data() => found(Health::Warn, &format!("has mode {mode:o}"))
            .with_hint("`holdbay serve` closes it to other users."),
        Ok(mode) => found(Health::Failed, &format!("holds credentials, and has mode {mode:o}"))
            .with_hint("Close it to other users with `chmod 700`."),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            found(Health::Warn, "does not exist yet").with_hint("`holdbay serve` makes it.")
        }
        Err(error) => found(Health::Failed, &format!("cannot be read: {error}"))
            .with_hint("Name a folder of your own with --data or HOLDBAY_DATA."),
    }]
}

pub(super) fn settings(setup: &Setup<'_>) -> Vec<Diagnosis> {
    let passed = |detail: &str| Diagnosis::new("settings", Health::Passed, detail);
    vec![match (&setup.config, &setup.settings_file) {
        (Err(error), _) => Diagnosis::failed("settings", error),
        (Ok(_), Some(file)) => passed(&format!("{} is valid", file.display())),
        (Ok(_), None) => passed("there is no file, so the defaults hold"),
    }]
}
