//! Tells people, where they already look, that a change needs them.
//!
//! One job sends a notice to all receivers at once. Each receipt is stored, so another attempt
//! goes only to those that failed.

mod delivery;
mod message;

use std::time::Duration;

use futures_util::future::join_all;
use holdbay_config::Receiver;
use holdbay_reviewer::text::safe_line;
use strum::{Display, EnumString};

use crate::model::{
    Action, Actor, ChangeSummary, NewEvent, NoticeId, RepoName, Revision, RevisionId, Task, TaskId,
    Timestamp,
};
use crate::{Admin, Error, Gateway, Result};
use message::Message;

/// The pause after each attempt but the last.
pub(crate) const PAUSES: &[Duration] = &[
    Duration::from_secs(5),
    Duration::from_mins(1),
    Duration::from_mins(10),
    Duration::from_hours(1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Occasion {
    Ready,
    Stuck,
    Replied,
    PromotionFailed,
    CiFailed,
}

#[derive(Debug, sqlx::FromRow)]
pub(crate) struct Notice {
    revision_id: Option<RevisionId>,
    task_id: Option<TaskId>,
    occasion: Occasion,
    /// The same at each attempt, so that a receiver can tell a repeat.
    message_id: String,
    created_at: Timestamp,
}

/// What a notice is about.
enum Subject {
    Revision(Box<ChangeSummary>, Revision),
    Task(Box<Task>),
}

impl Subject {
    fn repo(&self) -> &RepoName {
        match self {
            Self::Revision(change, _) => &change.repo,
            Self::Task(task) => &task.repo,
        }
    }

    fn event(&self, action: Action, detail: String) -> NewEvent<'_> {
        let event = Actor::GATEWAY.did(action, detail);
        match self {
            Self::Revision(change, revision) => {
                event.in_change(change).at_commit(revision.commit_id)
            }
            Self::Task(task) => event.in_task(task),
        }
    }
}

impl Gateway {
    /// Sends a test notice to one receiver or to all, now and once. Returns each name and outcome.
    pub async fn test_notices(
        &self,
        _admin: &Admin,
        name: Option<&str>,
    ) -> Result<Vec<(String, Result<()>)>> {
        let message = Message::test(self.link_to_inbox());
        let receivers = self.0.config.notices.iter();
        let wanted = receivers.filter(|receiver| name.is_none_or(|name| name == receiver.name()));
        let outcomes = join_all(wanted.map(async |receiver| {
            (receiver.name().to_owned(), self.deliver(&message, receiver).await)
        }))
        .await;
        if outcomes.is_empty() {
            let named = name.map(|name| format!(" named {}", safe_line(name))).unwrap_or_default();
            return Err(Error::not_found(format!("the settings have no notice receiver{named}"))
                .with_hint("Add a [[notices]] table as in docs/notices.md, and restart."));
        }
        Ok(outcomes)
    }

    /// So that a mistake shows at the start, and not first when a notice is due.
    pub(crate) fn warn_of_unusable_receivers(&self) {
        for receiver in &self.0.config.notices {
            if let Err(error) = delivery::Target::read(receiver, self.0.git.host()) {
                tracing::warn!(receiver = receiver.name(), %error, "notices cannot be sent");
            }
        }
    }

    pub(crate) async fn send_notice(&self, id: NoticeId, attempt: i64) -> Result<()> {
        let (notice, subject) = self.notice_with_subject(id).await?;
        let message = match &subject {
            Subject::Revision(change, revision) => {
                Message::of(notice, change, revision, self.link_to(change.id))
            }
            Subject::Task(task) => Message::of_stuck_task(notice, task, self.link_to_inbox()),
        };
        let receipts = self.0.store.read().await?.notice_receipts(id).await?;
        let waiting = self.0.config.notices.iter().filter(|receiver| {
            receiver.hears_of(subject.repo().as_str())
                && !receipts.iter().any(|name| name == receiver.name())
        });
        let outcomes = join_all(waiting.map(async |receiver| {
            let outcome = self.deliver(&message, receiver).await;
            self.record_delivery(id, &subject, receiver, attempt, &outcome).await?;
            outcome.map_err(|error| Error::internal(format_args!("{}: {error}", receiver.name())))
        }))
        .await;
        let failures: Vec<String> =
            outcomes.iter().filter_map(|it| it.as_ref().err()).map(Error::to_string).collect();
        if failures.is_empty() { Ok(()) } else { Err(Error::internal(failures.join("; "))) }
    }

    pub(crate) async fn give_up_notice(&self, id: NoticeId, cause: &Error) -> Result<()> {
        let (_, subject) = self.notice_with_subject(id).await?;
        let about = match &subject {
            Subject::Revision(_, revision) => format!("revision {}", revision.number),
            Subject::Task(task) => format!("task {}", task.id),
        };
        let detail = format!("gave up a notice about {about}: {cause}");
        let mut tx = self.0.store.write().await?;
        tx.log(subject.event(Action::NoticeFailed, detail)).await?;
        tx.commit().await
    }

    /// The timeline gets the first failure and what became of it. A prompt success is no news.
    async fn record_delivery(
        &self,
        id: NoticeId,
        subject: &Subject,
        receiver: &Receiver,
        attempt: i64,
        outcome: &Result<()>,
    ) -> Result<()> {
        let name = receiver.name();
        let event = match (outcome, attempt) {
            (Err(error), 1) => Some(subject.event(
                Action::NoticeFailed,
                format!("could not send a notice to {name}, and will try again: {error}"),
            )),
            (Ok(()), 2..) => Some(subject.event(
                Action::NoticeSent,
                format!("sent the notice to {name} at attempt {attempt}"),
            )),
            _ => None,
        };
        let mut tx = self.0.store.write().await?;
        if outcome.is_ok() {
            tx.insert_notice_receipt(id, name).await?;
        }
        if let Some(event) = event {
            tx.log(event).await?;
        }
        tx.commit().await
    }

    async fn notice_with_subject(&self, id: NoticeId) -> Result<(Notice, Subject)> {
        let mut tx = self.0.store.read().await?;
        let notice = tx.notice(id).await?;
        let subject = match (notice.revision_id, notice.task_id) {
            (Some(revision), _) => {
                let revision = tx.revision(revision).await?;
                Subject::Revision(Box::new(tx.change_summary(revision.change_id).await?), revision)
            }
            (None, Some(task)) => Subject::Task(Box::new(tx.task(task).await?)),
            (None, None) => return Err(Error::internal("the notice is about nothing")),
        };
        Ok((notice, subject))
    }
}
