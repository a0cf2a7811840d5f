//! What a change does to one test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestChange {
    pub name: String,
    /// `disabled`, `removed`, `weakened`, `hollow`, `edited` or `added`.
    pub fate: String,
    pub path: String,
    pub line: u32,
}

impl From<holdbay_reviewer::TestChange> for TestChange {
    fn from(test: holdbay_reviewer::TestChange) -> Self {
        Self { name: test.name, fate: test.fate.to_string(), path: test.path, line: test.line }
    }
}
