//! Work on an installation's data from outside its server: backups, verifying, and moving.

mod archive;
mod backup;
mod copy_git;
mod fault;
mod fence;
mod move_to_postgres;
mod objects;
mod restore;
mod rewind;
mod site;
mod verify;

use std::collections::BTreeSet;
use std::path::PathBuf;

use holdbay_config::Config;

pub use backup::Backup;
pub use fault::{Fault, FaultKind};
pub(crate) use fence::Fence;
pub use move_to_postgres::Move;
pub use restore::Restore;
pub(crate) use site::ensure_no_unfinished_restore;
pub use verify::Verification;

use crate::store::Database;
use crate::{DataDir, HostEnvironment, Result};

/// The way in for whoever can read the data folder, which is all the credential that it takes.
#[derive(Debug)]
pub struct Maintenance {
    data: DataDir,
    database: Database,
    /// The settings in the data folder, and the files in there that they name.
    settings_files: BTreeSet<PathBuf>,
    environment: HostEnvironment,
}

/// How much an installation holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub repos: i64,
    pub tasks: i64,
    pub changes: i64,
}

impl Maintenance {
    pub fn new(data: DataDir, config: &Config, environment: HostEnvironment) -> Result<Self> {
        let certificate = config.tls.iter().map(|tls| tls.certificate.as_path());
        let named = config.secret_files().chain(config.rule_files()).chain(certificate);
        let is_inside =
            |file: &PathBuf| file.strip_prefix(data.path()).is_ok_and(archive::stays_inside);
        let settings_files = named
            .filter_map(|file| std::path::absolute(file).ok())
            .chain([data.config_file()])
            .filter(is_inside)
            .collect();
        let database = Database::of(&data, &config.database, &environment)?;
        Ok(Self { data, database, settings_files, environment })
    }
}

impl Contents {
    fn add_repo(&mut self, tasks: usize) {
        self.repos += 1;
        self.tasks += i64::try_from(tasks).unwrap_or_default();
    }
}
