//! `holdbay completions`

use clap::CommandFactory;

use crate::error::{Result, Status};
use crate::{Cli, output};

/// Print a completion script for your shell
#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut for_people(), "holdbay", &mut script);
        output::print_exactly(&script)?;
        Ok(Status::Done)
    }
}

/// The generators would also offer the hidden commands, which only Holdbay itself runs.
fn for_people() -> clap::Command {
    let whole = Cli::command();
    clap::Command::new("holdbay")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments().cloned())
        .subcommands(whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
}
