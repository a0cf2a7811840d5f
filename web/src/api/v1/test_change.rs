//! What a change does to one test.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct TestChange {
    pub name: String,
    pub fate: String,
    pub path: String,
    pub line: u32,
}

impl From<holdbay_reviewer::TestChange> for TestChange {
    fn from(test: holdbay_reviewer::TestChange) -> Self {
        Self { name: test.name, fate: test.fate.to_string(), path: test.path, line: test.line }
    }
}
