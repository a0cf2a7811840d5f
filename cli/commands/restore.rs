//! `holdbay restore`

use std::path::PathBuf;

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::maintenance::{Findings, Installation};
use crate::output::{self, counted};

/// Restore a backup into an empty data folder, and verify it
///
/// If the settings or `HOLDBAY_DATABASE_URL` name PostgreSQL, that database must be empty too.
/// Nothing is ever overwritten. Exits 1 if it is refused, or if the restored data has faults.
#[derive(clap::Args)]
pub(crate) struct Restore {
    /// A file that `holdbay backup` wrote
    file: PathBuf,
    #[command(flatten)]
    installation: Installation,
}

#[derive(Serialize)]
struct Restored {
    data: String,
    database: &'static str,
    created_at: String,
    set_aside: Vec<String>,
    #[serde(flatten)]
    findings: Findings,
}

impl Restore {
    pub(super) fn run(self, context: &Context) -> Result {
        let file = std::path::absolute(&self.file)?;
        let restore = self.installation.maintain(context, async |it| it.restore(&file).await)?;
        let restored = Restored {
            data: context.data()?.path().display().to_string(),
            database: if restore.is_on_postgres { "postgresql" } else { "sqlite" },
            created_at: restore.created_at,
            set_aside: restore.set_aside.iter().map(|it| it.display().to_string()).collect(),
            findings: Findings::new(restore.verification.contents, restore.verification.faults),
        };
        context.show(&restored, describe)?;
        for file in &restored.set_aside {
            output::warn(&format!(
                "{file} is not in use; it is the backup's copy, so take from it what you need \
                 before you serve"
            ));
        }
        output::warn(
            "tokens that were revoked, people who were removed and approvals that were withdrawn \
             since the backup are back; see to those before agents and people return",
        );
        Ok(restored.findings.status())
    }
}

fn describe(Restored { data, database, created_at, findings, .. }: &Restored) -> String {
    let verdict = match findings.fault_count() {
        0 => "It is verified, and `holdbay serve` can start.".to_owned(),
        count => format!("It has {}, which the backup had too.", counted(count, "fault")),
    };
    format!(
        "{}Restored {} to {data} ({database}), as of {created_at}.\n{verdict}",
        findings.fault_lines(),
        findings.contents(),
    )
}
