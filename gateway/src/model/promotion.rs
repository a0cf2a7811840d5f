//! Publishing an approved commit: the ways to do it, and each attempt.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{BranchName, ChangeId, CommitId, PromotionId, RevisionId, Timestamp, Wording};

/// How a commit is published. An approval is for one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Way {
    pub route: Route,
    /// One new commit with the same tree stands for all.
    pub squash: bool,
    /// Each commit gets the approver's `Signed-off-by`.
    pub sign_off: bool,
    /// Each commit is signed with the repo's key.
    pub sign: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Route {
    /// To a branch of the change's own, in the repository.
    #[default]
    Branch,
    /// To such a branch in the repo's fork, where CI has none of the repository's secrets.
    Fork,
    /// Straight onto the target, as a fast-forward.
    Target,
}

/// What a person wants otherwise than it stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choices {
    pub route: Option<Route>,
    pub squash: Option<bool>,
    pub sign_off: Option<bool>,
    pub sign: Option<bool>,
}

impl Way {
    pub(crate) fn with(self, choices: Choices) -> Self {
        Self {
            route: choices.route.unwrap_or(self.route),
            squash: choices.squash.unwrap_or(self.squash),
            sign_off: choices.sign_off.unwrap_or(self.sign_off),
            sign: choices.sign.unwrap_or(self.sign),
        }
    }

    pub(crate) fn rewrites_commits(self) -> bool {
        self.squash || self.sign_off || self.sign
    }

    /// Words for all that is out of the ordinary, each after a comma.
    pub fn remarks(self) -> String {
        let remarks = [
            (self.squash, ", squashed"),
            (self.sign_off, ", signed off"),
            (self.sign, ", signed"),
            (self.route == Route::Fork, ", by way of the fork"),
            (self.route == Route::Target, ", as a fast-forward"),
        ];
        remarks.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect()
    }
}

/// What a promotion was asked to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub way: Way,
    pub wording: Wording,
    /// A person wrote the wording, so later revisions keep it.
    pub is_edited: bool,
    pub is_draft: bool,
    pub approver: String,
}

#[cfg(test)]
impl Plan {
    pub(crate) fn plain(approver: &str) -> Self {
        let wording = Wording { title: "Work".into(), description: String::new() };
        let (way, approver) = (Way::default(), approver.into());
        Self { way, wording, is_edited: false, is_draft: false, approver }
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Promotion {
    pub id: PromotionId,
    pub(crate) change_id: ChangeId,
    pub(crate) revision_id: RevisionId,
    /// The commit that was approved.
    pub commit_id: CommitId,
    pub(crate) destination: Destination,
    pub plan: Plan,
    pub status: PromotionStatus,
    /// Recorded before anything is sent, so that an interrupted push can be recognised.
    pub branch: Option<BranchName>,
    /// The approved commit, or its rewritten form. Recorded with the branch.
    pub sent_commit: Option<CommitId>,
    /// The pull request that it opened or updated.
    pub url: Option<String>,
    pub acted_as: Identity,
    /// Why it failed, in the forge's own words where there are any, and the next step.
    pub error: Option<String>,
    /// The earliest time of its next try, after the forge was away.
    pub(crate) retry_at: Option<Timestamp>,
    /// When those tries end.
    pub(crate) retry_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum PromotionStatus {
    Pending,
    Done,
    /// Holdbay or the forge said no.
    Refused,
    /// It could not be carried out.
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Destination {
    /// The branch that the change has on the forge, or else its first.
    OwnBranch,
    /// The change leaves the branch that it had as it is.
    NewBranch,
}

/// Whose credential the forge sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Identity {
    Bot,
    Person,
}
