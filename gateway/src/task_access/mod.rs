//! What a task may reach beyond its repo: hosts, grants and one issue. It can only widen.

mod exposure;
mod issue;

use std::collections::BTreeMap;

use holdbay_config::{AccessSettings, AllowList};

pub use exposure::Observation;

use crate::model::{Action, Issue, Repo, Task, TaskAccess, TaskId};
use crate::store::Tx;
use crate::{Error, Gateway, Person, Result};

/// In the value of a grant's variable, the address at which the agent reaches the gateway.
pub const GATEWAY_PLACEHOLDER: &str = "{gateway}";

/// A task's own access together with what the settings add to it.
#[derive(Debug)]
pub struct EffectiveAccess {
    pub hosts: AllowList,
    pub private_hosts: AllowList,
    /// They hold [`GATEWAY_PLACEHOLDER`] and `{token}`, which only the caller can fill in.
    pub variables: BTreeMap<String, String>,
}

/// Access that was found possible, with its issue already read from the forge.
pub(crate) struct Vetted {
    access: TaskAccess,
    issue: Option<Issue>,
}

impl Gateway {
    pub async fn effective_access(&self, id: TaskId) -> Result<EffectiveAccess> {
        let task = self.0.store.read().await?.task(id).await?;
        let AccessSettings { allow, private_hosts } = self.0.config.access_for(task.repo.as_str());
        let variables = self.variables_of(task.repo.as_str(), &task.access)?;
        Ok(EffectiveAccess { hosts: allow.joined(&task.access.allow), private_hosts, variables })
    }

    pub async fn widen_access(&self, person: &Person, id: TaskId, more: TaskAccess) -> Result<()> {
        let task = self.0.store.read().await?.task(id).await?;
        let vetted = self.vet_access(&self.repo(&task.repo).await?, more).await?;
        let mut tx = self.0.store.write().await?;
        self.give_access(&mut tx, person, id, vetted).await?;
        tx.commit().await
    }

    /// Asks the forge, so no transaction should be open.
    pub(crate) async fn vet_access(&self, repo: &Repo, access: TaskAccess) -> Result<Vetted> {
        for name in &access.grants {
            self.check_grant(name, repo.name.as_str())?;
        }
        let issue = match access.issue {
            Some(number) => Some(self.fetch_issue(repo, number).await?),
            None => None,
        };
        Ok(Vetted { access, issue })
    }

    /// Returns the task as it then is.
    pub(crate) async fn give_access(
        &self,
        tx: &mut Tx,
        person: &Person,
        id: TaskId,
        Vetted { access: more, issue }: Vetted,
    ) -> Result<Task> {
        let task = tx.task(id).await?;
        match (task.access.issue, &issue) {
            (Some(own), Some(other)) if own != other.number => {
                return Err(Error::refused(format!("task {id} already has issue #{own}"))
                    .with_hint("A task has one issue. Make another task for this one."));
            }
            (None, Some(issue)) => tx.insert_issue(id, issue).await?,
            _ => {}
        }
        let access = task.access.joined(&more);
        if access == task.access {
            return Ok(task);
        }
        self.variables_of(task.repo.as_str(), &access)?;
        tx.set_task_access(id, &access).await?;
        let event = person.actor().did(Action::AccessGiven, format!("gave the task {more}"));
        tx.log(event.in_task(&task)).await?;
        Ok(Task { access, ..task })
    }

    /// A grant that the settings no longer offer sets none.
    pub(crate) fn variables_of(
        &self,
        repo: &str,
        access: &TaskAccess,
    ) -> Result<BTreeMap<String, String>> {
        let mut variables = BTreeMap::new();
        for grant in &access.grants {
            let Ok(settings) = self.grant_for(grant, repo) else { continue };
            let url = format!("{GATEWAY_PLACEHOLDER}/grants/{grant}");
            for (name, value) in &settings.env {
                let value = value.replace("{url}", &url);
                if variables.insert(name.clone(), value.clone()).is_some_and(|it| it != value) {
                    return Err(Error::refused(format!(
                        "{grant} and another grant both set {name}"
                    ))
                    .with_hint("Give the task only one of them."));
                }
            }
        }
        Ok(variables)
    }
}
