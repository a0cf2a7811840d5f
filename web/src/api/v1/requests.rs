//! What clients send. An unknown field is an error, since a misspelt one would do nothing.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewRepo {
    pub name: String,
    pub url: String,
    pub forge: Option<String>,
    pub token: Option<String>,
    pub branch_pattern: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepoChange {
    pub url: Option<String>,
    pub token: Option<String>,
    pub forget_token: bool,
    pub default_branch: Option<String>,
    pub branch_pattern: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Removal {
    pub force: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    pub repo: String,
    pub name: String,
    pub base: Option<String>,
    pub description: Option<String>,
    pub ttl: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RenewTask {
    pub ttl: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Which {
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    pub commit: String,
    pub merge_base: Option<String>,
    #[serde(default)]
    pub acknowledge_ci: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Promote {
    pub commit: String,
    #[serde(default)]
    pub new_branch: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestChanges {
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waive {
    pub fingerprint: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub commit: String,
    pub check: String,
    pub reason: String,
}
