//! `holdbay prune`

use bytesize::ByteSize;
use holdbay_web::api::v1::{self, Pruned, PrunedTask};

use crate::context::Context;
use crate::error::Result;
use crate::output::counted;
use crate::table::table;

/// Remove finished tasks and their changes now, for good
///
/// It goes by the periods in the server's retention settings, or only by those given here. A task
/// stays while it has an open change or pull request, a job, or a token that works.
#[derive(clap::Args)]
pub(crate) struct Prune {
    /// Only list what would be removed
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Remove tasks whose changes have all been closed or merged for this long, such as 90d
    #[arg(long, value_name = "TIME")]
    closed_changes: Option<String>,
    /// Remove tasks with no change that have been expired or revoked for this long, such as 30d
    #[arg(long, value_name = "TIME")]
    expired_tasks: Option<String>,
}

impl Prune {
    pub(super) fn run(self, context: &Context) -> Result {
        let Self { dry_run, closed_changes, expired_tasks } = self;
        let request = v1::Prune { dry_run, closed_changes, expired_tasks };
        context.show(&context.client()?.post("prune", &request)?, describe)
    }
}

fn describe(Pruned { dry_run, tasks }: &Pruned) -> String {
    if tasks.is_empty() {
        return "Nothing is due to be removed.".to_owned();
    }
    let row = |task: &PrunedTask| {
        let changes: Vec<String> = task.changes.iter().map(i64::to_string).collect();
        let size = ByteSize(task.bytes).to_string();
        [task.id.to_string(), task.repo.clone(), task.name.clone(), size, changes.join(", ")]
    };
    format!(
        "{}\n{} {} with {}, and {} of git storage.",
        table(["TASK", "REPO", "NAME", "SIZE", "CHANGES"], tasks.iter().map(row)),
        if *dry_run { "Would remove" } else { "Removed" },
        counted(tasks.iter().map(|_| 1).sum(), "task"),
        counted(tasks.iter().flat_map(|task| &task.changes).map(|_| 1).sum(), "change"),
        ByteSize(tasks.iter().map(|task| task.bytes).sum()),
    )
}
