//! A run's dealings with the gateway: which task it goes on with, and the end of its token.

use std::time::Duration;

use holdbay_web::api::v1::{CreatedTask, EndRun, Task, TaskDetail, Tasks};
use reqwest::Method;

use crate::client::Client;
use crate::error::{CliError, Result};
use crate::workspaces::{self, Kept, is_open, is_over};

/// Long enough in all for a server that is restarting.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];
const REPLY_WAIT: Duration = Duration::from_secs(20);

/// A task that is to be resumed.
pub(super) struct Earlier {
    pub(super) detail: TaskDetail,
    pub(super) kept: Option<Kept>,
}

impl Earlier {
    /// Without a number, the newest of that name that has something to go on with.
    pub(super) fn find(client: &Client, repo: &str, name: &str, id: Option<i64>) -> Result<Self> {
        let Tasks { mut tasks } = client.get("tasks")?;
        tasks.retain(|it| it.repo == repo && it.name == name && id.is_none_or(|id| id == it.id));
        let (mut all_kept, mut newest) = (workspaces::kept()?, None);
        for task in tasks.iter().rev() {
            let detail = client.get(&format!("tasks/{}", task.id))?;
            let kept = all_kept
                .extract_if(.., |it| it.record.is_for(task) && it.record.has_clone())
                .next();
            if kept.is_some() || !is_over(&detail) {
                return Ok(Self { detail, kept });
            }
            newest.get_or_insert(detail);
        }
        match newest {
            Some(detail) if detail.changes.is_empty() => Ok(Self { detail, kept: None }),
            Some(detail) => Err(CliError::refused(
                format!("every change of task {} is merged or closed", detail.task.id),
                "Leave out --resume to start anew, or run `holdbay reopen` on a change first.",
            )),
            None => Err(CliError::cannot_run(
                match id {
                    Some(id) => format!("{repo} has no task {id} named {name}"),
                    None => format!("{repo} has no task named {name}"),
                },
                "`holdbay task list` shows the tasks. Leave out --resume to make one.",
            )),
        }
    }

    /// That of the open change that needs work, or else of the one that moved last.
    pub(super) fn branch(&self) -> Option<&str> {
        let open = self.detail.changes.iter().filter(|change| is_open(change));
        let likeliest = open.max_by_key(|it| (it.state == "needs-work", &it.updated_at));
        likeliest.map(|change| change.branch.as_str())
    }
}

/// The task's name, unless git could not keep that beside the base's branches.
pub(super) fn own_branch(Task { name, base, .. }: &Task) -> String {
    let is_taken = name == "upstream" || base.split('/').next() == Some(name);
    if is_taken { format!("{name}-work") } else { name.clone() }
}

/// Revokes the token, and returns where the task stands.
pub(super) fn end_run(client: &Client, created: &CreatedTask) -> Result<TaskDetail> {
    let route = format!("tasks/{}/end-run", created.task.id);
    let body = EndRun { token: created.token.clone() };
    let ask = || client.call(client.request(Method::POST, &route).json(&body).timeout(REPLY_WAIT));
    PAUSES.into_iter().fold(ask(), |reply, pause| {
        reply.or_else(|_| {
            std::thread::sleep(pause);
            ask()
        })
    })
}
