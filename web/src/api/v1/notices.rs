//! A test notice, and what became of it.

use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestNotice {
    /// Without one, every receiver gets it.
    pub receiver: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Deliveries {
    pub deliveries: Vec<Delivery>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    pub receiver: String,
    pub error: Option<Problem>,
}
