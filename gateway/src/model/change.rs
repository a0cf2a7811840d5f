//! One branch of one task, and all that is known about its newest revision.

use holdbay_config::{CheckName, Severity};
use holdbay_reviewer::{Check, CheckStatus, Finding};
use strum::{Display, EnumString};

use super::{
    BranchName, ChangeId, CiResult, CiStatus, CommitId, Effort, Promotion, RepoId, RepoName,
    RevisionId, Stuck, TaskId, TaskName, Timestamp, Way,
};
use crate::policy::{Blocker, State};
use crate::store::Json;

/// A change, with the facts that its state was derived from.
#[derive(Clone, Debug)]
pub struct Change {
    pub summary: ChangeSummary,
    pub facts: Facts,
}

/// What a list shows of a change.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub(crate) repo_id: RepoId,
    pub repo: RepoName,
    pub(crate) repo_folder: String,
    pub task_id: TaskId,
    pub task: TaskName,
    pub branch: BranchName,
    pub target: BranchName,
    pub state: State,
    /// Why it is a person's turn though the agent is not done. The state is then `Ready`.
    pub stuck: Option<Stuck>,
    #[sqlx(try_from = "Json")]
    pub blockers: Vec<Blocker>,
    /// The number of the newest revision.
    pub revision: i64,
    pub commit_id: CommitId,
    /// The subject of its first commit, masked and printable.
    pub title: String,
    /// How many blocks of the newest revision are not waived.
    pub blocks: i64,
    pub warnings: i64,
    /// Why the newest revision's last promotion failed, if it did.
    pub promotion_error: Option<String>,
    /// Until when that promotion is tried again by itself, if it is.
    pub promotion_retry_until: Option<Timestamp>,
    pub pull_request_url: Option<String>,
    /// When the forge last had something new to say of that pull request.
    pub forge_news_at: Option<Timestamp>,
    /// Of that pull request's head, which can be an earlier revision.
    #[sqlx(try_from = "Json")]
    pub(crate) ci: Vec<CiResult>,
    /// How many comments it has.
    pub forge_comments: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl ChangeSummary {
    /// Whether the newest revision is on the forge, and one of its jobs has failed there.
    pub fn fails_ci(&self) -> bool {
        self.state == State::Promoted && self.ci.iter().any(|job| job.status == CiStatus::Failed)
    }
}

/// All that the policy looks at. Everything but `ending` and `effort` is about the newest revision.
#[derive(Clone, Debug)]
pub struct Facts {
    pub ending: Option<Ending>,
    pub revision: Revision,
    pub checks: Vec<CheckRecord>,
    pub findings: Vec<FindingRecord>,
    /// A person's latest word.
    pub decision: Option<Decision>,
    pub(crate) effort: Effort,
    /// The latest attempt.
    pub promotion: Option<Promotion>,
    /// The way that was approved, or else the repo's usual one.
    pub way: Way,
}

impl Facts {
    /// The findings that stop this way of promotion.
    pub fn blocking_findings(&self) -> impl Iterator<Item = &FindingRecord> {
        let is_lifted = |record: &FindingRecord| self.way.squash && record.goes_with_squash;
        self.findings.iter().filter(move |record| record.blocks() && !is_lifted(record))
    }

    pub fn check(&self, name: CheckName) -> Option<&CheckRecord> {
        self.checks.iter().find(|record| record.check.name == name)
    }

    pub fn is_running(&self, name: CheckName) -> bool {
        self.check(name).is_some_and(|record| record.check.status == CheckStatus::Running)
    }

    pub fn approval(&self) -> Option<&Decision> {
        self.decision.as_ref().filter(|decision| decision.kind == DecisionKind::Approval)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Ending {
    Merged,
    Closed,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Revision {
    pub(crate) id: RevisionId,
    pub(crate) change_id: ChangeId,
    pub number: i64,
    pub commit_id: CommitId,
    pub pushed_at: Timestamp,
    pub footing: Footing,
    /// Where the review, and so the diff, starts.
    pub merge_base: Option<CommitId>,
    /// Where it last started, while there is no merge-base.
    pub(crate) lost_base: Option<CommitId>,
    /// When a change in the target's history last added to that diff.
    pub(crate) grown_at: Option<Timestamp>,
    /// The CI definitions that it changes.
    #[sqlx(try_from = "Json")]
    pub ci_paths: Vec<String>,
    /// Tells whether the review ran with today's settings and rules.
    pub(crate) review_digest: String,
}

impl Revision {
    /// Where the last diff that a person could read started.
    pub(crate) fn last_base(&self) -> Option<CommitId> {
        self.merge_base.or(self.lost_base)
    }

    /// Whether its diff has gained anything since it was pushed.
    pub fn has_grown(&self) -> bool {
        self.grown_at.is_some()
    }
}

/// How a revision stands on its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Footing {
    /// No review has looked yet.
    Unknown,
    /// One merge-base, and commits beyond it.
    Sound,
    /// The target already has every commit.
    Contained,
    SeveralMergeBases,
    /// The target was replaced by another history.
    Unrelated,
    TargetGone,
    /// Its trees are too wide or too deep to compare, so no diff can show it.
    TooLarge,
}

#[derive(Clone, Debug)]
pub struct CheckRecord {
    pub check: Check,
    pub required: bool,
    pub overridden: Option<Reason>,
    /// Whether it ran a command, whose output was kept.
    pub has_log: bool,
    /// A digest of what it was planned for. `None` for the rules, and until they have planned it.
    pub(crate) subject: Option<String>,
}

#[derive(Clone, Debug)]
pub struct FindingRecord {
    /// The check that reported it.
    pub check: CheckName,
    pub finding: Finding,
    /// The waiver that is in force, if any.
    pub waiver: Option<Reason>,
    /// It blocks for something that only the commits on the way hold, which a squash leaves behind.
    pub goes_with_squash: bool,
}

impl FindingRecord {
    pub fn blocks(&self) -> bool {
        self.finding.severity == Severity::Block && self.waiver.is_none()
    }

    /// `path:line`, or as much of that as the finding has.
    pub fn place(&self) -> String {
        match (&self.finding.path, self.finding.line, &self.finding.commit) {
            (Some(path), Some(line), _) => format!("{path}:{line}"),
            (Some(path), None, _) => path.clone(),
            (None, _, Some(commit)) => format!("commit {commit:.7}"),
            (None, _, None) => "the change".to_owned(),
        }
    }
}

/// Why a person let something through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub person: String,
    pub text: String,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Decision {
    pub(crate) id: i64,
    pub kind: DecisionKind,
    pub person: String,
    pub message: String,
    /// The start of the diff that the person saw.
    pub merge_base: Option<CommitId>,
    /// Only an approval has one.
    pub way: Option<Way>,
    pub decided_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum DecisionKind {
    Approval,
    ChangeRequest,
}

/// Commits that would land with this change and also belong to another, unapproved one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedCommits {
    pub change: ChangeId,
    pub commits: Vec<CommitId>,
}
