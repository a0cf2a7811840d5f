//! Applying retention, and what it removed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// With neither period, the settings' are used.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prune {
    /// Removes nothing.
    #[serde(default)]
    pub dry_run: bool,
    pub closed_changes: Option<String>,
    pub expired_tasks: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pruned {
    pub dry_run: bool,
    pub tasks: Vec<PrunedTask>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PrunedTask {
    pub id: i64,
    pub repo: String,
    pub name: String,
    pub changes: Vec<i64>,
    pub bytes: u64,
}

impl From<holdbay_gateway::PrunedTask> for PrunedTask {
    fn from(pruned: holdbay_gateway::PrunedTask) -> Self {
        Self {
            id: pruned.task.id.0,
            repo: pruned.task.repo.to_string(),
            name: pruned.task.name.to_string(),
            changes: pruned.changes.iter().map(|change| change.0).collect(),
            bytes: pruned.bytes,
        }
    }
}
