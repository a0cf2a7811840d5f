//! `holdbay run`

mod base;
mod flags;
mod missing;
mod session;
mod signals;
mod site;
mod summary;
mod task;
mod variables;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use holdbay_sandbox::Ending;
use holdbay_web::api::v1::{CreatedTask, NewTask, RenewTask, TaskDetail};
use humantime::format_duration;

use crate::access::{self, AccessArgs, TaskDoor};
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, FAINT};
use crate::workspaces::{Record, is_over};
use flags::{SandboxFlags, length_of_time};
use session::Session;
use site::Site;
use summary::{LinkedChange, Summary};

/// How much longer than the command its token lives, for the clone before and the push after.
const TOKEN_MARGIN: Duration = Duration::from_hours(1);
const LONGEST_TOKEN: Duration = Duration::from_hours(365 * 24);

/// Run an agent in a sandbox, on a task and a clone of its own
///
/// Afterwards the commits that it left are pushed, and its token is revoked. A workspace is kept
/// while it holds unsaved work or its change is open.
///
/// The exit status is the command's. It is 124 at the time limit, and 1 if the command succeeded
/// but commits could not be pushed. With --json, the command's output goes to standard error.
#[derive(clap::Args)]
pub(crate) struct Run {
    /// The repo's name
    repo: String,
    /// A short name for the work. It names the branch
    name: String,
    /// The agent and its arguments. An argument `{prompt}` becomes the task's prompt
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// Go on with the newest task of this name, or with the one of this number
    #[arg(long, value_name = "ID", require_equals = true)]
    #[expect(clippy::option_option, reason = "clap's form for a flag whose value is optional")]
    resume: Option<Option<i64>>,
    /// What the agent is asked to do. It opens the prompt, and is shown beside the work
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(conflicts_with = "resume")]
    description: Option<String>,
    /// The branch to start from and to aim at [default: the repo's default branch]
    #[arg(long, value_name = "BRANCH", conflicts_with = "resume")]
    base: Option<String>,
    /// How long the token works at most [default: an hour more than the time limit]
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    ttl: Option<Duration>,
    /// Keep the workspace even if nothing calls for it
    #[arg(long)]
    keep: bool,
    /// The settings file [default: holdbay.toml in the data folder, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Run {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut site = Site::arrange(&self, context)?;
        let created = match site.try_sandbox().and_then(|()| self.get_token(&site)) {
            Ok(created) => created,
            Err(error) => {
                let on_signal = site.signals.exit_status();
                site.put_away(true);
                return on_signal.map(Status::Inherited).ok_or(error);
            }
        };
        let ending = self.work(context, &mut site, &created);
        let summary = self.conclude(site, created, ending)?;
        if context.wants_json {
            output::print_json(&summary)?;
        } else {
            output::notice(&summary.describe());
        }
        Ok(summary.status())
    }

    fn get_token(&self, Site { client, runner, earlier, .. }: &Site) -> Result<CreatedTask> {
        let time_limit = runner.sandbox.limits().time;
        if self.ttl.is_some_and(|ttl| ttl < time_limit) {
            output::warn(&format!(
                "the token expires before the time limit of {}. Later commits stay in the workspace.",
                format_duration(time_limit)
            ));
        }
        let ttl = self.ttl.unwrap_or(time_limit.saturating_add(TOKEN_MARGIN).min(LONGEST_TOKEN));
        let ttl = Some(format_duration(ttl).to_string());
        if let Some(earlier) = earlier {
            let id = earlier.detail.task.id;
            return client.post(&format!("tasks/{id}/resume"), &RenewTask { ttl });
        }
        let request = NewTask {
            repo: self.repo.clone(),
            name: self.name.clone(),
            base: self.base.clone(),
            description: self.description.clone(),
            ttl,
            allow: self.access.allow.clone(),
            grants: self.access.grants.clone(),
            issue: self.access.issue,
        };
        client.post("tasks", &request)
    }

    fn work(&self, context: &Context, site: &mut Site, created: &CreatedTask) -> Result<Ending> {
        let Site { client, host, runner, held, signals, earlier, placement } = site;
        let (task, backend, is_resumed) = (&created.task, placement.backend, earlier.is_some());
        let verb = if is_resumed { "goes on" } else { "starts" };
        output::notice(&format!("{FAINT}Task {} {verb}, {placement}.{FAINT:#}", task.id));
        let record = Record::new(client.origin(), task, placement.clone());
        if held.record.is_none() {
            held.set_record(record.clone())?;
        }
        super::task::warn_if_stale(&client.get("repos")?, &task.repo);
        if is_resumed {
            self.access.add_to(client, task.id)?;
        }
        if runner.sandbox.wants_project() {
            output::notice("Preparing the project's container, which can take minutes.");
            base::fetch(client, created, &held.base())?;
            runner.adopt_project(&held.base(), &signals.stop)?;
        }
        let run = access::Run { task, token: &created.token, backend, is_resumed };
        let way_out = TaskDoor::open(client, host, &run)?;
        let branch = earlier.as_ref().and_then(task::Earlier::branch);
        let branch = branch.map_or_else(|| task::own_branch(task), str::to_owned);

        let mut session = Session { runner, held, signals, created, way_out, branch };
        let ending = session.prepare(record).and_then(|()| {
            let prompt = variables::prompt(created, is_resumed);
            session.run(&self.command, &prompt, session::streams(context.wants_json))
        });
        session.save();
        ending
    }

    /// Revokes the token and sees to the workspace, even if the work ended in an error.
    fn conclude(
        &self,
        site: Site,
        created: CreatedTask,
        ending: Result<Ending>,
    ) -> Result<Summary> {
        let detail = end_run(&site, &created);
        let was_cut_short = !matches!(ending, Ok(Ending::Exited(_) | Ending::NotStarted(_)));
        let may_go_on = !detail.as_ref().is_some_and(is_over);
        let (origin, on_signal) = (site.client.origin().to_owned(), site.signals.exit_status());
        let backend = site.placement.backend;
        let (workspace, unsaved) = site.put_away(self.keep || was_cut_short || may_go_on).unzip();
        let ending = match (ending, on_signal) {
            (Err(_), Some(_)) => Ending::Stopped,
            (Err(error), None) => {
                workspace.inspect(|path| output::notice(&format!("The workspace is kept: {path}")));
                return Err(error);
            }
            (Ok(ending), _) => ending,
        };
        let link = |change| LinkedChange::new(change, &origin);
        let (task, changes) =
            detail.map(|it| (it.task, it.changes.into_iter().map(link).collect())).unzip();
        Ok(Summary {
            token_revoked: task.is_some(),
            task: task.unwrap_or(created.task),
            changes,
            exit_status: summary::exit_status(&ending, on_signal),
            advice: matches!(ending, Ending::NotStarted(_))
                .then(|| missing::advice(backend, &self.command[0])),
            ending,
            workspace,
            unsaved: unsaved.unwrap_or_default(),
        })
    }
}

fn end_run(site: &Site, created: &CreatedTask) -> Option<TaskDetail> {
    let warn = |why: &str| {
        output::warn(&format!(
            "the token is not revoked, and expires {}; {why}. Run `holdbay task revoke {}` as soon \
             as you can. Then --resume goes on with the task.",
            output::relative(&created.task.expires_at),
            created.task.id
        ));
    };
    task::end_run(&site.client, created).inspect_err(|error| warn(error.message())).ok()
}
