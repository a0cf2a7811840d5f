//! Gitea and Forgejo, through API v1.

mod access;
mod client;
mod pulls;

use async_trait::async_trait;
use http::{Method, StatusCode};
use serde_json::json;

use self::client::Client;
use super::Transport;
use super::fault::{Action, Outcome, OutcomeExt};
use super::github_style::{self, Hook, Pull, Remark, approval, state_change, status_outcome};
use super::github_style_issue::Opening;
use super::location::Location;
use super::retry::{create_once, repeat};
use super::text::clip;
use crate::forge::{Access, Address, Forge, Proposal, PullRequest, StatusOutcome};
use crate::model::{CiResult, Comment, CommitId, Issue};
use crate::{Result, Token};

const LONGEST_STATUS: usize = 255;
/// `pull_request` takes in its comments and reviews.
const EVENTS: [&str; 4] = ["push", "delete", "pull_request", "status"];

pub(super) struct Gitea {
    client: Client,
    location: Location,
    transport: Transport,
    token: Token,
}

impl Gitea {
    pub(super) fn new(transport: Transport, address: &Address, token: Token) -> Result<Self> {
        let location = Location::of(address)?;
        let client = Client::new(transport.clone(), &location, &token)?;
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
        let posted = repeat(|| self.client.write(Method::POST, &route, &status)).await;
        status_outcome(posted, self.pull(number)).await
    }

    async fn read_comments(&self, number: i64) -> Outcome<Vec<Comment>> {
        // This list alone comes whole, whatever page is asked for.
        let on_whole = self.client.get(&self.route(&format!("/issues/{number}/comments"))).await?;
        let route = self.route(&format!("/pulls/{number}/reviews"));
        let reviews: Vec<Remark> = self.client.list(&route, &[], None).await?;
        let mut on_lines: Vec<Remark> = Vec::new();
        for review in &reviews {
            if !review.is_pending() && review.comments_count != Some(0) {
                let route = format!("{route}/{}/comments", review.id);
                on_lines.extend(self.client.get::<Vec<Remark>>(&route).await?);
            }
        }
        for remark in &mut on_lines {
            remark.line = remark.position.filter(|&line| line > 0);
        }
        Ok(github_style::comments(on_whole, reviews, on_lines, &self.location))
    }

    async fn read_issue(&self, number: i64) -> Outcome<Issue> {
        let route = self.route(&format!("/issues/{number}"));
        let opening: Opening = self.client.get(&route).await?;
        let route = format!("{route}/comments");
        opening.with_comments(self.client.get(&route), &self.location).await
    }

    /// Gitea cannot change a hook's secret, so a new hook takes the old one's place.
    async fn replace_hook(&self, url: &str, secret: &Token) -> Outcome<Hook> {
        let route = self.route("/hooks");
        let ours = || async {
            let hooks: Vec<Hook> = self.client.list(&route, &[], None).await?;
            Outcome::Ok(hooks.into_iter().filter(|hook| hook.sends_to(url)).collect::<Vec<_>>())
        };
        for old in ours().await? {
            match self.client.delete(&format!("{route}/{}", old.id)).await {
                Err(fault) if fault.is(StatusCode::NOT_FOUND) => {}
                outcome => outcome?,
            }
        }
        let config = json!({"url": url, "content_type": "json", "secret": secret.expose()});
        let settings = json!({"type": "gitea", "active": true, "events": EVENTS, "config": config});
        let create = || self.client.write(Method::POST, &route, &settings);
        create_once(create, || async { Ok(ours().await?.pop()) }).await
    }
}

#[async_trait]
impl Forge for Gitea {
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
        let (route, change) = (self.route(&format!("/pulls/{number}")), state_change(is_open));
        let pull: Outcome<Pull> = self.client.write(Method::PATCH, &route, &change).await;
        Ok(pull.during(Action::setting_open(is_open))?.summary(&self.location))
    }

    async fn ci_results(&self, pull_request: &PullRequest) -> Result<Vec<CiResult>> {
        let Some(head) = pull_request.head else { return Ok(Vec::new()) };
        let route = self.route(&format!("/commits/{head}/status"));
        let statuses = self.client.list(&route, &[], Some("statuses")).await;
        Ok(github_style::ci_results(statuses.during(Action::ReadCi)?, &self.location))
    }

    async fn comments(&self, number: i64) -> Result<Vec<Comment>> {
        self.read_comments(number).await.during(Action::ReadComments)
    }

    async fn issue(&self, number: i64) -> Result<Issue> {
        self.read_issue(number).await.during(Action::ReadIssue)
    }

    async fn register_webhook(&self, url: &str, secret: &Token) -> Result<()> {
        self.replace_hook(url, secret).await.map(drop).during(Action::RegisterWebhook)
    }
}
