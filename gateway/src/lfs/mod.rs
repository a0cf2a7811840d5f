//! Git LFS: the forge's objects are read through the gateway, and an agent's are held.
//!
//! As with git's own objects, a repo's cache has only what the forge has, and each task has a
//! shelf of its own. The forge's endpoint follows from the repo's address: no `.lfsconfig` is read.

mod download;
mod endpoint;
mod publish;
mod review;
mod shelf;
mod upload;

use std::path::PathBuf;

use holdbay_reviewer::lfs::Pointer;

pub(crate) use review::Rules;

use crate::limits::Client;
use crate::model::{ChangeId, ChangeSummary, RepoId, TaskId};
use crate::{Agent, Gateway, Member, Result};
use shelf::Shelf;

/// The objects that one credential may read: one task's, and the forge's.
#[derive(Clone, Debug)]
pub struct LfsSource {
    client: Client,
    repo: RepoId,
    held: Shelf,
    cache: Shelf,
}

impl LfsSource {
    pub(crate) fn find(&self, pointer: &Pointer) -> Option<PathBuf> {
        self.held.find(pointer).or_else(|| self.cache.find(pointer))
    }
}

impl Gateway {
    pub fn agents_lfs(&self, agent: &Agent) -> LfsSource {
        let task = agent.task();
        LfsSource {
            client: agent.client(),
            ..self.lfs_source(task.repo_id, &task.repo_folder, task.id)
        }
    }

    pub async fn changes_lfs(&self, member: &Member, id: ChangeId) -> Result<LfsSource> {
        let change = self.fetchable_change(member, id).await?;
        Ok(LfsSource { client: Client::Person(member.id()), ..self.lfs_of(&change) })
    }

    pub(crate) fn lfs_of(&self, change: &ChangeSummary) -> LfsSource {
        self.lfs_source(change.repo_id, &change.repo_folder, change.task_id)
    }

    fn lfs_source(&self, repo: RepoId, folder: &str, task: TaskId) -> LfsSource {
        let data = &self.0.data;
        LfsSource {
            client: Client::Gateway,
            repo,
            held: Shelf::in_repository(&data.task(folder, task), data.scratch()),
            cache: Shelf::in_repository(&data.mirror(folder), data.scratch()),
        }
    }
}
