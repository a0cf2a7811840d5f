//! GitLab.com and self-managed GitLab, through API v4.

mod access;
mod client;
mod discussions;
mod issues;
mod merge_requests;
mod pipelines;

use async_trait::async_trait;
use gitlab::api::projects::hooks::{CreateHook, EditHook, Hooks};
use serde::Deserialize;
use tokio::sync::OnceCell;

use self::client::Client;
use super::Transport;
use super::fault::{Action, Outcome, OutcomeExt};
use super::location::Location;
use super::retry::create_once;
use crate::forge::{Access, Address, Forge, Proposal, PullRequest, StatusOutcome};
use crate::model::{CiResult, Comment, CommitId, Issue};
use crate::{Result, Token};

pub(super) struct GitLab {
    transport: Transport,
    readings: Vec<Location>,
    token: Token,
    client: OnceCell<Client>,
}

impl GitLab {
    pub(super) fn new(transport: Transport, address: &Address, token: Token) -> Result<Self> {
        let readings = Location::readings(address)?;
        Ok(Self { transport, readings, token, client: OnceCell::new() })
    }

    async fn client(&self, action: Action) -> Result<&Client> {
        let locate = || Client::locate(&self.transport, &self.readings, &self.token);
        self.client.get_or_try_init(locate).await.during(action)
    }
}

#[async_trait]
impl Forge for GitLab {
    async fn inspect(&self, pushes_here: bool) -> Result<Access> {
        let client = self.client(Action::Inspect).await?;
        access::inspect(client, &self.token, pushes_here).await.during(Action::Inspect)
    }

    async fn propose(&self, proposal: &Proposal<'_>) -> Result<Option<PullRequest>> {
        let client = self.client(Action::Propose).await?;
        merge_requests::propose(client, proposal).await.map(Some).during(Action::Propose)
    }

    async fn report_approval(
        &self,
        number: i64,
        commit: CommitId,
        description: &str,
    ) -> Result<StatusOutcome> {
        let client = self.client(Action::ReportApproval).await?;
        let outcome = pipelines::set_status(client, number, commit, description).await;
        outcome.during(Action::ReportApproval)
    }

    async fn pull_request(&self, number: i64) -> Result<PullRequest> {
        let client = self.client(Action::ReadPullRequest).await?;
        let request = merge_requests::read(client, number).await.during(Action::ReadPullRequest)?;
        Ok(request.summary(&client.location))
    }

    async fn set_open(&self, number: i64, is_open: bool) -> Result<PullRequest> {
        let action = Action::setting_open(is_open);
        let client = self.client(action).await?;
        let request = merge_requests::set_open(client, number, is_open).await.during(action)?;
        Ok(request.summary(&client.location))
    }

    async fn ci_results(&self, pull_request: &PullRequest) -> Result<Vec<CiResult>> {
        let Some(head) = pull_request.head else { return Ok(Vec::new()) };
        let client = self.client(Action::ReadCi).await?;
        pipelines::ci_results(client, pull_request.number, head).await.during(Action::ReadCi)
    }

    async fn comments(&self, number: i64) -> Result<Vec<Comment>> {
        let client = self.client(Action::ReadComments).await?;
        discussions::comments(client, number).await.during(Action::ReadComments)
    }

    async fn issue(&self, number: i64) -> Result<Issue> {
        let client = self.client(Action::ReadIssue).await?;
        issues::read(client, number).await.during(Action::ReadIssue)
    }

    async fn register_webhook(&self, url: &str, secret: &Token) -> Result<()> {
        let client = self.client(Action::RegisterWebhook).await?;
        set_hook(client, url, secret).await.map(drop).during(Action::RegisterWebhook)
    }
}

#[derive(Deserialize)]
struct Hook {
    id: u64,
    url: String,
}

async fn set_hook(client: &Client, url: &str, secret: &Token) -> Outcome<Hook> {
    let project = client.project(&client.location.path).await?.id;
    // The two builders have the same setters, and no trait in common.
    macro_rules! with_settings {
        ($builder:expr) => {
            $builder
                .project(project)
                .url(url)
                .token(secret.expose())
                .push_events(true)
                .merge_requests_events(true)
                .note_events(true)
                .pipeline_events(true)
                .build()
        };
    }
    let find = || async {
        let endpoint = Hooks::builder().project(project).build();
        let hooks: Vec<Hook> = client.list(endpoint).await?;
        Ok(hooks.into_iter().find(|hook| hook.url == url))
    };
    match find().await? {
        Some(hook) => {
            let endpoint = with_settings!(EditHook::builder().hook_id(hook.id));
            client.ask(endpoint).await
        }
        None => create_once(|| client.ask(with_settings!(CreateHook::builder())), find).await,
    }
}
