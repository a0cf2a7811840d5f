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
        clap_complete::generate(self.shell, &mut Cli::command(), "holdbay", &mut script);
        output::print_exactly(&script)?;
        Ok(Status::Done)
    }
}
