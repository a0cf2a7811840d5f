//! What a task may reach: the flags that say so, and the door that holds it to them.

mod door;

use holdbay_web::api::v1;

pub(crate) use door::{Run, TaskDoor};

use crate::client::Client;
use crate::error::Result;

#[derive(clap::Args)]
pub(crate) struct AccessArgs {
    /// Let its sandbox reach a host, like example.org, or a preset, like npm, pypi or crates
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub(crate) allow: Vec<String>,
    /// Let it call a service that the gateway's settings declare, without holding the key
    #[arg(long = "grant", value_name = "NAME", value_delimiter = ',')]
    pub(crate) grants: Vec<String>,
    /// Give it this issue of the forge to read
    #[arg(long, value_name = "NUMBER", value_parser = issue_number)]
    pub(crate) issue: Option<i64>,
}

impl AccessArgs {
    /// Widens the access of a task that exists.
    pub(crate) fn add_to(&self, client: &Client, task: i64) -> Result<()> {
        let Self { allow, grants, issue } = self;
        if allow.is_empty() && grants.is_empty() && issue.is_none() {
            return Ok(());
        }
        let more = v1::MoreAccess { allow: allow.clone(), grants: grants.clone(), issue: *issue };
        client.post::<v1::Access>(&format!("tasks/{task}/access"), &more).map(drop)
    }
}

/// What an agent that is not run by us must set to use its grants, as lines for a shell.
pub(crate) fn exports(client: &Client, created: &v1::CreatedTask) -> Result<String> {
    if created.task.grants.is_empty() {
        return Ok(String::new());
    }
    let access: v1::Access = client.get(&format!("tasks/{}/access", created.task.id))?;
    let variables = access.variables_for(client.origin(), &created.token);
    let lines = variables.iter().map(|(name, value)| {
        format!("\nexport {name}={}", shlex::try_quote(value).unwrap_or_default())
    });
    Ok(lines.collect::<Vec<_>>().concat())
}

fn issue_number(text: &str) -> Result<i64, &'static str> {
    let number = text.trim_start_matches('#').parse().ok().filter(|&number| number > 0);
    number.ok_or("give the number that the forge shows after `#`")
}
