//! One file for each command.

mod agent;
mod approve;
mod backup;
mod checkout;
mod close;
mod comment;
mod completions;
mod diff;
mod doctor;
mod eval;
mod forward;
mod identity;
mod list;
mod log;
mod login;
mod logout;
mod move_to_postgres;
mod notice;
mod open;
mod override_check;
mod people;
mod promote;
mod prune;
mod recheck;
mod reopen;
mod repo;
mod request_changes;
mod restore;
mod run;
mod sandbox_entry;
mod sandbox_probe;
mod scan;
mod serve;
mod show;
mod task;
mod token;
mod verify;
mod waive;
mod whoami;
mod worker;
mod workspace;
pub(crate) mod workspace_step;

use holdbay_web::api::v1::ChangeDetail;

pub(crate) use serve::stop_signal;

use crate::context::Context;
use crate::error::Result;
use crate::output::coloured;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Serve(serve::Serve),
    Worker(worker::Worker),
    Open(open::Open),
    #[command(subcommand)]
    Repo(Box<repo::Repo>),
    #[command(subcommand)]
    Task(task::Task),
    Run(Box<run::Run>),
    #[command(subcommand)]
    Workspace(workspace::Workspace),
    List(list::List),
    Show(show::Show),
    Diff(diff::Diff),
    Checkout(checkout::Checkout),
    Approve(approve::Approve),
    Promote(promote::Promote),
    Comment(comment::Comment),
    RequestChanges(request_changes::RequestChanges),
    Forward(forward::Forward),
    Waive(waive::Waive),
    Override(override_check::Override),
    Recheck(recheck::Recheck),
    Close(close::Close),
    Reopen(reopen::Reopen),
    Log(log::Log),
    #[command(subcommand)]
    Notice(notice::Notice),
    #[command(subcommand)]
    People(people::People),
    #[command(subcommand)]
    Token(token::Token),
    Login(login::Login),
    Logout(logout::Logout),
    Whoami(whoami::Whoami),
    Identity(identity::Identity),
    Doctor(doctor::Doctor),
    Backup(backup::Backup),
    Restore(restore::Restore),
    Verify(verify::Verify),
    Prune(prune::Prune),
    MoveToPostgres(move_to_postgres::MoveToPostgres),
    Scan(scan::Scan),
    Eval(eval::Eval),
    #[command(subcommand)]
    Agent(agent::Agent),
    Completions(completions::Completions),
    #[command(name = holdbay_sandbox::ENTRY_COMMAND, hide = true)]
    SandboxEntry(sandbox_entry::SandboxEntry),
    #[command(name = sandbox_probe::COMMAND, hide = true)]
    SandboxProbe(sandbox_probe::SandboxProbe),
    #[command(subcommand, name = workspace_step::COMMAND, hide = true)]
    WorkspaceStep(workspace_step::WorkspaceStep),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Serve(command) => command.run(context),
            Self::Worker(command) => command.run(context),
            Self::Open(_) => open::Open::run(context),
            Self::Repo(command) => command.run(context),
            Self::Task(command) => command.run(context),
            Self::Run(command) => command.run(context),
            Self::Workspace(command) => command.run(context),
            Self::List(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Checkout(command) => command.run(context),
            Self::Approve(command) => command.run(context),
            Self::Promote(command) => command.run(context),
            Self::Comment(command) => command.run(context),
            Self::RequestChanges(command) => command.run(context),
            Self::Forward(command) => command.run(context),
            Self::Waive(command) => command.run(context),
            Self::Override(command) => command.run(context),
            Self::Recheck(command) => command.run(context),
            Self::Close(command) => command.run(context),
            Self::Reopen(command) => command.run(context),
            Self::Log(command) => command.run(context),
            Self::People(command) => command.run(context),
            Self::Token(command) => command.run(context),
            Self::Login(command) => command.run(context),
            Self::Logout(_) => logout::Logout::run(context),
            Self::Whoami(_) => whoami::Whoami::run(context),
            Self::Identity(command) => command.run(context),
            Self::Notice(command) => command.run(context),
            Self::Doctor(command) => command.run(context),
            Self::Backup(command) => command.run(context),
            Self::Restore(command) => command.run(context),
            Self::Verify(command) => command.run(context),
            Self::Prune(command) => command.run(context),
            Self::MoveToPostgres(command) => command.run(context),
            Self::Scan(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Agent(command) => command.run(context),
            Self::Completions(command) => command.run(),
            Self::SandboxEntry(command) => command.run(),
            Self::SandboxProbe(command) => command.run(),
            Self::WorkspaceStep(command) => command.run(),
        }
    }
}

/// The body of a request that says all in its route.
#[derive(serde::Serialize)]
struct NoFields {}

/// Posts a decision on a change, and says what was done and where that leaves it.
fn decide(
    context: &Context,
    id: i64,
    action: &str,
    body: &impl serde::Serialize,
    done: &str,
) -> Result {
    let detail: ChangeDetail = context.client()?.post(&format!("changes/{id}/{action}"), body)?;
    if detail.change.summary.state == "needs-work"
        && let Some(why) = show::out_of_reach(&detail)
    {
        crate::output::warn(&why);
    }
    context.show(&detail, |detail| {
        format!("{done} Change {id} is now {}.", coloured(&detail.change.summary.state))
    })
}
