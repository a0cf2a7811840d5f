//! Changes, and all that hangs on them.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentSummary, Exposure, ListedChange, ModelReview, Outlook, Promotion, Proposal, PullRequest,
    Stuck, Task, TestChange, TestEvidence, Way,
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    pub changes: Vec<ListedChange>,
    /// Those whose agent needs a person, and has no change under review.
    pub stuck_tasks: Vec<Task>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub id: i64,
    pub repo: String,
    pub task: String,
    pub task_id: i64,
    pub branch: String,
    pub target: String,
    /// `reviewing`, `needs-work`, `ready`, `approved`, `promoting`, `promoted`, `merged` or `closed`.
    pub state: String,
    pub stuck: Option<Stuck>,
    pub revision: i64,
    pub commit: String,
    pub title: String,
    /// With none, it can be promoted.
    pub blockers: Vec<Blocker>,
    pub blocks: i64,
    pub warnings: i64,
    pub promotion_error: Option<String>,
    /// Until when that promotion is tried again by itself, if it is.
    pub promotion_retry_until: Option<String>,
    pub pull_request_url: Option<String>,
    /// The newest revision is promoted, and one of its jobs has failed on the forge.
    pub ci_failed: bool,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Blocker {
    pub kind: String,
    pub message: String,
}

