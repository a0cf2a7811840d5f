//! `holdbay repo`

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use holdbay_gateway::model::RepoName;
use holdbay_web::api::v1::{self, AddStep};
use reqwest::Method;

use super::NoFields;
use crate::client::Client;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output::{self, BAD, relative};
use crate::table::table;

/// Manage the repositories that agents work on
#[derive(clap::Subcommand)]
pub(crate) enum Repo {
    /// Mirror a repository, and return once agents can use it
    Add {
        /// What to call it here
        name: RepoName,
        /// Its https or ssh address, or its local path
        url: String,
        /// The kind of forge. Plain git works with every host
        #[arg(long, value_parser = ["git"], value_name = "KIND")]
        forge: Option<String>,
        /// A file with a bot's token. Without one, your own git credentials are used
        #[arg(long, value_name = "FILE")]
        token_file: Option<PathBuf>,
        /// How promoted branches are named, with {task} or {change} [default: agent/{task}]
        #[arg(long, value_name = "PATTERN")]
        branch_pattern: Option<String>,
    },
    /// List the repos
    List,
    /// Change a repo's address, credential or branches
    Set {
        /// The repo's name
        name: RepoName,
        #[command(flatten)]
        settings: Settings,
    },
    /// Read the forge now
    Sync {
        /// The repo's name
        name: RepoName,
    },
    /// Delete a repo's mirror, tasks and held work. The forge is not touched
    Remove {
        /// The repo's name
        name: RepoName,
        /// Even if it has open changes
        #[arg(long)]
        force: bool,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub(crate) struct Settings {
    /// Its new address
    #[arg(long)]
    url: Option<String>,
    /// A file with a bot's token
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Forget the token, and use your own git credentials
    #[arg(long, conflicts_with = "token_file")]
    forget_token: bool,
    /// The base of tasks that name none
    #[arg(long, value_name = "BRANCH")]
    default_branch: Option<String>,
    /// How branches promoted from now on are named, with {task} or {change}
    #[arg(long, value_name = "PATTERN")]
    branch_pattern: Option<String>,
}

impl Repo {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        match self {
            Self::Add { name, url, forge, token_file, branch_pattern } => {
                let (name, url, token) =
                    (name.to_string(), resolved(&url)?, read_token(token_file.as_deref())?);
                let repo = add(&client, &v1::NewRepo { name, url, forge, token, branch_pattern })?;
                context.show(&repo, |repo| {
                    let next =
                        format!("Give an agent work with: holdbay task new {} NAME", repo.name);
                    format!("Added {}\n{next}", describe(repo))
                })
            }
            Self::List => context.show(&client.get("repos")?, list),
            Self::Set { name, settings } => {
                let change = v1::RepoChange {
                    url: settings.url.as_deref().map(resolved).transpose()?,
                    token: read_token(settings.token_file.as_deref())?,
                    forget_token: settings.forget_token,
                    default_branch: settings.default_branch,
                    branch_pattern: settings.branch_pattern,
                };
                let request = client.request(Method::PATCH, &format!("repos/{name}")).json(&change);
                context.show(&client.call(request)?, |repo| format!("Changed {}", describe(repo)))
            }
            Self::Sync { name } => {
                let repo: v1::Repo = client.post(&format!("repos/{name}/sync"), &NoFields {})?;
                context.show(&repo, |repo| format!("{name} is up to date with {}.", repo.url))
            }
            Self::Remove { name, force } => {
                let request = client.request(Method::DELETE, &format!("repos/{name}"));
                let repo: v1::Repo = client.call(request.query(&v1::Removal { force }))?;
                context.show(&repo, |_| format!("Removed {name}. The forge is as it was."))
            }
        }
    }
}

fn add(client: &Client, repo: &v1::NewRepo) -> Result<v1::Repo> {
    output::notice(&format!("Mirroring {}…", repo.name));
    let request = client.request(Method::POST, "repos").header("Accept", v1::JSON_LINES).json(repo);
    for line in BufReader::new(client.send(request)?).lines() {
        let line = line.map_err(|cause| client.not_understood(&cause))?;
        let outcome =
            match serde_json::from_str(&line).map_err(|cause| client.not_understood(&cause))? {
                AddStep::Progress(line) => {
                    output::progress(&line);
                    continue;
                }
                AddStep::Repo(repo) => Ok(repo),
                AddStep::Error(problem) => Err(problem.into()),
            };
        output::progress("");
        return outcome;
    }
    Err(client.not_understood(&"it ended early"))
}

/// The server has a working folder of its own, so a local path goes to it whole.
fn resolved(url: &str) -> Result<String> {
    let url = url.trim();
    let home = || Some(dirs::home_dir()?.join(url.strip_prefix("~/")?));
    let path = home().unwrap_or_else(|| PathBuf::from(url));
    let with_suffix = format!("{}.git", path.to_string_lossy().trim_end_matches('/'));
    let path = if let Ok(found) =
        path.canonicalize().or_else(|_| Path::new(&with_suffix).canonicalize())
    {
        found
    } else if url.starts_with(['.', '~']) {
        std::path::absolute(path)?
    } else {
        return Ok(url.to_owned());
    };
    path.into_os_string().into_string().map_err(|_| {
        CliError::cannot_run("that folder's full path is not UTF-8", "Rename it, or move it.")
    })
}

fn read_token(file: Option<&Path>) -> Result<Option<String>> {
    let text = file.map(holdbay_config::read_text_file).transpose().map_err(|error| {
        // A token given in place of its file must not end up in a log.
        let problem = holdbay_reviewer::text::safe_line(&error.to_string());
        CliError::cannot_run(problem, "Name a file that holds the token and nothing else.")
    })?;
    Ok(text.map(|text| text.trim().to_owned()))
}

fn describe(repo: &v1::Repo) -> String {
    let v1::Repo { name, url, default_branch, branch_pattern, .. } = repo;
    let identity =
        if repo.acts_as == "bot" { "as the bot" } else { "as you, with your own git credentials" };
    format!("{name}: {url}, on {default_branch}. Promotion pushes to {branch_pattern} {identity}.")
}

fn list(list: &v1::Repos) -> String {
    if list.repos.is_empty() {
        return "No repos yet. Add one with: holdbay repo add NAME URL".to_owned();
    }
    let rows = list.repos.iter().map(|repo| {
        let trouble = repo.sync_error.as_ref().map(|error| format!("\n{BAD}error:{BAD:#} {error}"));
        [
            repo.name.clone(),
            repo.default_branch.clone(),
            repo.branch_pattern.clone(),
            repo.acts_as.clone(),
            relative(&repo.synced_at),
            format!("{}{}", repo.url, trouble.unwrap_or_default()),
        ]
    });
    table(["NAME", "BASE", "PROMOTES TO", "ACTS AS", "SYNCED", "URL"], rows)
}
