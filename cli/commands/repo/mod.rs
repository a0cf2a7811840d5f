//! `holdbay repo`

mod flags;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use holdbay_gateway::model::RepoName;
use holdbay_web::api::v1::{self, AddStep};
use reqwest::Method;

use super::NoFields;
use crate::client::Client;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output::{self, BAD, relative};
use crate::table::table;
use flags::{Bot, Promotion, read_secret, resolved};

const FORGES: [&str; 5] = ["git", "github", "gitlab", "gitea", "forgejo"];

/// Manage the repositories that agents work on
#[derive(clap::Subcommand)]
pub(crate) enum Repo {
    /// Mirror a repository, and return once agents can use it
    Add {
        /// What to call it here
        name: RepoName,
        /// Its https or ssh address, or its local path
        url: String,
        /// The kind of forge, if it is not recognised. Plain git works with every host
        #[arg(long, value_parser = FORGES, value_name = "KIND")]
        forge: Option<String>,
        #[command(flatten)]
        bot: Bot,
        #[command(flatten)]
        promotion: Promotion,
    },
    /// List the repos
    List,
    /// Change a repo's address, credential or way of promotion
    Set {
        /// The repo's name
        name: RepoName,
        #[command(flatten)]
        settings: Settings,
    },
    /// Have the forge send its events here. Without that, polling sees the same a little later
    Webhook {
        /// The repo's name
        name: RepoName,
        /// This server's address, as the forge reaches it [default: `public_url` in the settings]
        #[arg(long)]
        url: Option<String>,
        /// A file with a token that may add webhooks. It is used once, and not kept
        #[arg(long, value_name = "FILE")]
        token_file: Option<PathBuf>,
        /// Register nothing, and print what to enter on the forge
        #[arg(long, conflicts_with = "token_file")]
        print: bool,
    },
    /// Read the forge now: its branches, and the changes' pull requests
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
pub(crate) struct Settings {
    /// Its new address
    #[arg(long)]
    url: Option<String>,
    /// The kind of forge
    #[arg(long, value_parser = FORGES, value_name = "KIND")]
    forge: Option<String>,
    /// The base of tasks that name none
    #[arg(long, value_name = "BRANCH")]
    default_branch: Option<String>,
    /// Forget the bot, and use your own git credentials
    #[arg(long, group = "credential")]
    forget_token: bool,
    #[command(flatten)]
    bot: Bot,
    #[command(flatten)]
    promotion: Promotion,
}

impl Repo {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        match self {
            Self::Add { name, url, forge, bot, promotion } => {
                let (token, token_source) = bot.read()?;
                let new = v1::NewRepo {
                    name: name.to_string(),
                    url: resolved(&url)?,
                    forge,
                    token,
                    token_source,
                    promotion: promotion.change()?,
                    branch_pattern: promotion.branch_pattern,
                };
                let next = format!("\nGive an agent work with: holdbay task new {name} NAME");
                report(context, &add(&client, &new)?, "Added", &next)
            }
            Self::List => context.show(&client.get("repos")?, list),
            Self::Set { name, settings } => {
                let (token, token_source) = settings.bot.read()?;
                let change = v1::RepoChange {
                    url: settings.url.as_deref().map(resolved).transpose()?,
                    forge: settings.forge,
                    token,
                    token_source,
                    forget_token: settings.forget_token,
                    default_branch: settings.default_branch,
                    promotion: settings.promotion.change()?,
                    branch_pattern: settings.promotion.branch_pattern,
                };
                if serde_json::json!(change) == serde_json::json!(v1::RepoChange::default()) {
                    let hint = "`holdbay repo set --help` lists what can be.";
                    return Err(CliError::cannot_run("nothing is to be changed", hint));
                }
                let request = client.request(Method::PATCH, &format!("repos/{name}")).json(&change);
                report(context, &client.call(request)?, "Changed", "")
            }
            Self::Webhook { name, url, token_file, print } => {
                let token = read_secret(token_file.as_deref(), "the token")?;
                webhook(context, &name, &v1::NewWebhook { url, token, by_hand: print })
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
                AddStep::Repo(repo) => Ok(*repo),
                AddStep::Error(problem) => Err(problem.into()),
            };
        output::progress("");
        return outcome;
    }
    Err(client.not_understood(&"it ended early"))
}

fn report(context: &Context, repo: &v1::Repo, verb: &str, next: &str) -> Result {
    for warning in &repo.warnings {
        output::warn(warning);
    }
    context.show(repo, |repo| format!("{verb} {}{next}", describe(repo)))
}

fn describe(repo: &v1::Repo) -> String {
    let v1::Repo { name, url, forge, default_branch, branch_pattern, promotion, .. } = repo;
    let is_bot = repo.acts_as == "bot";
    let identity = match &repo.account {
        Some(account) => format!("as {account}"),
        None if is_bot => "as the bot".to_owned(),
        None => "as the owner, with their own git credentials".to_owned(),
    };
    let action = match &promotion.fork {
        _ if promotion.fast_forward => "fast-forwards the target".to_owned(),
        Some(fork) => format!("pushes to {branch_pattern} in {fork}"),
        None => format!("pushes to {branch_pattern}"),
    };
    let proposes = forge != "git" && !promotion.fast_forward;
    let remarks = [
        (proposes && is_bot && !promotion.draft, " It opens a pull request."),
        (proposes && is_bot && promotion.draft, " It opens a draft pull request."),
        (proposes && !is_bot, " With a bot's token it would open a pull request."),
        (promotion.squash, " Commits are squashed."),
        (promotion.sign_off, " The approver signs them off."),
        (promotion.sign_key.is_some(), " They are signed."),
    ];
    let remarks: String = remarks.iter().filter(|it| it.0).map(|it| it.1).collect();
    format!("{name}: {url} ({forge}), on {default_branch}. Promotion {action} {identity}.{remarks}")
}

fn webhook(context: &Context, name: &RepoName, request: &v1::NewWebhook) -> Result {
    let hook: v1::Webhook = context.client()?.post(&format!("repos/{name}/webhook"), request)?;
    context.show(&hook, |hook| match &hook.secret {
        Some(secret) => format!(
            "Add a JSON webhook for pushes, pull requests, comments and CI results.\n  \
             address  {}\n  secret   {secret}",
            hook.url
        ),
        None => format!("The forge now sends the events of {name} to {}.", hook.url),
    })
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
            if repo.promotion.fast_forward {
                "the target".to_owned()
            } else {
                repo.branch_pattern.clone()
            },
            repo.account.clone().unwrap_or_else(|| repo.acts_as.clone()),
            repo.forge.clone(),
            relative(&repo.synced_at),
            format!("{}{}", repo.url, trouble.unwrap_or_default()),
        ]
    });
    table(["NAME", "BASE", "PROMOTES TO", "ACTS AS", "FORGE", "SYNCED", "URL"], rows)
}
