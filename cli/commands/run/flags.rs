//! The flags that are laid over the `[sandbox]` settings.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use holdbay_config::{BackendKind, SandboxSettings};
use holdbay_reviewer::text::safe_line;
use strum::VariantNames;

use crate::error::{CliError, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Sandbox")]
pub(super) struct SandboxFlags {
    /// What isolates the command [default: bubblewrap]
    #[arg(long, value_name = "KIND", value_parser = backend_kind())]
    backend: Option<BackendKind>,
    /// Use a container of this image, and not of the project's devcontainer.json
    #[arg(long, conflicts_with = "user")]
    image: Option<String>,
    /// Use a container under this OCI runtime, such as runsc
    #[arg(long, value_name = "NAME", conflicts_with = "user")]
    runtime: Option<String>,
    /// Run as this separate login user, whose network is open
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Show a file or folder inside, under its own name. Can be repeated
    #[arg(long, value_name = "PATH")]
    read_only: Vec<PathBuf>,
    /// Set a variable inside, or with no value pass on your own. Can be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Stop the command after this long, like 45m [default: 8h]
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    time_limit: Option<Duration>,
    /// Stop it once its processes take more than this, like 512MB [default: 8GiB]
    #[arg(long, value_name = "SIZE", value_parser = SandboxSettings::parse_memory)]
    memory_limit: Option<u64>,
    /// Stop it once it has more processes and threads than this [default: 4096]
    #[arg(long, value_name = "COUNT")]
    process_limit: Option<NonZero<u32>>,
}

impl SandboxFlags {
    pub(super) fn settings(&self) -> Result<SandboxSettings> {
        Ok(SandboxSettings {
            backend: self.backend()?,
            image: self.image.clone(),
            runtime: self.runtime.clone(),
            user: self.user.clone(),
            read_only: self.read_only.clone(),
            env: self.env.iter().map(|given| variable(given)).collect::<Result<_>>()?,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            process_limit: self.process_limit,
            ..SandboxSettings::default()
        })
    }

    fn backend(&self) -> Result<Option<BackendKind>> {
        let container = self.image.as_ref().or(self.runtime.as_ref());
        let container = container.map(|_| BackendKind::Container);
        match (self.backend, container.or(self.user.as_ref().map(|_| BackendKind::User))) {
            (Some(named), Some(implied)) if named != implied => Err(CliError::cannot_run(
                format!("--backend is {named}, but another flag is for the {implied} back end"),
                "Leave one of them out.",
            )),
            (named, implied) => Ok(named.or(implied)),
        }
    }
}

pub(super) fn length_of_time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or("give a number and a unit, like 30m, 8h or 7d")
}

fn backend_kind() -> impl TypedValueParser<Value = BackendKind> {
    PossibleValuesParser::new(BackendKind::VARIANTS).try_map(|name| name.parse::<BackendKind>())
}

/// No error repeats a value, which may be a key.
fn variable(given: &str) -> Result<(String, String)> {
    let (name, value) = given.split_once('=').map_or((given, None), |(a, b)| (a, Some(b)));
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(CliError::cannot_run(
            "--env needs a variable's name: letters, digits and _",
            "Write it like --env CI=1, or --env CI to pass on your own.",
        ));
    }
    let value = value.map(str::to_owned).or_else(|| std::env::var(name).ok());
    let value = value.ok_or_else(|| {
        CliError::cannot_run(
            format!("cannot pass on {}: it is not set", safe_line(name)),
            "Export it first, or write --env NAME=VALUE.",
        )
    })?;
    Ok((name.to_owned(), value))
}
