//! The way to the forge: the choices before a promotion, and the pull request after it.

use holdbay_gateway::ChangeDetail;
use holdbay_gateway::model::{CiResult, CiStatus, PullRequestRecord, PullRequestState, Route};

use super::verdict::needs_squash;
use crate::pages::words::Badge;

pub(super) struct WayForm {
    pub(super) heading: &'static str,
    /// The forge would get the title and description, so they must be in sight.
    pub(super) shows_wording: bool,
    pub(super) needs_squash: bool,
    pub(super) switches: Vec<Switch>,
    pub(super) routes: Vec<(Route, &'static str)>,
}

pub(super) struct Switch {
    pub(super) name: &'static str,
    pub(super) label: &'static str,
    pub(super) is_on: bool,
    pub(super) is_required: bool,
}

impl WayForm {
    pub(super) fn on(detail: &ChangeDetail) -> Self {
        let (way, settings) = (detail.change.facts.way, &detail.repo.promotion);
        let proposes = detail.repo.opens_pull_request(way);
        let needs_squash = needs_squash(&detail.change);
        let opens_one = proposes && open_pull_request(detail).is_none();
        let tried = detail.change.facts.promotion.as_ref();
        let is_draft = tried.map_or(settings.draft, |promotion| promotion.plan.is_draft);
        let switch = |name, label, is_on| Switch { name, label, is_on, is_required: false };
        let squash = if needs_squash {
            let label = "Squash, which leaves the blocked commits behind";
            Switch { is_required: true, ..switch("squash", label, false) }
        } else {
            switch("squash", "Squash", way.squash)
        };
        let switches = [
            Some(squash),
            Some(switch("sign_off", "Add my Signed-off-by", way.sign_off)),
            settings.signing_key.as_ref().map(|_| switch("sign", "Sign", way.sign)),
            opens_one.then(|| switch("draft", "Open as a draft", is_draft)),
        ];
        let routes = [
            Some((Route::Branch, "its own branch")),
            settings.fork.as_ref().map(|_| (Route::Fork, "the fork")),
            settings.fast_forward.then_some((Route::Target, "the target itself")),
        ];
        Self {
            heading: if proposes { "Pull request" } else { "Promotion options" },
            shows_wording: proposes || way.squash,
            needs_squash,
            switches: switches.into_iter().flatten().collect(),
            routes: routes.into_iter().flatten().collect(),
        }
    }
}

pub(super) fn open_pull_request(detail: &ChangeDetail) -> Option<&PullRequestRecord> {
    detail.pull_request.as_ref().filter(|it| it.state == PullRequestState::Open)
}

/// Whether the pull request, and so its CI results, are of an earlier revision.
pub(super) fn is_behind(detail: &ChangeDetail) -> bool {
    detail.change.facts.promotion.as_ref().is_none_or(|promotion| promotion.url.is_none())
}

pub(super) fn state_badge(pull_request: &PullRequestRecord) -> Badge {
    let (label, tone) = match pull_request.state {
        PullRequestState::Open if pull_request.is_draft => ("Draft", "quiet"),
        PullRequestState::Open => ("Open", "info"),
        PullRequestState::Merged => ("Merged", "good"),
        PullRequestState::Closed => ("Closed", "quiet"),
    };
    Badge { label, tone }
}

pub(super) fn ci_badge(result: &CiResult) -> Badge {
    let (label, tone) = match result.status {
        CiStatus::Running => ("Running", "info"),
        CiStatus::Passed => ("Passed", "good"),
        CiStatus::Failed => ("Failed", "bad"),
        CiStatus::Skipped => ("Skipped", "quiet"),
    };
    Badge { label, tone }
}

pub(super) fn has_unforwarded(detail: &ChangeDetail) -> bool {
    detail.forge_comments.iter().any(|record| record.forwarded_by.is_none())
}
