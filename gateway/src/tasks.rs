//! Making, renewing and revoking tasks.

use std::time::Duration;

use holdbay_reviewer::text::safe_lines;
use humantime::format_duration;

use crate::model::{
    Action, BranchName, PageNumber, Paged, Repo, RepoName, Task, TaskAccess, TaskId, TaskName,
    TaskStatus, Timestamp,
};
use crate::store::TaskRow;
use crate::token::TokenKind;
use crate::{Error, ErrorKind, Gateway, Person, Result, Token, blocking};

pub const DEFAULT_TTL: Duration = Duration::from_hours(8);
const LONGEST_TTL: Duration = Duration::from_hours(366 * 24);
/// A slow or absent forge delays a new task by no more than this.
const REFRESH_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct NewTask {
    pub repo: RepoName,
    pub name: TaskName,
    /// The repo's default branch, unless one is named.
    pub base: Option<BranchName>,
    pub description: String,
    pub access: TaskAccess,
    pub ttl: Duration,
}

impl Gateway {
    /// The token is returned here and never again.
    pub async fn new_task(&self, person: &Person, new: NewTask) -> Result<(Task, Token)> {
        check_ttl(new.ttl)?;
        let repo = self.freshened(&new.repo).await?;
        let access = self.vet_access(&repo, new.access).await?;
        let base = new.base.unwrap_or_else(|| repo.default_branch.clone());
        let tip = match self.mirror(&repo.folder).require_tip(&base).await {
            // Nobody has misspelt it.
            Err(gone) if gone.kind() == ErrorKind::NotFound && base == repo.default_branch => {
                return Err(gone.with_hint("Put it back on the forge, or name another base."));
            }
            tip => tip?,
        };
        let token = Token::generate(TokenKind::Task);

        let mut tx = self.0.store.write().await?;
        let row = TaskRow {
            repo: repo.id,
            name: &new.name,
            description: &safe_lines(&new.description),
            base: &base,
            token: &token.hash(),
            expires_at: Timestamp::now().plus(new.ttl),
        };
        let task = tx.insert_task(&row).await?;
        let detail = format!("made task {} on {base}, for {}", task.name, format_duration(new.ttl));
        tx.log(person.actor().did(Action::TaskCreated, detail).in_task(&task).at_commit(tip))
            .await?;
        let task = self.give_access(&mut tx, person, task.id, access).await?;
        let storage = self.task_storage(&task.repo_folder, task.id);
        blocking(move || storage.create(&base, tip)).await?;
        tx.commit().await?;
        Ok((task, token))
    }

    pub async fn tasks(&self) -> Result<Vec<Task>> {
        self.0.store.read().await?.tasks().await
    }

    /// Newest first.
    pub async fn page_of_tasks(&self, only_active: bool, page: PageNumber) -> Result<Paged<Task>> {
        self.0.store.read().await?.page_of_tasks(only_active, page).await
    }

    /// The same token works again, so the agent's clone needs no change.
    pub async fn renew_task(&self, person: &Person, id: TaskId, ttl: Duration) -> Result<Task> {
        check_ttl(ttl)?;
        let mut tx = self.0.store.write().await?;
        let task = tx.task(id).await?;
        if task.status() == TaskStatus::Revoked {
            return Err(Error::refused(format!(
                "task {id}'s token was revoked, and that is final"
            ))
            .with_hint(format!("`{}` goes on with a new one.", task.resume_command())));
        }
        tx.renew_task(id, Timestamp::now().plus(ttl)).await?;
        let task = tx.task(id).await?;
        let detail = format!("renewed the task for {}", format_duration(ttl));
        tx.log(person.actor().did(Action::TaskRenewed, detail).in_task(&task)).await?;
        tx.commit().await?;
        Ok(task)
    }

    /// What the agent has pushed stays, and can still be promoted.
    pub async fn revoke_task(&self, person: &Person, id: TaskId) -> Result<Task> {
        let mut tx = self.0.store.write().await?;
        let task = tx.task(id).await?;
        if task.is_called_off() {
            return Ok(task);
        }
        tx.revoke_task(id).await?;
        let event = person.actor().did(Action::TaskRevoked, "revoked the task's token");
        tx.log(event.in_task(&task)).await?;
        let task = tx.task(id).await?;
        tx.commit().await?;
        Ok(task)
    }

    pub(crate) async fn freshened(&self, name: &RepoName) -> Result<Repo> {
        let id = self.repo(name).await?.id;
        let (fetched, wait) = tokio::sync::oneshot::channel();
        let gateway = self.clone();
        self.in_background(async move {
            // A failure is recorded on the repo, and the task starts from what the mirror has.
            fetched.send(gateway.0.store.unless_cut_off(gateway.refresh_mirror(id)).await).ok();
        });
        tokio::time::timeout(REFRESH_WAIT, wait).await.ok();
        self.repo(name).await
    }
}

pub(crate) fn check_ttl(ttl: Duration) -> Result<()> {
    if ttl.is_zero() || ttl > LONGEST_TTL {
        return Err(Error::invalid("a token must live longer than zero, and at most a year")
            .with_hint("Give a time like 30m, 8h or 7d."));
    }
    Ok(())
}
