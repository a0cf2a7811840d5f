//! What the commands share that work on the data folder itself, and not through a server.

use std::path::PathBuf;

use holdbay_gateway::{self as gateway, ErrorKind, Maintenance};
use serde::Serialize;

use crate::context::{Context, refuse_in_agents_shell};
use crate::error::{CliError, Result, Status};
use crate::output::{BAD, FAINT, counted};
use crate::settings;

#[derive(clap::Args)]
pub(crate) struct Installation {
    /// The server's settings file [default: holdbay.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// What an installation holds, and what is wrong with it.
#[derive(Serialize)]
pub(crate) struct Findings {
    repos: i64,
    tasks: i64,
    changes: i64,
    faults: Vec<Fault>,
}

#[derive(Serialize)]
struct Fault {
    kind: String,
    repo: Option<String>,
    task: Option<i64>,
    message: String,
    hint: String,
}

impl Installation {
    /// At Ctrl-C or SIGTERM the work is dropped, and with it its temporary files.
    pub(crate) fn maintain<T>(
        self,
        context: &Context,
        work: impl AsyncFnOnce(&Maintenance) -> gateway::Result<T>,
    ) -> Result<T> {
        refuse_in_agents_shell()?;
        let config = settings::load(settings::file(self.config, context).as_deref())?;
        let maintenance =
            Maintenance::new(context.data()?, &config, std::env::vars_os().collect())?;
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(async {
            let told_to_stop = crate::commands::stop_signal()?;
            tokio::select! {
                outcome = work(&maintenance) => outcome.map_err(explained),
                () = told_to_stop => Err(CliError::cannot_run("interrupted", "It is safe to repeat.")),
            }
        });
        runtime.shutdown_background();
        outcome
    }
}

impl Findings {
    pub(crate) fn new(contents: gateway::Contents, faults: Vec<gateway::Fault>) -> Self {
        let fault = |fault: gateway::Fault| Fault {
            kind: fault.kind.to_string(),
            repo: fault.repo.map(|repo| repo.to_string()),
            task: fault.task.map(|task| task.0),
            message: fault.message,
            hint: fault.hint,
        };
        let gateway::Contents { repos, tasks, changes } = contents;
        Self { repos, tasks, changes, faults: faults.into_iter().map(fault).collect() }
    }

    /// "1 repo, 2 tasks and 3 changes".
    pub(crate) fn contents(&self) -> String {
        let (repos, tasks) = (counted(self.repos, "repo"), counted(self.tasks, "task"));
        format!("{repos}, {tasks} and {}", counted(self.changes, "change"))
    }

    pub(crate) fn fault_count(&self) -> i64 {
        self.faults.iter().map(|_| 1).sum()
    }

    /// Two lines for each fault, each with its newline.
    pub(crate) fn fault_lines(&self) -> String {
        let lines = self.faults.iter().map(|Fault { kind, repo, task, message, hint }| {
            let place = match (repo, task) {
                (Some(repo), Some(task)) => format!("{repo}, task {task}"),
                (Some(repo), None) => repo.clone(),
                (None, _) => kind.clone(),
            };
            format!("{BAD}fault:{BAD:#} {place}: {message}\n  {FAINT}{hint}{FAINT:#}\n")
        });
        lines.collect::<Vec<_>>().concat()
    }

    pub(crate) fn status(&self) -> Status {
        if self.faults.is_empty() { Status::Done } else { Status::Refused }
    }
}

fn explained(error: gateway::Error) -> CliError {
    match (error.kind(), error.hint()) {
        (ErrorKind::Refused, Some(hint)) => CliError::refused(error.to_string(), hint),
        _ => error.into(),
    }
}
