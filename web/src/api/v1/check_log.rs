//! What a check's commands printed.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::converted;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckLog {
    pub change: i64,
    pub revision: i64,
    pub check: String,
    pub status: String,
    pub detail: String,
    pub sections: Vec<LogSection>,
    /// The same for reading.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LogSection {
    pub title: String,
    pub command: Option<String>,
    pub ending: Option<String>,
    pub text: String,
}

impl From<model::CheckLog> for CheckLog {
    fn from(log: model::CheckLog) -> Self {
        Self {
            text: log.text(),
            change: log.change.0,
            revision: log.revision,
            check: log.check.name.to_string(),
            status: log.check.status.to_string(),
            detail: log.check.detail,
            sections: converted(log.sections),
        }
    }
}

impl From<model::LogSection> for LogSection {
    fn from(model::LogSection { title, command, ending, text }: model::LogSection) -> Self {
        Self { title, command, ending, text }
    }
}
