//! Whose turn it is, and what stops a promotion. Pure functions that every caller asks.

use holdbay_config::CheckName;
use holdbay_reviewer::CheckStatus;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::model::{
    CheckRecord, Decision, DecisionKind, Effort, Ending, Facts, Footing, PromotionStatus, Revision,
    Stuck, StuckCause,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Reviewing,
    /// The agent's turn.
    NeedsWork,
    /// A person's turn.
    Ready,
    Approved,
    Promoting,
    Promoted,
    Merged,
    Closed,
}

/// One thing that stops a revision from being promoted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    pub kind: BlockerKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BlockerKind {
    Ended,
    /// The target branch is gone, which no agent can mend.
    Target,
    Footing,
    Check,
    Finding,
    ChangesRequested,
    NotApproved,
}

impl BlockerKind {
    /// Whether approving is what lifts it. Any other blocker also stops the approval.
    pub fn yields_to_approval(self) -> bool {
        matches!(self, Self::ChangesRequested | Self::NotApproved)
    }
}

pub(crate) fn state(facts: &Facts) -> State {
    let blockers = blockers(facts);
    let is_asked = is_asked(&blockers);
    let is_running = facts.checks.iter().any(|record| record.check.status == CheckStatus::Running);
    match (facts.ending, facts.promotion.as_ref().map(|promotion| promotion.status)) {
        (Some(Ending::Merged), _) => State::Merged,
        (Some(Ending::Closed), _) => State::Closed,
        (_, Some(PromotionStatus::Pending)) => State::Promoting,
        _ if stuck(facts, &blockers).is_some() => State::Ready,
        // Not every request calls for a push: a reply can answer it, or dispute a finding.
        _ if is_asked && facts.effort.has_replied => State::Ready,
        _ if is_asked => State::NeedsWork,
        (_, Some(PromotionStatus::Done)) => State::Promoted,
        _ if facts.is_running(CheckName::Rules) => State::Reviewing,
        _ if is_blocked(&blockers) => State::NeedsWork,
        _ if blockers.is_empty() => State::Approved,
        // An optional check stops nobody, but a person is called only once it has had its say.
        _ if is_running => State::Reviewing,
        _ => State::Ready,
    }
}

/// Why the agent cannot go on without a person, given the change's blockers. They all still stand.
pub(crate) fn stuck(facts: &Facts, blockers: &[Blocker]) -> Option<Stuck> {
    let is_promoting =
        facts.promotion.as_ref().is_some_and(|it| it.status == PromotionStatus::Pending);
    if facts.ending.is_some() || is_promoting || blockers.is_empty() {
        return None;
    }
    let Effort { plea, tries, most_tries, .. } = &facts.effort;
    let is_out_of_tries = most_tries.is_some_and(|most| *tries >= most) && is_blocked(blockers);
    plea.clone().or_else(|| {
        is_out_of_tries.then(|| Stuck {
            cause: StuckCause::Blocked,
            reason: match tries {
                1 => "1 revision was blocked".to_owned(),
                _ => format!("{tries} revisions in a row were blocked"),
            },
            since: facts.revision.pushed_at,
        })
    })
}

/// Whether a person's request for changes stands.
pub(crate) fn is_asked(blockers: &[Blocker]) -> bool {
    blockers.iter().any(|it| it.kind == BlockerKind::ChangesRequested)
}

/// Whether the review has found something that the agent must mend.
pub(crate) fn is_blocked(blockers: &[Blocker]) -> bool {
    blockers.iter().any(|it| matches!(it.kind, BlockerKind::Finding | BlockerKind::Footing))
}

/// All that stops the newest revision from being promoted. An empty list opens the gate.
pub(crate) fn blockers(facts: &Facts) -> Vec<Blocker> {
    if let Some(ending) = facts.ending {
        return vec![blocker(BlockerKind::Ended, format!("the change is {ending}"))];
    }
    let mut blockers: Vec<Blocker> = footing_blocker(facts.revision.footing).into_iter().collect();
    // A missing row must not read as "nothing to wait for".
    if !facts.checks.iter().any(|record| record.check.name == CheckName::Rules) {
        blockers.push(blocker(BlockerKind::Check, "the rules check has not run"));
    }
    blockers.extend(facts.checks.iter().filter_map(check_blocker));
    blockers.extend(facts.blocking_findings().map(|record| {
        let message = record.finding.attributed_message();
        blocker(BlockerKind::Finding, format!("{}: {message}", record.place()))
    }));
    blockers.extend(decision_blocker(facts.decision.as_ref(), &facts.revision));
    blockers
}

fn footing_blocker(footing: Footing) -> Option<Blocker> {
    let message = match footing {
        // While it is unknown, the rules check has not finished, and blocks by itself.
        Footing::Sound | Footing::Unknown => return None,
        Footing::Contained => "there is nothing to promote: the target already has these commits",
        Footing::SeveralMergeBases => {
            "it has several merge-bases with its target, so no diff shows what would land; \
             rebase it onto the target"
        }
        Footing::Unrelated => "it no longer shares history with its target; rebase it",
        Footing::TooLarge => "it is too large to compare with its target; split it up",
        Footing::TargetGone => {
            return Some(blocker(BlockerKind::Target, "its target branch is gone from the forge"));
        }
    };
    Some(blocker(BlockerKind::Footing, message))
}

fn check_blocker(record: &CheckRecord) -> Option<Blocker> {
    let name = record.check.name;
    let message = match record.check.status {
        _ if !record.required && name != CheckName::Rules => return None,
        CheckStatus::Passed | CheckStatus::Flagged => return None,
        CheckStatus::Running => format!("the {name} check is still running"),
        _ if record.overridden.is_some() => return None,
        CheckStatus::Failed => {
            format!("the {name} check could not finish: {}", record.check.detail)
        }
        CheckStatus::NotConfigured => format!("the {name} check is required but not configured"),
    };
    Some(blocker(BlockerKind::Check, message))
}

fn decision_blocker(decision: Option<&Decision>, revision: &Revision) -> Option<Blocker> {
    let Some(decision) = decision else {
        let message = format!("revision {} is not approved", revision.number);
        return Some(blocker(BlockerKind::NotApproved, message));
    };
    match decision.kind {
        DecisionKind::ChangeRequest => Some(blocker(
            BlockerKind::ChangesRequested,
            format!("{} asked for changes", decision.person),
        )),
        DecisionKind::Approval
            if decision.merge_base.is_some() && decision.merge_base == revision.merge_base =>
        {
            None
        }
        // That blocks by itself, and the approval is judged when the target is back.
        DecisionKind::Approval if revision.footing == Footing::TargetGone => None,
        DecisionKind::Approval => Some(blocker(
            BlockerKind::NotApproved,
            "the target's history changed, so more would land than was approved; \
             read it again and approve",
        )),
    }
}

fn blocker(kind: BlockerKind, message: impl Into<String>) -> Blocker {
    Blocker { kind, message: message.into() }
}

#[cfg(test)]
mod tests;
