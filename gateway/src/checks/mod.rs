//! The checks that follow the rules, each a stored job of its own: the model's, and those that run
//! in a sandbox.
//!
//! Each is run for a *subject*, a digest of the diff and the settings that shape its result. The
//! rules run again at each promotion, and leave a check alone while its subject stays the same.

mod bench;
mod checker;
mod conclusion;
mod job;
mod log;
mod other_reviewer;
mod plan;
mod test_run;
mod tree;

use holdbay_config::CheckName;

pub(crate) use bench::{Bench, Step};
pub(crate) use conclusion::Conclusion;
pub(crate) use job::Run;
pub(crate) use test_run::test_evidence;

use crate::model::{ChangeId, CheckRecord};
use crate::{Error, Result};

/// Reads the name that a request gives.
pub fn check_name(text: &str) -> Result<CheckName> {
    text.parse().map_err(|rule| {
        Error::invalid("there is no check of that name").with_hint(format!("Mind that {rule}."))
    })
}

pub(crate) fn find_check(
    records: &[CheckRecord],
    change: ChangeId,
    name: CheckName,
) -> Result<&CheckRecord> {
    records.iter().find(|record| record.check.name == name).ok_or_else(|| {
        let names: Vec<&str> = records.iter().map(|record| record.check.name.as_str()).collect();
        Error::invalid(format!("there is no check of that name in change {change}"))
            .with_hint(format!("Its checks are: {}.", names.join(", ")))
    })
}
