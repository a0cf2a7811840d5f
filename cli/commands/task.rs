//! `holdbay task`

use holdbay_web::api::v1;

use super::NoFields;
use super::show::exposure;
use crate::access::{self, AccessArgs};
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, FAINT, coloured, relative};
use crate::table::{columns, table};

/// Give agents work, each with a token of its own
#[derive(clap::Subcommand)]
pub(crate) enum Task {
    /// Make a task, and print the URL that its agent clones, and a paragraph for its prompt
    ///
    /// The token in the URL is shown only now. It reads one repo and writes one task.
    New {
        /// The repo's name
        repo: String,
        /// A short name for the work. It names the branch on the forge
        name: String,
        /// The branch to start from and to aim at [default: the repo's default branch]
        #[arg(long, value_name = "BRANCH")]
        base: Option<String>,
        /// How long the token works, like 30m or 2d [default: 8h]
        #[arg(long, value_name = "TIME")]
        ttl: Option<String>,
        /// What the agent is asked to do. It is shown beside the work
        #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
        description: Option<String>,
        #[command(flatten)]
        access: AccessArgs,
    },
    /// List the tasks
    List,
    /// Show a task: its changes, what it may reach, and what its agent had from outside
    Show {
        /// The task's number
        id: i64,
    },
    /// Answer an agent that is stuck with no change under review
    Answer {
        /// The task's number
        id: i64,
        /// How the agent should go on
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: String,
    },
    /// Make an expired or ended token work again, or last longer
    Renew {
        /// The task's number
        id: i64,
        /// How long from now [default: 8h]
        #[arg(long, value_name = "TIME")]
        ttl: Option<String>,
    },
    /// End a task's token for good. What it pushed stays
    Revoke {
        /// The task's number
        id: i64,
    },
}

#[derive(serde::Serialize)]
struct Shown {
    #[serde(flatten)]
    detail: v1::TaskDetail,
    /// Its own, and those that the settings give every task.
    hosts: Vec<String>,
    exposure: v1::Exposure,
}

impl Task {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        match self {
            Self::New { repo, name, base, ttl, description, access } => {
                let AccessArgs { allow, grants, issue } = access;
                let request =
                    v1::NewTask { repo, name, base, description, ttl, allow, grants, issue };
                let created = client.post("tasks", &request)?;
                let exports = access::exports(&client, &created)?;
                context.show(&created, |created| {
                    let (id, expiry) = (created.task.id, relative(&created.task.expires_at));
                    format!(
                        "git clone {}    {FAINT}# task {id}, expires {expiry}{FAINT:#}{exports}\n\n\
                         {FAINT}For the agent's prompt:{FAINT:#}\n{}",
                        created.clone_url, created.prompt
                    )
                })?;
                warn_if_stale(&client.get("repos")?, &request.repo);
                if !request.allow.is_empty() {
                    output::warn("only `holdbay run` holds an agent to the allow-list.");
                }
                output::warn(
                    "an agent that runs as you can read Holdbay's data folder and approve itself. \
                     `holdbay run REPO NAME -- COMMAND` makes a task and keeps its agent in a sandbox.",
                );
                Ok(Status::Done)
            }
            Self::List => context.show(&client.get("tasks")?, list),
            Self::Show { id } => {
                let detail = client.get(&format!("tasks/{id}"))?;
                let access: v1::Access = client.get(&format!("tasks/{id}/access"))?;
                let exposure = client.get(&format!("tasks/{id}/exposure"))?;
                context.show(&Shown { detail, hosts: access.hosts.entries(), exposure }, describe)
            }
            Self::Answer { id, message } => {
                let task =
                    client.post(&format!("tasks/{id}/answer"), &v1::AnswerTask { message })?;
                context.show(&task, |task: &v1::Task| match task.status.as_str() {
                    "active" => format!("Task {id} is the agent's turn again."),
                    "revoked" => format!(
                        "The agent can read this once you run `{}`.",
                        holdbay_gateway::resume_command(&task.repo, &task.name, id)
                    ),
                    _ => format!("The agent can read this once you run `holdbay task renew {id}`."),
                })
            }
            Self::Renew { id, ttl } => {
                let task = client.post(&format!("tasks/{id}/renew"), &v1::RenewTask { ttl })?;
                context.show(&task, |task: &v1::Task| {
                    format!("Task {id}'s token works, and expires {}.", relative(&task.expires_at))
                })
            }
            Self::Revoke { id } => {
                let task: v1::Task = client.post(&format!("tasks/{id}/revoke"), &NoFields {})?;
                context
                    .show(&task, |_| format!("Task {id}'s token is revoked. What it pushed stays."))
            }
        }
    }
}

pub(super) fn warn_if_stale(list: &v1::Repos, name: &str) {
    if let Some(repo) =
        list.repos.iter().find(|repo| repo.name == name && repo.sync_error.is_some())
    {
        output::warn(&format!(
            "the forge cannot be read, so the base is as it was {}. `holdbay repo list` says why.",
            relative(&repo.synced_at)
        ));
    }
}

fn describe(Shown { detail: v1::TaskDetail { task, changes }, hosts, exposure }: &Shown) -> String {
    let changes: Vec<_> =
        changes.iter().map(|change| format!("{} ({})", change.id, change.state)).collect();
    let listed = |all: &[String]| if all.is_empty() { "none".to_owned() } else { all.join(", ") };
    let rows = [
        ("token", coloured(&task.status)),
        ("base", task.base.clone()),
        ("changes", listed(&changes)),
        ("hosts", listed(hosts)),
        ("grants", listed(&task.grants)),
    ];
    let rows = columns(rows.map(|(label, value)| [format!("{FAINT}{label}{FAINT:#}"), value]));
    let sections = [
        (format!("Task {}: {}/{}", task.id, task.repo, task.name), rows),
        ("Description".to_owned(), task.description.clone()),
        ("Exposure".to_owned(), exposure::view(exposure)),
    ];
    super::show::under_headings(&sections).collect::<Vec<_>>().join("\n")
}

fn list(list: &v1::Tasks) -> String {
    if list.tasks.is_empty() {
        return "No tasks yet. Make one with: holdbay task new REPO NAME".to_owned();
    }
    let rows = list.tasks.iter().map(|task| {
        let has_expiry = ["active", "expired"].contains(&task.status.as_str());
        [
            task.id.to_string(),
            task.repo.clone(),
            task.name.clone(),
            task.base.clone(),
            coloured(&task.status),
            if has_expiry { relative(&task.expires_at) } else { "-".to_owned() },
        ]
    });
    table(["ID", "REPO", "NAME", "BASE", "TOKEN", "EXPIRES"], rows)
}
