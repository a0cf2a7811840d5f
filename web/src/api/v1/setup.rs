//! Repos, tasks and sign-in links.

use holdbay_gateway::{Token, model};
use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Debug, Serialize, Deserialize)]
pub struct Repos {
    pub repos: Vec<Repo>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Repo {
    pub name: String,
    pub url: String,
    pub forge: String,
    pub default_branch: String,
    pub branch_pattern: String,
    /// `bot` or `person`.
    pub acts_as: String,
    pub synced_at: String,
    pub sync_error: Option<String>,
}

/// One line of the reply to adding a repo. The last is `repo` or `error`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AddStep {
    Progress(String),
    Repo(Repo),
    Error(Problem),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tasks {
    pub tasks: Vec<Task>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: i64,
    pub repo: String,
    pub name: String,
    pub description: String,
    pub base: String,
    /// `active`, `expired`, `ended` or `revoked`.
    pub status: String,
    pub created_at: String,
    pub expires_at: String,
}

#[derive(Serialize, Deserialize)]
pub struct CreatedTask {
    #[serde(flatten)]
    pub task: Task,
    pub token: String,
    pub clone_url: String,
}

#[derive(Serialize, Deserialize)]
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
            synced_at: repo.synced_at.to_string(),
            sync_error: repo.sync_error,
        }
    }
}

impl From<model::Task> for Task {
    fn from(task: model::Task) -> Self {
        Self {
            status: task.status().to_string(),
            id: task.id.0,
            repo: task.repo.to_string(),
            name: task.name.to_string(),
            description: task.description,
            base: task.base.to_string(),
            created_at: task.created_at.to_string(),
            expires_at: task.expires_at.to_string(),
        }
    }
}
