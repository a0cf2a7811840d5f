//! A task as `holdbay run` sees it.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::converted;
use super::{Change, Task};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskDetail {
    #[serde(flatten)]
    pub task: Task,
    /// Oldest first.
    pub changes: Vec<Change>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndRun {
    /// The one that the run was given.
    pub token: String,
}

impl From<(model::Task, Vec<model::ChangeSummary>)> for TaskDetail {
    fn from((task, changes): (model::Task, Vec<model::ChangeSummary>)) -> Self {
        Self { task: task.into(), changes: converted(changes) }
    }
}