/// A change with the review of its newest revision. An agent may see this much.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReviewedChange {
    #[serde(flatten)]
    pub summary: Change,
    pub merge_base: Option<String>,
    pub findings: Vec<Finding>,
    pub checks: Vec<Check>,
    pub ci_paths: Vec<String>,
    pub decision: Option<Decision>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangeDetail {
    #[serde(flatten)]
    pub change: ReviewedChange,
    #[serde(flatten)]
    pub outlook: Outlook,
    pub description: String,
    /// The task's `status`. Its agent hears nothing unless that is `active`.
    pub task_status: String,
    /// The task's `run_ended`.
    pub run_ended: bool,
    /// Of the whole task.
    pub exposure: Exposure,
    /// The agent's own account.
    pub summary: Option<AgentSummary>,
    pub revisions: Vec<Revision>,
    pub tests: Vec<TestChange>,
    /// Of the newest revision, once its `test-run` check has ended.
    pub test_evidence: Option<TestEvidence>,
    pub shared_commits: Vec<SharedCommits>,
    pub forge_branch: String,
    pub acts_as: String,
    /// As it was approved, or else as the repo has it.
    pub way: Way,
    pub opens_pull_request: bool,
    pub proposal: Proposal,
    pub promotion: Option<Promotion>,
    pub pull_request: Option<PullRequest>,
    /// Of the newest revision, if a model was asked.
    pub model_review: Option<ModelReview>,
    pub timeline: Vec<Event>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub check: String,
    pub rule: String,
    pub category: String,
    /// `block`, `warn` or `note`.
    pub severity: String,
    pub confidence: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// `new`, `old` or `history`.
    pub side: String,
    pub commit: Option<String>,
    pub message: String,
    pub advice: String,
    pub fingerprint: String,
    pub waiver: Option<Reason>,
    /// It does not block a squashed promotion.
    pub goes_with_squash: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    /// `running`, `passed`, `flagged`, `failed` or `not-configured`.
    pub status: String,
    pub detail: String,
    pub required: bool,
    pub has_log: bool,
    #[serde(rename = "override")]
    pub overridden: Option<Reason>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub person: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// `approval` or `change-request`.
    pub kind: String,
    pub person: String,
    pub message: String,
    pub at: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    pub number: i64,
    pub commit: String,
    #[serde(rename = "ref")]
    pub pin: String,
    pub pushed_at: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SharedCommits {
    pub change: i64,
    pub commits: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub commit: String,
    pub merge_base: String,
    pub patch: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Events {
    pub events: Vec<Event>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub id: i64,
    pub at: String,
    pub actor_kind: String,
    pub actor: String,
    pub action: String,
    pub repo: Option<String>,
    pub task_id: Option<i64>,
    pub change: Option<i64>,
    pub commit: Option<String>,
    pub detail: String,
}

impl From<model::ChangeSummary> for Change {
    fn from(change: model::ChangeSummary) -> Self {
        let ci_failed = change.fails_ci();
        let blockers = change.blockers.into_iter();
        Self {
            id: change.id.0,
            repo: change.repo.to_string(),
            task: change.task.to_string(),
            task_id: change.task_id.0,
            branch: change.branch.to_string(),
            target: change.target.to_string(),
            state: change.state.to_string(),
            stuck: change.stuck.map(Into::into),
            revision: change.revision,
            commit: change.commit_id.to_string(),
            title: change.title,
            blockers: blockers
                .map(|it| Blocker { kind: it.kind.to_string(), message: it.message })
                .collect(),
            blocks: change.blocks,
            warnings: change.warnings,
            promotion_error: change.promotion_error,
            promotion_retry_until: change.promotion_retry_until.map(|time| time.to_string()),
            pull_request_url: change.pull_request_url,
            ci_failed,
            created_at: change.created_at.to_string(),
            updated_at: change.updated_at.to_string(),
        }
    }
}

impl From<model::Change> for ReviewedChange {
    fn from(model::Change { summary, facts }: model::Change) -> Self {
        Self {
            summary: summary.into(),
            merge_base: facts.revision.merge_base.map(|commit| commit.to_string()),
            findings: converted(facts.findings),
            checks: converted(facts.checks),
            ci_paths: facts.revision.ci_paths,
            decision: facts.decision.map(Into::into),
        }
    }
}

impl From<holdbay_gateway::ChangeDetail> for ChangeDetail {
    fn from(mut detail: holdbay_gateway::ChangeDetail) -> Self {
        let (way, comments) = (detail.change.facts.way, detail.forge_comments);
        Self {
            way: way.into(),
            opens_pull_request: detail.repo.opens_pull_request(way),
            proposal: detail.proposal.into(),
            pull_request: detail.pull_request.map(|record| PullRequest::new(record, comments)),
            promotion: detail.change.facts.promotion.take().map(Into::into),
            change: detail.change.into(),
            outlook: detail.outlook.into(),
            exposure: detail.exposure.into(),
            task_status: detail.task.status().to_string(),
            run_ended: detail.task.has_run_ended(),
            description: detail.task.description,
            summary: detail.agent_summary.map(Into::into),
            revisions: converted(detail.revisions),
            tests: converted(detail.tests),
            test_evidence: detail.test_evidence.map(Into::into),
            shared_commits: converted(detail.shared_commits),
            forge_branch: detail.forge_branch.to_string(),
            acts_as: detail.repo.acts_as().to_string(),
            model_review: detail.model_review.map(Into::into),
            timeline: converted(detail.timeline),
        }
    }
}

impl From<model::FindingRecord> for Finding {
    fn from(
        model::FindingRecord { check, finding, waiver, goes_with_squash }: model::FindingRecord,
    ) -> Self {
        Self {
            check: check.to_string(),
            rule: finding.rule,
            category: finding.category.to_string(),
            severity: finding.severity.to_string(),
            confidence: finding.confidence.to_string(),
            path: finding.path,
            line: finding.line,
            side: finding.side.to_string(),
            commit: finding.commit,
            message: finding.message,
            advice: finding.advice,
            fingerprint: finding.fingerprint,
            waiver: waiver.map(Into::into),
            goes_with_squash,
        }
    }
}

impl From<model::CheckRecord> for Check {
    fn from(record: model::CheckRecord) -> Self {
        Self {
            name: record.check.name.to_string(),
            status: record.check.status.to_string(),
            detail: record.check.detail,
            required: record.required,
            has_log: record.has_log,
            overridden: record.overridden.map(Into::into),
        }
    }
}

impl From<model::Reason> for Reason {
    fn from(reason: model::Reason) -> Self {
        Self { person: reason.person, reason: reason.text }
    }
}

impl From<model::Decision> for Decision {
    fn from(decision: model::Decision) -> Self {
        Self {
            kind: decision.kind.to_string(),
            person: decision.person,
            message: decision.message,
            at: decision.decided_at.to_string(),
        }
    }
}

impl From<model::Revision> for Revision {
    fn from(revision: model::Revision) -> Self {
        Self {
            number: revision.number,
            commit: revision.commit_id.to_string(),
            pin: revision.pin(),
            pushed_at: revision.pushed_at.to_string(),
        }
    }
}

impl From<model::SharedCommits> for SharedCommits {
    fn from(shared: model::SharedCommits) -> Self {
        Self {
            change: shared.change.0,
            commits: shared.commits.iter().map(ToString::to_string).collect(),
        }
    }
}

impl From<model::Event> for Event {
    fn from(event: model::Event) -> Self {
        Self {
            id: event.id,
            at: event.at.to_string(),
            actor_kind: event.actor_kind.to_string(),
            actor: event.actor,
            action: event.action.to_string(),
            repo: event.repo.map(|name| name.to_string()),
            task_id: event.task_id.map(|id| id.0),
            change: event.change_id.map(|id| id.0),
            commit: event.commit_id.map(|commit| commit.to_string()),
            detail: event.detail,
        }
    }
}

pub(super) fn converted<T: From<S>, S>(sources: Vec<S>) -> Vec<T> {
    sources.into_iter().map(T::from).collect()
}
