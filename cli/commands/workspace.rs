//! `holdbay workspace`

use std::path::PathBuf;

use holdbay_web::api::v1::TaskDetail;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::context::{Context, refuse_in_agents_shell};
use crate::error::{CliError, Result};
use crate::table::table;
use crate::workspaces::{self, Held, Kept, Record, Runner, Unsaved, is_over};
use crate::{host, settings};

/// Look after the workspaces that `holdbay run` has kept on this machine
#[derive(clap::Subcommand)]
pub(crate) enum Workspace {
    /// List them, with what their last run left unsaved
    List,
    /// Delete those that hold no unsaved work, and whose changes are all merged or closed
    Clean(Settings),
    /// Delete one, whatever it holds
    Discard {
        /// Its name, as `holdbay workspace list` shows it, or its folder
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// The settings file [default: holdbay.toml in the data folder, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listing {
    workspaces: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    path: String,
    server: String,
    repo: String,
    task: String,
    task_id: i64,
    backend: String,
    in_use: bool,
    unsaved: Vec<Unsaved>,
}

#[derive(Default, Serialize)]
struct Clearance {
    deleted: Vec<String>,
    kept: Vec<Spared>,
}

#[derive(Serialize)]
struct Spared {
    name: String,
    reason: String,
}

impl Workspace {
    pub(super) fn run(self, context: &Context) -> Result {
        refuse_in_agents_shell()?;
        let all = workspaces::kept()?;
        let mut clearance = Clearance::default();
        match self {
            Self::List => {
                let workspaces = all.iter().map(Listed::of).collect();
                return context.show(&Listing { workspaces }, Listing::describe);
            }
            Self::Clean(settings) => {
                let client = context.client()?;
                for kept in &all {
                    let outcome = settings.clean(context, &client, kept);
                    match outcome.unwrap_or_else(|error| Some(error.message().to_owned())) {
                        Some(reason) => clearance.kept.push(Spared { name: name_of(kept), reason }),
                        None => clearance.deleted.push(name_of(kept)),
                    }
                }
            }
            Self::Discard { name, settings } => {
                let folder = std::path::absolute(&name).unwrap_or_default();
                let kept = all.iter().find(|it| name_of(it) == name || it.path == folder);
                let kept = kept.ok_or_else(|| {
                    let hint = "`holdbay workspace list` shows their names.";
                    CliError::cannot_run(format!("there is no workspace {name}"), hint)
                })?;
                settings.runner(context, &kept.record)?.remove(kept.hold()?)?;
                clearance.deleted.push(name_of(kept));
            }
        }
        context.show(&clearance, Clearance::describe)
    }
}

impl Settings {
    /// Returns why it was kept, if it was.
    fn clean(&self, context: &Context, client: &Client, kept: &Kept) -> Result<Option<String>> {
        let Kept { record, .. } = kept;
        let Some(mut held) = kept.try_hold()? else {
            return Ok(Some("a run is using it".to_owned()));
        };
        if held.record.as_ref().is_some_and(|it| !it.has_clone()) {
            return self.runner(context, record)?.remove(held).map(|()| None);
        }
        let detail: TaskDetail = client.get(&format!("tasks/{}", record.task_id))?;
        if !record.is_for(&detail.task) {
            return Ok(Some(format!("its task is another server's, at {}", record.server)));
        }
        if !is_over(&detail) {
            return Ok(Some(format!("task {} is still open", record.task_id)));
        }
        let mut runner = self.runner(context, record)?;
        let unsaved = inspect(&mut runner, &held, &detail)?;
        if !unsaved.is_empty() {
            let reason = format!("it holds {}", Unsaved::in_words(&unsaved));
            held.amend_record(|record| record.unsaved = unsaved)?;
            return Ok(Some(reason));
        }
        runner.remove(held).map(|()| None)
    }

    fn runner(&self, context: &Context, record: &Record) -> Result<Runner> {
        let file = settings::file(self.config.clone(), context);
        let config = settings::load(file.as_deref())?;
        let settings = config.sandbox_for(Some(&record.repo));
        let host = host::describe(context, file.as_deref(), &config)?;
        Runner::new(&record.placement.laid_over(&settings), &host)
    }
}

/// The record is not enough, since a person may have worked in the folder since.
fn inspect(runner: &mut Runner, held: &Held, detail: &TaskDetail) -> Result<Vec<Unsaved>> {
    if runner.sandbox.wants_project() {
        runner.adopt_project(&held.base(), &CancellationToken::new())?;
    }
    let step: &[&str] =
        if detail.changes.is_empty() { &["inspect", "--no-change"] } else { &["inspect"] };
    Ok(runner.find_unsaved(held, Runner::step(step)))
}

impl Listed {
    fn of(kept: &Kept) -> Self {
        let record = kept.record.clone();
        Self {
            name: name_of(kept),
            path: kept.path.display().to_string(),
            server: record.server,
            repo: record.repo,
            task: record.name,
            task_id: record.task_id,
            backend: record.placement.backend.to_string(),
            in_use: kept.is_in_use(),
            unsaved: record.unsaved,
        }
    }
}

impl Listing {
    fn describe(&self) -> String {
        let Some(root) = workspaces::root().filter(|_| !self.workspaces.is_empty()) else {
            return "No workspaces are kept.".to_owned();
        };
        let rows = self.workspaces.iter().map(|it| {
            let unsaved = match it.unsaved.as_slice() {
                _ if it.in_use => "(a run is using it)".to_owned(),
                [] => "-".to_owned(),
                kinds => Unsaved::in_words(kinds),
            };
            [it.name.clone(), it.task_id.to_string(), it.backend.clone(), unsaved]
        });
        let table = table(["NAME", "TASK", "BACK END", "UNSAVED"], rows);
        format!("{table}\n\nThey are in {}.", root.display())
    }
}

impl Clearance {
    fn describe(&self) -> String {
        let deleted = self.deleted.iter().map(|name| format!("Deleted {name}."));
        let kept = self.kept.iter().map(|it| format!("Kept {}: {}.", it.name, it.reason));
        let lines: Vec<String> = deleted.chain(kept).collect();
        if lines.is_empty() { "No workspaces are kept.".to_owned() } else { lines.join("\n") }
    }
}

fn name_of(kept: &Kept) -> String {
    kept.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
