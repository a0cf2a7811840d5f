//! Keeps one pull request open for a branch, in the same steps on every forge.

use async_trait::async_trait;

use super::fault::Outcome;
use super::retry::create_once;
use super::text::{DraftPrefixes, clip};
use crate::forge::{Proposal, PullRequest};
use crate::model::Wording;

/// The pull requests that come from one proposal's branch, in the repository that has it.
#[async_trait]
pub(super) trait BranchPullRequests: Sync {
    const STYLE: Style;

    /// The one with this number, if it is open and is the branch's.
    async fn get(&self, number: i64) -> Outcome<Option<Open>>;

    /// The open one into the proposal's target.
    async fn find(&self) -> Outcome<Option<Open>>;

    async fn create(&self, wording: &Wording) -> Outcome<Open>;

    async fn reword(&self, number: i64, wording: &Wording) -> Outcome<Open>;
}

pub(super) struct Open {
    pub(super) pull_request: PullRequest,
    pub(super) wording: Wording,
}

/// What a forge makes of a title and a description. Lengths are in characters.
pub(super) struct Style {
    pub(super) longest_title: usize,
    pub(super) longest_description: usize,
    pub(super) draft_prefixes: DraftPrefixes,
}

impl Style {
    fn fit(&self, wording: &Wording, is_draft: bool) -> Wording {
        Wording {
            title: clip(&self.draft_prefixes.apply(&wording.title, is_draft), self.longest_title),
            description: clip(&wording.description, self.longest_description),
        }
    }
}

pub(super) async fn propose<B: BranchPullRequests>(
    branch: &B,
    proposal: &Proposal<'_>,
) -> Outcome<PullRequest> {
    // By number first, which also finds one that someone has pointed at another target.
    let known = match proposal.known {
        Some(number) => branch.get(number).await?,
        None => None,
    };
    let open = match known {
        Some(open) => Some(open),
        None => branch.find().await?,
    };
    let Some(Open { pull_request, wording }) = open else {
        let is_draft = proposal.is_draft || B::STYLE.draft_prefixes.marks(&proposal.wording.title);
        let wording = B::STYLE.fit(proposal.wording, is_draft);
        return Ok(create_once(|| branch.create(&wording), || branch.find()).await?.pull_request);
    };
    let wanted = B::STYLE.fit(proposal.wording, pull_request.is_draft);
    if !proposal.rewords || wanted == wording {
        return Ok(pull_request);
    }
    Ok(branch.reword(pull_request.number, &wanted).await?.pull_request)
}
