//! `holdbay verify`

use crate::context::Context;
use crate::error::Result;
use crate::maintenance::{Findings, Installation};
use crate::output::counted;

/// Check the database, the git and LFS objects, each revision and the stored credentials
///
/// It reads the data folder, whether or not a server is running, and mends nothing. Exits 1 if it
/// finds a fault.
#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    installation: Installation,
}

impl Verify {
    pub(super) fn run(self, context: &Context) -> Result {
        let found = self.installation.maintain(context, async |it| it.verify().await)?;
        let is_whole =
            found.faults.iter().all(|it| it.kind != holdbay_gateway::FaultKind::Database);
        let findings = Findings::new(found.contents, found.faults);
        context.show(&findings, |findings| {
            let (lines, faults) =
                (findings.fault_lines(), counted(findings.fault_count(), "fault"));
            match (findings.fault_count(), is_whole) {
                (0, _) => format!("Verified {}: no faults.", findings.contents()),
                (_, true) => format!("{lines}Found {faults} in {}.", findings.contents()),
                (_, false) => {
                    format!("{lines}Found {faults} in the database, and went no further.")
                }
            }
        })?;
        Ok(findings.status())
    }
}
