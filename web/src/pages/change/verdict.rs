//! Words the gateway's state and blockers, and picks the buttons that fit them.
//!
//! A button is only an offer: the gateway decides again when it is pressed.

use holdbay_config::CheckName;
use holdbay_gateway::model::{
    Change, CheckRecord, DecisionKind, Facts, PromotionStatus, PullRequestState, Role, TaskStatus,
};
use holdbay_gateway::{BlockerKind, ChangeDetail, State};
use holdbay_reviewer::CheckStatus;

use crate::pages::words::{count, sentence, state_badge};

pub(super) struct Verdict<'a> {
    pub(super) tone: &'static str,
    pub(super) headline: String,
    /// What stands between the change and promotion.
    pub(super) obstacles: Vec<String>,
    /// What is still at work, and not waited for by promotion.
    pub(super) outrun: Option<String>,
    /// What a person asked the agent to change.
    pub(super) request: Option<&'a str>,
    /// Why the last promotion failed, in the forge's own words where there are any.
    pub(super) failure: Option<String>,
    pub(super) is_promoted: bool,
    /// Why the agent cannot act, where it is or soon will be expected to.
    pub(super) dead_token: Option<TaskStatus>,
}

impl<'a> Verdict<'a> {
    pub(super) fn on(detail: &'a ChangeDetail, role: Role) -> Self {
        let Change { summary, facts } = &detail.change;
        let failure = failure(&detail.change).map(sentence);
        let (branch, target) = (&detail.forge_branch, &summary.target);
        let request = facts.decision.as_ref().filter(|it| it.kind == DecisionKind::ChangeRequest);
        let needs_agent = summary.state == State::NeedsWork || summary.stuck.is_some();
        let headline = match summary.state {
            State::Reviewing => {
                match running(facts).map(|it| it.check.name).collect::<Vec<_>>()[..] {
                    [CheckName::Model] => {
                        format!("The model is reviewing revision {}", summary.revision)
                    }
                    [name] if name != CheckName::Rules => {
                        format!("The {name} check is running on revision {}", summary.revision)
                    }
                    _ => format!("Revision {} is being reviewed", summary.revision),
                }
            }
            State::NeedsWork => "Waiting for the agent".to_owned(),
            State::Ready if summary.stuck.is_some() => "The agent is stuck".to_owned(),
            State::Ready if summary.blockers.iter().any(|it| it.kind == BlockerKind::Target) => {
                format!("Waiting for {target} to come back")
            }
            State::Ready if request.is_some() => "The agent has replied".to_owned(),
            State::Ready if awaits_only_approval(&detail.change) => {
                let whose = if role.may_review() { "your" } else { "a reviewer's" };
                format!("Ready for {whose} decision")
            }
            State::Ready => "A required check has no result".to_owned(),
            State::Approved if summary.promotion_retry_until.is_some() => {
                "Approved, and waiting for the forge".to_owned()
            }
            State::Approved if failure.is_some() => "Approved, but not promoted".to_owned(),
            State::Approved => "Approved, and ready to promote".to_owned(),
            State::Promoting => format!("Promoting to {branch}"),
            State::Promoted => match &detail.pull_request {
                Some(closed) if closed.state == PullRequestState::Closed => {
                    format!("Promoted to {branch}, but pull request #{} is closed", closed.number)
                }
                Some(open) if summary.fails_ci() => {
                    format!("CI fails on pull request #{}", open.number)
                }
                Some(open) => format!("Promoted to {branch}, in pull request #{}", open.number),
                None => format!("Promoted to {branch}"),
            },
            State::Merged => format!("Merged into {target}"),
            State::Closed => "Closed".to_owned(),
        };
        Self {
            tone: if failure.is_some() { "bad" } else { state_badge(summary).tone },
            headline,
            obstacles: obstacles(&detail.change),
            outrun: outrun(facts)
                .filter(|_| matches!(summary.state, State::Reviewing | State::Approved)),
            request: request.map(|decision| decision.message.as_str()).filter(|it| !it.is_empty()),
            failure,
            is_promoted: summary.state == State::Promoted,
            dead_token: Some(detail.task.status())
                .filter(|&status| needs_agent && status != TaskStatus::Active),
        }
    }
}

