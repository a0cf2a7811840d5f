//! The flags that `repo add` and `repo set` share.

use std::path::{Path, PathBuf};

use holdbay_gateway::Token;
use holdbay_web::api::v1::{PromotionChange, TokenSource};

use crate::error::{CliError, Result};

/// Who the forge sees. With none of these, it is you, with your own git credentials.
#[derive(clap::Args)]
#[command(next_help_heading = "The bot")]
pub(crate) struct Bot {
    /// A file with its token, which is copied into the data folder
    #[arg(long, value_name = "FILE", group = "credential")]
    token_file: Option<PathBuf>,
    /// A variable in the server's environment that holds its token
    #[arg(long, value_name = "NAME", group = "credential")]
    token_env: Option<String>,
    /// A shell command that prints its token, which the server runs for each operation
    #[arg(long, value_name = "COMMAND", group = "credential")]
    token_command: Option<String>,
    /// The id of a GitHub App, which mints a token for each operation
    #[arg(long, value_name = "ID", group = "credential", requires = "app_key")]
    github_app: Option<u64>,
    /// A file with that App's private key, which is copied into the data folder
    #[arg(long, value_name = "FILE", requires = "github_app")]
    app_key: Option<PathBuf>,
}

/// How changes are promoted, unless a person chooses otherwise for one.
#[derive(clap::Args)]
#[command(next_help_heading = "Promotion")]
pub(crate) struct Promotion {
    /// How promoted branches are named, with {task} or {change}. At first it is agent/{task}
    #[arg(long, value_name = "PATTERN")]
    pub(super) branch_pattern: Option<String>,
    /// Publish each change as one commit
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    squash: Option<bool>,
    /// Add the approver's Signed-off-by to each commit
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    sign_off: Option<bool>,
    /// Open pull requests as drafts
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    draft: Option<bool>,
    /// Fast-forward the target itself, and open no pull request
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    fast_forward: Option<bool>,
    /// Push to this fork, where CI has none of the repository's secrets. "" for none
    #[arg(long, value_name = "URL")]
    fork: Option<String>,
    /// Sign each commit with this SSH key's file or GPG key's id. "" for none
    #[arg(long, value_name = "KEY")]
    sign_key: Option<String>,
    /// The committer of rewritten commits, as "Name <email>". A forge verifies signatures by it
    #[arg(long, value_name = "IDENTITY")]
    committer: Option<String>,
}

impl Bot {
    pub(super) fn read(self) -> Result<(Option<String>, Option<TokenSource>)> {
        let private_key = read_secret(self.app_key.as_deref(), "the App's private key")?;
        let app = (self.github_app.zip(private_key))
            .map(|(id, private_key)| TokenSource::GithubApp { id, private_key });
        let source = (self.token_env.map(TokenSource::Env))
            .or(self.token_command.map(TokenSource::Command))
            .or(app);
        Ok((read_secret(self.token_file.as_deref(), "the token")?, source))
    }
}

impl Promotion {
    pub(super) fn change(&self) -> Result<PromotionChange> {
        let whole = |text: &Option<String>| text.as_deref().map(resolved).transpose();
        let Self { squash, sign_off, draft, fast_forward, .. } = *self;
        let (fork, sign_key) = (whole(&self.fork)?, whole(&self.sign_key)?);
        let committer = self.committer.clone();
        Ok(PromotionChange { squash, sign_off, draft, fast_forward, fork, sign_key, committer })
    }
}

pub(super) fn read_secret(file: Option<&Path>, what: &str) -> Result<Option<String>> {
    let Some(file) = file else { return Ok(None) };
    let text = holdbay_config::read_text_file(file).map_err(|error| {
        let problem = Token::withheld_from(&error.to_string(), &file.to_string_lossy());
        CliError::cannot_run(problem, format!("Name a file that holds {what} and nothing else."))
    })?;
    Ok(Some(text.trim().to_owned()))
}

/// The server has a working folder of its own, so a local path goes to it whole.
pub(super) fn resolved(url: &str) -> Result<String> {
    let url = url.trim();
    if url.is_empty() {
        return Ok(String::new());
    }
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
