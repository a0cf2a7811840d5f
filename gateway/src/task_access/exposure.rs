//! Keeps the record of what a task's agent reached, within bounds that hide nothing.
//!
//! Once a list is full, a further host is refused, and further calls and denials are counted.

use holdbay_config::BackendKind;
use holdbay_reviewer::text::safe_line;
use holdbay_sandbox::DenialReason;

use super::issue::shortened;
use crate::model::{Exposure, SightingKind, TaskId};
use crate::{Error, Gateway, Person, Result};

/// Of each kind, in one task.
const MOST_LISTED: i64 = 200;
const LONGEST_NAME: usize = 300;

/// What whoever runs an agent saw at its door.
#[derive(Debug)]
pub enum Observation {
    Run { backend: BackendKind, is_resumed: bool },
    Host(String),
    Denial { target: String, reason: DenialReason },
}

impl Gateway {
    pub async fn exposure(&self, task: TaskId) -> Result<Exposure> {
        let mut tx = self.0.store.read().await?;
        tx.task(task).await?;
        tx.exposure(task).await
    }

    /// It takes a person, so that an agent cannot make itself look watched.
    pub async fn observe(&self, _: &Person, task: TaskId, seen: Observation) -> Result<()> {
        self.0.store.read().await?.task(task).await?;
        let (kind, subject) = match seen {
            Observation::Run { backend, is_resumed } => {
                let kind = if is_resumed { SightingKind::LaterRun } else { SightingKind::FirstRun };
                (kind, backend.to_string())
            }
            Observation::Host(host) => (SightingKind::Host, fit_to_list(&masked_host(&host))),
            Observation::Denial { target, reason } => {
                let is_path = reason == DenialReason::ClosedRoute;
                let target = if is_path { target } else { masked_host(&target) };
                return self.record_denial(task, &target, reason.words()).await;
            }
        };
        let mut tx = self.0.store.write().await?;
        if !tx.count_sighting(task, (kind, &subject, ""), MOST_LISTED).await? {
            return Err(Error::refused(format!("a task may reach at most {MOST_LISTED} hosts"))
                .with_hint("Make a new task."));
        }
        tx.commit().await
    }

    pub(crate) async fn record_denial(&self, task: TaskId, target: &str, why: &str) -> Result<()> {
        self.list_or_count(task, SightingKind::Denial, [&fit_to_list(target), why], "").await
    }

    /// The grant and the method must be ones that the settings name, which bounds their number.
    pub(crate) async fn record_call(
        &self,
        task: TaskId,
        kind: SightingKind,
        grant: &str,
        method: &str,
        path: &str,
    ) -> Result<()> {
        let subject = format!("{grant} {method}");
        self.list_or_count(task, kind, [&subject, &fit_to_list(path)], &subject).await
    }

    /// What the list has no room for is counted under the subject `rest`.
    async fn list_or_count(
        &self,
        task: TaskId,
        kind: SightingKind,
        [subject, detail]: [&str; 2],
        rest: &str,
    ) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        if !tx.count_sighting(task, (kind, subject, detail), MOST_LISTED).await? {
            tx.count_sighting(task, (kind, rest, ""), i64::MAX).await?;
        }
        tx.commit().await
    }
}

/// Many clients send a name in small letters, from which a secret of capitals can be read back.
fn masked_host(name: &str) -> String {
    safe_line(&safe_line(name).to_ascii_uppercase()).to_ascii_lowercase()
}

fn fit_to_list(agents_text: &str) -> String {
    shortened(safe_line(agents_text), LONGEST_NAME)
}