fn running(facts: &Facts) -> impl Iterator<Item = &CheckRecord> {
    facts.checks.iter().filter(|record| record.check.status == CheckStatus::Running)
}

fn outrun(facts: &Facts) -> Option<String> {
    let optional = running(facts).filter(|record| !record.required);
    let names: Vec<&str> = optional.map(|record| record.check.name.as_str()).collect();
    let (last, others) = names.split_last()?;
    Some(match others.join(", ") {
        others if others.is_empty() => format!(
            "The {last} check may still add findings. It is optional, so promotion does not wait for it."
        ),
        others => format!(
            "The {others} and {last} checks may still add findings. \
             They are optional, so promotion does not wait for them."
        ),
    })
}

fn obstacles(Change { summary, facts }: &Change) -> Vec<String> {
    // Findings have a list of their own, so here they are only counted.
    let findings = (summary.blocks > 0 && facts.ending.is_none())
        .then(|| format!("{} must be fixed or waived", count(summary.blocks, "blocking finding")));
    let others = summary.blockers.iter();
    let others = others.filter(|it| !matches!(it.kind, BlockerKind::Finding | BlockerKind::Ended));
    findings.into_iter().chain(others.map(|blocker| sentence(&blocker.message))).collect()
}

fn failure(change: &Change) -> Option<&str> {
    change.summary.promotion_error.as_deref().filter(|_| change.facts.ending.is_none())
}

fn awaits_only_approval(change: &Change) -> bool {
    let blockers = &change.summary.blockers;
    !blockers.is_empty() && blockers.iter().all(|blocker| blocker.kind.yields_to_approval())
}

/// Whether all that stops an approval is in commits that a squash would leave behind.
pub(super) fn needs_squash(Change { summary, facts }: &Change) -> bool {
    let is_liftable = |kind: BlockerKind| kind == BlockerKind::Finding || kind.yields_to_approval();
    summary.blocks > 0
        && summary.blockers.iter().all(|blocker| is_liftable(blocker.kind))
        && facts.blocking_findings().all(|record| record.goes_with_squash)
}

pub(super) struct Offers {
    pub(super) main: MainAction,
    /// Requesting changes, rechecking and closing.
    pub(super) takes_decisions: bool,
    /// Only a refusal can be about the branch. After any other fault it would make a duplicate.
    pub(super) new_branch: bool,
}

#[derive(PartialEq)]
pub(super) enum MainAction {
    None,
    Approve,
    Promote,
    RetryPromotion,
    Reopen,
}

impl Offers {
    pub(super) fn leads_to_promotion(&self) -> bool {
        matches!(self.main, MainAction::Approve | MainAction::Promote | MainAction::RetryPromotion)
    }

    pub(super) fn on(detail: &ChangeDetail, role: Role, shows_diff: bool) -> Self {
        if !role.may_review() {
            return Self { main: MainAction::None, takes_decisions: false, new_branch: false };
        }
        let (change, state) = (&detail.change, detail.change.summary.state);
        let lacks_pull_request =
            detail.pull_request.as_ref().is_some_and(|it| it.state == PullRequestState::Closed);
        let main = match state {
            State::Closed => MainAction::Reopen,
            State::Approved if failure(change).is_some() => MainAction::RetryPromotion,
            State::Approved => MainAction::Promote,
            State::Promoted if lacks_pull_request => MainAction::Promote,
            _ if shows_diff && (awaits_only_approval(change) || needs_squash(change)) => {
                MainAction::Approve
            }
            _ => MainAction::None,
        };
        let takes_decisions = !matches!(state, State::Promoting | State::Merged | State::Closed);
        let new_branch = (change.facts.promotion.as_ref())
            .is_some_and(|it| it.status == PromotionStatus::Refused && it.url.is_none());
        Self { main, takes_decisions, new_branch }
    }
}
