//! Promotions, and the pull requests that they end in.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::converted;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Promotion {
    pub status: String,
    pub branch: Option<String>,
    pub approved_commit: String,
    /// What the forge was given. It has the same tree.
    pub commit: String,
    /// The pull request, if there is one.
    pub url: Option<String>,
    pub way: Way,
    pub acted_as: String,
    pub error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Way {
    /// `branch`, `fork` or `target`.
    pub to: String,
    pub squash: bool,
    pub sign_off: bool,
    pub sign: bool,
    /// The same for reading, to follow a branch's name.
    pub remarks: String,
}

/// The title and description that promotion would use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    pub title: String,
    pub description: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PullRequest {
    pub number: i64,
    pub url: String,
    /// `open`, `merged` or `closed`.
    pub state: String,
    pub draft: bool,
    pub ci: Vec<CiResult>,
    pub comments: Vec<ForgeComment>,
    /// Why the last attempt to read it failed, if it did.
    pub error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CiResult {
    pub name: String,
    /// `running`, `passed`, `failed` or `skipped`.
    pub status: String,
    pub url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ForgeComment {
    pub id: i64,
    pub author: String,
    pub body: String,
    pub path: Option<String>,
    pub line: Option<i64>,
    pub url: Option<String>,
    pub forwarded_by: Option<String>,
}

impl From<model::Promotion> for Promotion {
    fn from(promotion: model::Promotion) -> Self {
        Self {
            status: promotion.status.to_string(),
            branch: promotion.branch.map(|branch| branch.to_string()),
            approved_commit: promotion.commit_id.to_string(),
            commit: promotion.sent_commit.unwrap_or(promotion.commit_id).to_string(),
            url: promotion.url,
            way: promotion.plan.way.into(),
            acted_as: promotion.acted_as.to_string(),
            error: promotion.error,
        }
    }
}

impl From<model::Way> for Way {
    fn from(way: model::Way) -> Self {
        let model::Way { route, squash, sign_off, sign } = way;
        Self { to: route.to_string(), squash, sign_off, sign, remarks: way.remarks() }
    }
}

impl From<model::Wording> for Proposal {
    fn from(model::Wording { title, description }: model::Wording) -> Self {
        Self { title, description }
    }
}

impl PullRequest {
    pub(super) fn new(
        record: model::PullRequestRecord,
        comments: Vec<model::CommentRecord>,
    ) -> Self {
        Self {
            number: record.number,
            url: record.url,
            state: record.state.to_string(),
            draft: record.is_draft,
            ci: converted(record.ci),
            comments: converted(comments),
            error: record.error,
        }
    }
}

impl From<model::CiResult> for CiResult {
    fn from(result: model::CiResult) -> Self {
        Self { name: result.name, status: result.status.to_string(), url: result.url }
    }
}

impl From<model::CommentRecord> for ForgeComment {
    fn from(model::CommentRecord { id, comment, forwarded_by }: model::CommentRecord) -> Self {
        let model::Comment { author, body, path, line, url, .. } = comment;
        Self { id: id.0, author, body, path, line, url, forwarded_by }
    }
}
