//! Repos, tasks and sign-in links.

use holdbay_gateway::{Token, model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Problem, Stuck};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Repos {
    pub repos: Vec<Repo>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Repo {
    pub name: String,
    pub url: String,
    pub forge: String,
    pub default_branch: String,
    pub branch_pattern: String,
    /// `bot` or `person`.
    pub acts_as: String,
    /// The bot's name on the forge, where the forge tells.
    pub account: Option<String>,
    /// How the credential was broader than needed, when it was given.
    pub warnings: Vec<String>,
    pub promotion: PromotionSettings,
    pub synced_at: String,
    pub sync_error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct PromotionSettings {
    pub squash: bool,
    pub sign_off: bool,
    pub draft: bool,
    pub fast_forward: bool,
    pub fork: Option<String>,
    pub sign_key: Option<String>,
    pub committer: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub url: String,
    pub registered: bool,
    /// Only for one that is set up by hand.
    pub secret: Option<String>,
}

/// What a person signs off with, as `Name <email>`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub identity: String,
}

/// One line of the reply to adding a repo. The last is `repo` or `error`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AddStep {
    Progress(String),
    Repo(Box<Repo>),
    Error(Problem),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tasks {
    pub tasks: Vec<Task>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub id: i64,
    pub repo: String,
    pub name: String,
    pub description: String,
    pub base: String,
    /// Beyond the hosts that the settings give every task.
    pub allow: Vec<String>,
    pub grants: Vec<String>,
    pub issue: Option<i64>,
    /// `active`, `expired`, `ended` or `revoked`.
    pub status: String,
    /// It is `revoked` because its run is over, and not by a person's choice.
    pub run_ended: bool,
    /// Its agent needs a person, and has no change under review.
    pub stuck: Option<Stuck>,
    pub answer: Option<Answer>,
    pub created_at: String,
    pub expires_at: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedTask {
    #[serde(flatten)]
    pub task: Task,
    pub token: String,
    pub clone_url: String,
    /// A paragraph for the agent's prompt. It holds no token.
    pub prompt: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SignInLink {
    pub url: String,
}

impl SignInLink {
    /// The token is in the fragment, which no request and no log ever holds.
    pub fn new(origin: &str, token: &Token) -> Self {
        Self { url: format!("{origin}/login#{}", token.expose()) }
    }
}

impl From<model::Repo> for Repo {
    fn from(repo: model::Repo) -> Self {
        Self {
            acts_as: repo.acts_as().to_string(),
            name: repo.name.to_string(),
            url: repo.url,
            forge: repo.forge.to_string(),
            default_branch: repo.default_branch.to_string(),
            branch_pattern: repo.branch_pattern.to_string(),
            account: repo.account,
            warnings: repo.warnings,
            promotion: repo.promotion.into(),
            synced_at: repo.synced_at.to_string(),
            sync_error: repo.sync_error,
        }
    }
}

impl From<model::PromotionSettings> for PromotionSettings {
    fn from(settings: model::PromotionSettings) -> Self {
        Self {
            squash: settings.squash,
            sign_off: settings.sign_off,
            draft: settings.draft,
            fast_forward: settings.fast_forward,
            fork: settings.fork,
            sign_key: settings.signing_key,
            committer: settings.committer.map(|committer| committer.to_string()),
        }
    }
}

impl From<model::Task> for Task {
    fn from(task: model::Task) -> Self {
        Self {
            status: task.status().to_string(),
            run_ended: task.has_run_ended(),
            id: task.id.0,
            repo: task.repo.to_string(),
            name: task.name.to_string(),
            description: task.description,
            base: task.base.to_string(),
            allow: task.access.allow.entries(),
            grants: task.access.grants.into_iter().collect(),
            issue: task.access.issue,
            stuck: task.stuck.map(Into::into),
            answer: task.answer.map(Into::into),
            created_at: task.created_at.to_string(),
            expires_at: task.expires_at.to_string(),
        }
    }
}
