//! The gateway's side of `holdbay run`: each run has a token of its own, which ends with it.

use std::fmt::Display;
use std::time::Duration;

use humantime::format_duration;

use crate::model::{Action, ChangeSummary, Task, TaskId, TaskStatus, Timestamp};
use crate::store::ChangeFilter;
use crate::tasks::check_ttl;
use crate::token::TokenKind;
use crate::{Error, Gateway, Person, Result, Token};

impl Gateway {
    /// The changes come oldest first.
    pub async fn task_with_changes(&self, id: TaskId) -> Result<(Task, Vec<ChangeSummary>)> {
        let mut tx = self.0.store.read().await?;
        Ok((tx.task(id).await?, tx.changes(ChangeFilter::Of(id)).await?))
    }

    /// Revokes a run's token, and leaves its task open to answers.
    ///
    /// The token is named so that a run which ends late cannot end the one that came after it.
    pub async fn end_run(&self, person: &Person, id: TaskId, token: &Token) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let holder = tx.task_with_token(&token.hash()).await?;
        let Some(task) = holder.filter(|it| it.id == id && it.status() != TaskStatus::Revoked)
        else {
            return Ok(());
        };
        tx.end_run(id).await?;
        let event = person.actor().did(Action::TaskRevoked, "revoked the token as its run ended");
        tx.log(event.in_task(&task)).await?;
        tx.commit().await
    }

    /// Gives a task a new token, which is returned here and never again. The old one is forgotten.
    pub async fn resume_task(
        &self,
        person: &Person,
        id: TaskId,
        ttl: Duration,
    ) -> Result<(Task, Token)> {
        check_ttl(ttl)?;
        let repo = self.0.store.read().await?.task(id).await?.repo;
        self.freshened(&repo).await?;
        let token = Token::generate(TokenKind::Task);

        let mut tx = self.0.store.write().await?;
        if tx.task(id).await?.status() == TaskStatus::Active {
            let problem =
                format!("task {id}'s token still works, so an agent may be at work on it");
            return Err(Error::refused(problem)
                .with_hint(format!("Let that end, or run `holdbay task revoke {id}` first.")));
        }
        tx.replace_task_token(id, &token.hash(), Timestamp::now().plus(ttl)).await?;
        let task = tx.task(id).await?;
        let detail = format!("resumed the task with a new token, for {}", format_duration(ttl));
        tx.log(person.actor().did(Action::TaskResumed, detail).in_task(&task)).await?;
        tx.commit().await?;
        Ok((task, token))
    }
}

impl Task {
    pub fn resume_command(&self) -> String {
        resume_command(&self.repo, &self.name, self.id.0)
    }
}

/// What a person types to go on with a task. Several tasks can have one name, so it has the number.
pub fn resume_command(repo: &impl Display, name: &impl Display, task: i64) -> String {
    format!("holdbay run {repo} {name} --resume={task} -- COMMAND")
}
