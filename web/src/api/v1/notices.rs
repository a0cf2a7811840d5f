//! A test notice, and what became of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestNotice {
    /// Without one, every receiver gets it.
    pub receiver: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Deliveries {
    pub deliveries: Vec<Delivery>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    pub receiver: String,
    pub error: Option<Problem>,
}
