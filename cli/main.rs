//! The `holdbay` command. The terminal, the home folder and the environment are its business alone.

mod access;
mod client;
mod commands;
mod context;
mod demo;
mod error;
mod host;
mod listening;
mod logging;
mod maintenance;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;
mod open_files;
mod output;
mod saved_login;
mod settings;
mod table;
mod workspaces;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use context::Context;

/// A review gateway between coding agents and your git forge.
///
/// Agents push with plain git and a task token. Their work is held and reviewed, and reaches the
/// forge only when you promote it.
///
/// Exit status: 0 done, 1 refused or findings that block, 2 could not run or bad usage.
#[derive(Parser)]
#[command(name = "holdbay", version, max_term_width = 100)]
struct Cli {
    /// The data folder [default: `holdbay` in your user data folder]
    #[arg(long, global = true, env = "HOLDBAY_DATA", hide_env_values = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Print JSON, for scripts
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let Cli { data, json, command } = Cli::parse();
    command.run(&Context::new(data, json)).unwrap_or_else(|error| error.report(json)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cli_reference_is_current() {
        let options = clap_markdown::MarkdownOptions::new()
            .title("Command reference".to_owned())
            .show_footer(false);
        let reference = clap_markdown::help_markdown_custom::<Cli>(&options);
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md");
        if std::env::var_os("HOLDBAY_UPDATE_DOCS").is_some() {
            std::fs::write(file, &reference).unwrap();
        }
        let stored = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
        assert!(stored == reference, "run `HOLDBAY_UPDATE_DOCS=1 cargo test`");
    }
}
