//! What is known of a workspace without entering it. It lies where no job can write.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use holdbay_config::{BackendKind, SandboxSettings};
use holdbay_web::api::v1::{Change, Task, TaskDetail};
use serde::{Deserialize, Serialize};

const FILE: &str = "run.json";

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) server: String,
    pub(crate) task_id: i64,
    pub(crate) repo: String,
    pub(crate) name: String,
    /// The task's.
    pub(crate) created_at: String,
    #[serde(flatten)]
    pub(crate) placement: Placement,
    pub(crate) stage: Stage,
    /// As the last run left it.
    pub(crate) unsaved: Vec<Unsaved>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stage {
    /// No agent has been in it, so it holds no work.
    Cloning,
    /// The project's own setup commands have yet to succeed.
    Cloned,
    SetUp,
}

/// The settings that say what a workspace runs under.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Placement {
    pub(crate) backend: BackendKind,
    image: Option<String>,
    runtime: Option<String>,
    /// Whose home folder holds the files, unless they are in the workspace's own.
    pub(crate) user: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unsaved {
    #[strum(to_string = "unpushed commits")]
    Commits,
    #[strum(to_string = "uncommitted files")]
    Files,
    #[strum(to_string = "stashes")]
    Stashes,
    #[strum(to_string = "work that could not be checked")]
    Unknown,
}

impl Record {
    pub(crate) fn new(server: &str, task: &Task, placement: Placement) -> Self {
        Self {
            server: server.to_owned(),
            task_id: task.id,
            repo: task.repo.clone(),
            name: task.name.clone(),
            created_at: task.created_at.clone(),
            placement,
            stage: Stage::Cloning,
            unsaved: Vec::new(),
        }
    }

    pub(crate) fn has_clone(&self) -> bool {
        self.stage != Stage::Cloning
    }

    /// A server's address can change, and its numbers are another server's too.
    pub(crate) fn is_for(&self, task: &Task) -> bool {
        (self.task_id, &self.repo, &self.name, &self.created_at)
            == (task.id, &task.repo, &task.name, &task.created_at)
    }

    pub(super) fn read(folder: &Path) -> io::Result<Option<Self>> {
        match std::fs::read(folder.join(FILE)) {
            Ok(json) => serde_json::from_slice(&json)
                .map_err(|cause| io::Error::other(format!("its {FILE} is damaged: {cause}"))),
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(cause) => Err(cause),
        }
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", serde_json::to_string_pretty(self)?)?;
        draft.persist(folder.join(FILE))?;
        Ok(())
    }
}

impl Placement {
    pub(crate) fn of(settings: &SandboxSettings) -> Self {
        let SandboxSettings { image, runtime, user, .. } = settings.clone();
        match settings.backend.unwrap_or_default() {
            BackendKind::Bubblewrap => Self::default(),
            backend @ BackendKind::Container => Self { backend, image, runtime, user: None },
            backend @ BackendKind::User => Self { backend, user, ..Self::default() },
        }
    }

    pub(crate) fn laid_over(&self, settings: &SandboxSettings) -> SandboxSettings {
        let Self { backend, image, runtime, user } = self.clone();
        let backend = Some(backend);
        settings.overlaid_with(&SandboxSettings {
            backend,
            image,
            runtime,
            user,
            ..SandboxSettings::default()
        })
    }
}

/// Completes "it runs …".
impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.backend, &self.runtime) {
            (BackendKind::Bubblewrap, _) => f.write_str("under bubblewrap"),
            (BackendKind::Container, None) => f.write_str("in a container"),
            (BackendKind::Container, Some(runtime)) => write!(f, "in a container under {runtime}"),
            (BackendKind::User, _) => {
                write!(f, "as the user {}", self.user.as_deref().unwrap_or_default())
            }
        }
    }
}

impl Unsaved {
    /// Completes "it holds …".
    pub(crate) fn in_words(kinds: &[Self]) -> String {
        kinds.iter().map(Self::to_string).collect::<Vec<_>>().join(" and ")
    }
}

pub(crate) fn is_open(change: &Change) -> bool {
    !["merged", "closed"].contains(&change.state.as_str())
}

/// Whether nothing at the gateway is likely to call for another run.
pub(crate) fn is_over(TaskDetail { task, changes }: &TaskDetail) -> bool {
    let has_asked = task.stuck.is_some() || task.answer.is_some();
    if changes.is_empty() { !has_asked } else { !changes.iter().any(is_open) }
}
