//! `holdbay agent`

use holdbay_gateway::Token;
use holdbay_web::api::v1::AgentStatus;
use url::Url;

use crate::client::Client;
use crate::context::{Context, SERVER_URL, TASK_TOKEN, variable};
use crate::error::{CliError, Result};
use crate::output::relative;

/// What an agent can do with its task token
///
/// These read `HOLDBAY_TASK_TOKEN` and `HOLDBAY_URL`, or else the remote of the clone that they
/// run in. They never read the data folder.
#[derive(clap::Subcommand)]
pub(crate) enum Agent {
    /// Show the task, its findings with advice, and what a person has asked for
    Status,
}

impl Agent {
    pub(super) fn run(self, context: &Context) -> Result {
        let Self::Status = self;
        context.show(&client()?.get("agent/status")?, |status: &AgentStatus| {
            let task = &status.task;
            let expiry = relative(&task.expires_at);
            let heading = format!(
                "Task {} in {}, on {}. Its token expires {expiry}.",
                task.name, task.repo, task.base
            );
            let parts = [heading.as_str(), &task.description, &status.text];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        })
    }
}

fn client() -> Result<Client> {
    let (remotes_url, remotes_token) = gateway_remote().unzip();
    let url = variable(SERVER_URL).or(remotes_url);
    let token = variable(TASK_TOKEN).or(remotes_token.flatten());
    let (url, token) = url.zip(token).ok_or_else(|| {
        CliError::cannot_run(
            "cannot tell which task this is",
            format!("Run this in the task's clone, or set {TASK_TOKEN} and {SERVER_URL}."),
        )
    })?;
    Client::new(&url, Token::from(token.as_str()))
}

/// The server's address and the token, from a remote that `task new` gave.
fn gateway_remote() -> Option<(String, Option<String>)> {
    let clone = git2::Repository::discover(".").ok()?;
    let names = clone.remotes().ok()?;
    names.iter().flatten().flatten().find_map(|name| {
        let url = Url::parse(clone.find_remote(name).ok()?.url().ok()?).ok()?;
        let (prefix, _repo) =
            url.path().rsplit_once("/git/").filter(|_| url.username() == "agent")?;
        let origin = url.origin().ascii_serialization();
        Some((format!("{origin}{prefix}"), url.password().map(str::to_owned)))
    })
}
