//! Reading a check's log, as a person or as the agent whose code it ran.

use holdbay_config::CheckName;

use super::find_check;
use crate::model::{ChangeId, CheckLog};
use crate::{Error, Gateway, Result};

impl Gateway {
    /// Of the check's latest run on one revision.
    pub async fn check_log(
        &self,
        change: ChangeId,
        number: i64,
        name: CheckName,
    ) -> Result<CheckLog> {
        let mut tx = self.0.store.read().await?;
        let revision = tx.revision_numbered(change, number).await?;
        let check = find_check(&tx.checks(revision.id).await?, change, name)?.check.clone();
        let sections = tx.check_log(revision.id, name).await?.ok_or_else(|| {
            Error::not_found(format!("the {name} check has no log of revision {number}"))
                .with_hint("Only a check that ran a command has one, once it has ended.")
        })?;
        Ok(CheckLog { change, revision: number, check, sections })
    }
}
