//! GitHub and Enterprise Server, through REST API version 2022-11-28.

mod access;
mod app;
mod client;
mod feedback;
mod installation;
mod pulls;

use async_trait::async_trait;
use serde_json::json;

pub(crate) use self::app::GitHubApp;
use self::client::Client;
use super::Transport;
use super::fault::{Action, Outcome, OutcomeExt};
use super::github_style::{Hook, Pull, approval, state_change, status_outcome};
use super::github_style_issue::Opening;
use super::location::Location;
use super::retry::{create_once, repeat};
use super::text::clip;
use crate::forge::{Access, Address, Forge, Proposal, PullRequest, StatusOutcome};
use crate::model::{CiResult, Comment, CommitId, Issue};
use crate::{Result, Token};

const LONGEST_STATUS: usize = 140;
const EVENTS: [&str; 7] = [
    "push",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "issue_comment",
    "status",
    "check_run",
];

pub(super) struct GitHub {
    client: Client,
    location: Location,
    transport: Transport,
    token: Token,
}

impl GitHub {
    pub(super) fn new(transport: Transport, address: &Address, token: Token) -> Result<Self> {
        let location = Location::of(address)?;
        let client = Client::with_token(transport.clone(), &location, &token)?;
        Ok(Self { client, location, transport, token })
    }

    fn route(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.location.path)
    }

    async fn pull(&self, number: i64) -> Outcome<Pull> {
        self.client.get(&self.route(&format!("/pulls/{number}"))).await
    }

    async fn set_status(
        &self,
        number: i64,
        commit: CommitId,
        description: &str,
    ) -> Outcome<StatusOutcome> {
        let route = self.route(&format!("/statuses/{commit}"));
        let status = approval(&clip(description, LONGEST_STATUS));
        let posted = repeat(|| self.client.post(&route, &status)).await;
        status_outcome(posted, self.pull(number)).await
    }

    async fn read_issue(&self, number: i64) -> Outcome<Issue> {
        let route = self.route(&format!("/issues/{number}"));
        let opening: Opening = self.client.get(&route).await?;
        let route = format!("{route}/comments");
        opening.with_comments(self.client.list(&route, &[], None), &self.location).await
    }

    async fn set_hook(&self, url: &str, secret: &Token) -> Outcome<Hook> {
        let route = self.route("/hooks");
        let config = json!({"url": url, "content_type": "json", "secret": secret.expose()});
        let settings = json!({"active": true, "events": EVENTS, "config": config});
        let find = || async {
            let hooks: Vec<Hook> = self.client.list(&route, &[], None).await?;
            Ok(hooks.into_iter().find(|hook| hook.sends_to(url)))
        };
        match find().await? {
            Some(hook) => self.client.patch(&format!("{route}/{}", hook.id), &settings).await,
            None => create_once(|| self.client.post(&route, &settings), find).await,
        }
    }
}

#[async_trait]
impl Forge for GitHub {
    async fn inspect(&self, pushes_here: bool) -> Result<Access> {
        access::inspect(self, pushes_here).await.during(Action::Inspect)
    }

    async fn propose(&self, proposal: &Proposal<'_>) -> Result<Option<PullRequest>> {
        pulls::propose(self, proposal).await.map(Some).during(Action::Propose)
    }

    async fn report_approval(
        &self,
        number: i64,
        commit: CommitId,
        description: &str,
    ) -> Result<StatusOutcome> {
        self.set_status(number, commit, description).await.during(Action::ReportApproval)
    }

    async fn pull_request(&self, number: i64) -> Result<PullRequest> {
        Ok(self.pull(number).await.during(Action::ReadPullRequest)?.summary(&self.location))
    }

    async fn set_open(&self, number: i64, is_open: bool) -> Result<PullRequest> {
        let route = self.route(&format!("/pulls/{number}"));
        let pull: Outcome<Pull> = self.client.patch(&route, &state_change(is_open)).await;
        Ok(pull.during(Action::setting_open(is_open))?.summary(&self.location))
    }

    async fn ci_results(&self, pull_request: &PullRequest) -> Result<Vec<CiResult>> {
        let Some(head) = pull_request.head else { return Ok(Vec::new()) };
        feedback::ci_results(self, head).await.during(Action::ReadCi)
    }

    async fn comments(&self, number: i64) -> Result<Vec<Comment>> {
        feedback::comments(self, number).await.during(Action::ReadComments)
    }

    async fn issue(&self, number: i64) -> Result<Issue> {
        self.read_issue(number).await.during(Action::ReadIssue)
    }

    async fn register_webhook(&self, url: &str, secret: &Token) -> Result<()> {
        self.set_hook(url, secret).await.map(drop).during(Action::RegisterWebhook)
    }
}
