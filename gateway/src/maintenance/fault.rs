//! Something that is wrong with the stored data, and what to do about it.

use std::path::Path;

use holdbay_reviewer::text::safe_line;

use crate::model::{RepoName, TaskId};

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub repo: Option<RepoName>,
    pub task: Option<TaskId>,
    pub message: String,
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum FaultKind {
    Database,
    Credential,
    /// A bare repository is missing, or an object or a ref in it is damaged.
    Repository,
    /// A revision lacks its commit or its pin.
    Revision,
    Lfs,
}

impl FaultKind {
    /// `message` may quote git, and so an agent.
    pub(super) fn fault(self, message: impl AsRef<str>, hint: impl Into<String>) -> Fault {
        let message = safe_line(&message.as_ref().replace('\n', "; "));
        Fault { kind: self, repo: None, task: None, message, hint: hint.into() }
    }
}

impl Fault {
    pub(super) fn at(self, repo: &RepoName, task: Option<TaskId>) -> Self {
        Self { repo: Some(repo.clone()), task, ..self }
    }

    pub(super) fn in_database(message: impl AsRef<str>) -> Self {
        FaultKind::Database
            .fault(message, "Stop the server, keep a copy of the data, and restore a backup.")
    }

    pub(super) fn missing_key() -> Self {
        FaultKind::Credential.fault(
            "credentials/holdbay.key is missing or empty",
            "Put it back from a backup. With a new key, webhooks must be registered again, and \
             waivers of secrets lapse.",
        )
    }

    pub(super) fn in_credential(repo: &RepoName, problem: &str) -> Self {
        let hint = format!("Give it again with `holdbay repo set {repo} --token-file FILE`.");
        FaultKind::Credential.fault(problem, hint).at(repo, None)
    }

    pub(super) fn missing_repository(repo: &RepoName, task: Option<TaskId>, path: &Path) -> Self {
        Self::in_repository(repo, task, &format!("{} is missing", path.display()))
    }

    /// In a mirror if there is no task.
    pub(super) fn in_repository(repo: &RepoName, task: Option<TaskId>, problem: &str) -> Self {
        let hint = match task {
            Some(_) => {
                "Put the task's folder back from a backup, or have its work pushed to a new task."
            }
            None => "Put the mirror's objects back from a backup, or from a clone of the forge.",
        };
        FaultKind::Repository.fault(problem, hint).at(repo, task)
    }
}
