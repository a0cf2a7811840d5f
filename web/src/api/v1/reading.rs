//! The files of a diff that a person has viewed, and the secrets that it masks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, JsonSchema)]
pub struct Viewed {
    pub required: bool,
    /// Each path, with whether the caller has viewed it.
    pub files: BTreeMap<String, bool>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetViewed {
    pub commit: String,
    pub merge_base: String,
    pub path: String,
    pub viewed: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "give a fingerprint, or a commit and an index")]
pub enum Reveal {
    Reported { fingerprint: String },
    At { commit: String, path: Option<String>, line: Option<u32>, index: usize },
}

#[derive(Serialize, JsonSchema)]
pub struct Revealed {
    pub secret: String,
}
