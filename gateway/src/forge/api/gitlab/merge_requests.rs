//! Finds, opens and rewords a branch's merge request.

use async_trait::async_trait;
use gitlab::api::projects::merge_requests::{
    self, CreateMergeRequest, EditMergeRequest, MergeRequestState, MergeRequestStateEvent,
    MergeRequests,
};
use serde::Deserialize;

use super::client::Client;
use super::pipelines::Pipeline;
use crate::Error;
use crate::forge::api::fault::{Outcome, OutcomeExt};
use crate::forge::api::location::Location;
use crate::forge::api::proposing::{self, BranchPullRequests, Open, Style};
use crate::forge::api::text::DraftPrefixes;
use crate::forge::{Address, Proposal, PullRequest};
use crate::model::{PullRequestState, Wording};

const DRAFT_PREFIXES: DraftPrefixes = DraftPrefixes(&["Draft:", "[Draft]", "(Draft)"]);

#[derive(Deserialize)]
pub(super) struct MergeRequest {
    /// The number that people see. Its `id` counts across the whole forge.
    iid: i64,
    web_url: String,
    state: String,
    title: String,
    description: Option<String>,
    pub(super) source_branch: String,
    target_branch: String,
    /// `None` once a fork is deleted.
    pub(super) source_project_id: Option<u64>,
    pub(super) target_project_id: u64,
    sha: Option<String>,
    pub(super) head_pipeline: Option<Pipeline>,
    updated_at: Option<String>,
    user_notes_count: Option<u64>,
}

impl MergeRequest {
    pub(super) fn summary(&self, location: &Location) -> PullRequest {
        PullRequest {
            number: self.iid,
            url: location.link(Some(&self.web_url)).unwrap_or_else(|| location.page()),
            state: match self.state.as_str() {
                "merged" => PullRequestState::Merged,
                "closed" => PullRequestState::Closed,
                // Also `locked`, for the moment that a merge takes.
                _ => PullRequestState::Open,
            },
            is_draft: DRAFT_PREFIXES.marks(&self.title),
            head: self.sha.as_deref().and_then(|sha| sha.parse().ok()),
            activity: format!(
                "{} {}",
                self.updated_at.as_deref().unwrap_or_default(),
                self.user_notes_count.unwrap_or(0)
            ),
        }
    }
}

pub(super) async fn read(client: &Client, number: i64) -> Outcome<MergeRequest> {
    let endpoint = merge_requests::MergeRequest::builder()
        .project(&client.location.path)
        .merge_request(number.cast_unsigned())
        .build();
    client.ask(endpoint).await
}

pub(super) async fn set_open(client: &Client, number: i64, is_open: bool) -> Outcome<MergeRequest> {
    use MergeRequestStateEvent::{Close, Reopen};

    let endpoint = EditMergeRequest::builder()
        .project(client.project(&client.location.path).await?.id)
        .merge_request(number.cast_unsigned())
        .state_event(if is_open { Reopen } else { Close })
        .build();
    client.ask(endpoint).await
}

pub(super) async fn propose(client: &Client, proposal: &Proposal<'_>) -> Outcome<PullRequest> {
    let target = client.project(&client.location.path).await?.id;
    let source = match proposal.fork {
        Some(fork) => client.project(&path_on(&client.location, fork)?).await?.id,
        None => target,
    };
    proposing::propose(&Branch { client, proposal, source, target }, proposal).await
}

fn path_on(forge: &Location, fork: &Address) -> crate::Result<String> {
    let reading = Location::readings(fork)?.into_iter().find(|fork| fork.site == forge.site);
    reading.map(|fork| fork.path).ok_or_else(|| {
        Error::invalid(format!("the fork {fork} is not on {}", forge.site))
            .with_hint("Name a fork on the same forge with `holdbay repo set --fork`.")
    })
}

struct Branch<'a> {
    client: &'a Client,
    proposal: &'a Proposal<'a>,
    /// The ids of the two projects.
    source: u64,
    target: u64,
}

impl Branch<'_> {
    fn owns(&self, request: &MergeRequest) -> bool {
        ["opened", "locked"].contains(&request.state.as_str())
            && request.source_project_id == Some(self.source)
            && request.source_branch == self.proposal.branch.as_str()
    }

    fn open(&self, request: MergeRequest) -> Open {
        Open {
            pull_request: request.summary(&self.client.location),
            wording: Wording {
                title: request.title,
                description: request.description.unwrap_or_default(),
            },
        }
    }
}

#[async_trait]
impl BranchPullRequests for Branch<'_> {
    const STYLE: Style = Style {
        longest_title: 255,
        // The limit is 1 MiB, and a character can take four bytes.
        longest_description: 250_000,
        draft_prefixes: DRAFT_PREFIXES,
    };

    async fn get(&self, number: i64) -> Outcome<Option<Open>> {
        let request = read(self.client, number).await.unless_denied()?;
        Ok(request.filter(|request| self.owns(request)).map(|request| self.open(request)))
    }

    async fn find(&self) -> Outcome<Option<Open>> {
        let target = self.proposal.target.as_str();
        let endpoint = MergeRequests::builder()
            .project(self.target)
            .state(MergeRequestState::Opened)
            .source_branch(self.proposal.branch.as_str())
            .target_branch(target)
            .build();
        let requests: Vec<MergeRequest> = self.client.list(endpoint).await?;
        let is_ours =
            |request: &MergeRequest| self.owns(request) && request.target_branch == target;
        Ok(requests.into_iter().find(is_ours).map(|request| self.open(request)))
    }

    async fn create(&self, wording: &Wording) -> Outcome<Open> {
        // GitLab takes it at the project that has the branch.
        let endpoint = CreateMergeRequest::builder()
            .project(self.source)
            .target_project_id(self.target)
            .source_branch(self.proposal.branch.as_str())
            .target_branch(self.proposal.target.as_str())
            .title(&wording.title)
            .description(&wording.description)
            .build();
        Ok(self.open(self.client.ask(endpoint).await?))
    }

    async fn reword(&self, number: i64, wording: &Wording) -> Outcome<Open> {
        let endpoint = EditMergeRequest::builder()
            .project(self.target)
            .merge_request(number.cast_unsigned())
            .title(&wording.title)
            .description(&wording.description)
            .build();
        Ok(self.open(self.client.ask(endpoint).await?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fork_is_read_against_the_targets_site() {
        let address = |text: &str| text.parse::<Address>().unwrap();
        let forge = Location::of(&address("https://a.example/gitlab/me/app")).unwrap();
        let fork = path_on(&forge, &address("https://a.example/gitlab/bots/bay/app.git"));
        assert_eq!(fork.unwrap(), "bots/bay/app");
        assert!(path_on(&forge, &address("https://b.example/gitlab/bay/app")).is_err());
    }
}
