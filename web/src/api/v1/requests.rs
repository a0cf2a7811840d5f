//! What clients send. An unknown field is an error, since a misspelt one would do nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRepo {
    pub name: String,
    pub url: String,
    pub forge: Option<String>,
    pub token: Option<String>,
    pub token_source: Option<TokenSource>,
    pub branch_pattern: Option<String>,
    #[serde(default)]
    pub promotion: PromotionChange,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoChange {
    pub url: Option<String>,
    pub forge: Option<String>,
    pub token: Option<String>,
    pub token_source: Option<TokenSource>,
    pub forget_token: bool,
    pub default_branch: Option<String>,
    pub branch_pattern: Option<String>,
    pub promotion: PromotionChange,
}

/// Where the server gets a token each time that it needs one.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TokenSource {
    Env(String),
    Command(String),
    GithubApp { id: u64, private_key: String },
}

/// An empty text takes the fork or the key away.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PromotionChange {
    pub squash: Option<bool>,
    pub sign_off: Option<bool>,
    pub draft: Option<bool>,
    pub fast_forward: Option<bool>,
    pub fork: Option<String>,
    pub sign_key: Option<String>,
    pub committer: Option<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewWebhook {
    /// This server's address, as the forge reaches it.
    pub url: Option<String>,
    /// Used this once, in place of the bot's.
    pub token: Option<String>,
    /// Register nothing, and reply with the secret.
    pub by_hand: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Removal {
    pub force: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    pub repo: String,
    pub name: String,
    pub base: Option<String>,
    pub description: Option<String>,
    pub ttl: Option<String>,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(default)]
    pub grants: Vec<String>,
    pub issue: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenewTask {
    pub ttl: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Which {
    pub all: bool,
}

/// An entry of the audit log must pass each filter that is given.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WhichEvents {
    pub repo: Option<String>,
    pub actor: Option<String>,
    pub action: Option<String>,
    pub change: Option<String>,
    /// A day or a time, in UTC. Both ends are included.
    pub since: Option<String>,
    pub until: Option<String>,
    /// Words of its detail, or the start of its commit.
    pub q: Option<String>,
    /// Only entries with a lower id.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    pub commit: String,
    pub merge_base: Option<String>,
    #[serde(default)]
    pub acknowledge_ci: bool,
    #[serde(default)]
    pub way: Choices,
}

/// What is left out stays as it was approved, or as the repo has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    /// `branch`, `fork` or `target`.
    pub to: Option<String>,
    pub squash: Option<bool>,
    pub sign_off: Option<bool>,
    pub sign: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Promote {
    pub commit: String,
    #[serde(default)]
    pub new_branch: bool,
    #[serde(default)]
    pub way: Choices,
    #[serde(default)]
    pub acknowledge_ci: bool,
    pub title: Option<String>,
    pub description: Option<String>,
    pub draft: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forward {
    pub comments: Vec<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestChanges {
    /// It may be left out where comments say what to change.
    #[serde(default)]
    pub message: String,
    /// The one that the person read, where "what is new" will start. The newest, if left out.
    pub revision: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waive {
    pub fingerprint: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recheck {
    /// Of the checks that follow the rules, the only one to run again.
    pub check: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub commit: String,
    pub check: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Close {
    pub keep_pull_request: bool,
}
