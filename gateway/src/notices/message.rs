//! What a notice says. Its only names are those that a person gave: the repo's and the task's.
//!
//! A branch's name, a title and the cause of a failure can all hold an agent's words.

use serde_json::{Value, json};

use super::{Notice, Occasion};
use crate::model::{ChangeSummary, Revision, Task, Timestamp};
use crate::token::random_text;

pub(super) struct Message {
    pub(super) id: String,
    pub(super) text: String,
    pub(super) link: String,
    /// The payload that Standard Webhooks recommends.
    pub(super) event: Value,
}

impl Message {
    pub(super) fn of(
        notice: Notice,
        change: &ChangeSummary,
        revision: &Revision,
        link: String,
    ) -> Self {
        let (kind, news) = match notice.occasion {
            Occasion::Ready => ("change.ready", "is waiting for a person"),
            Occasion::Stuck => ("change.stuck", "has an agent that is stuck and needs a person"),
            Occasion::Replied => ("change.replied", "has the agent's reply to every comment"),
            Occasion::PromotionFailed => ("promotion.failed", "could not be promoted"),
            Occasion::CiFailed => ("ci.failed", "fails CI on the forge"),
        };
        let ChangeSummary { id, repo, task, .. } = change;
        let data = json!({
            "change": id.0,
            "repo": repo.as_str(),
            "task": task.as_str(),
            "revision": revision.number,
            "commit": revision.commit_id.to_string(),
            "url": link,
        });
        Self {
            id: notice.message_id,
            text: format!("Change {id} ({repo}, {task}), revision {}, {news}.", revision.number),
            link,
            event: event(kind, notice.created_at, &data),
        }
    }

    pub(super) fn of_stuck_task(notice: Notice, task: &Task, link: String) -> Self {
        let Task { id, repo, name, .. } = task;
        let data =
            json!({ "task_id": id.0, "repo": repo.as_str(), "task": name.as_str(), "url": link });
        Self {
            id: notice.message_id,
            text: format!(
                "Task {id} ({repo}, {name}) has an agent that is stuck and needs a person."
            ),
            link,
            event: event("task.stuck", notice.created_at, &data),
        }
    }

    pub(super) fn test(link: String) -> Self {
        Self {
            id: random_text(24),
            text: "This is a test: Holdbay's notices arrive here.".to_owned(),
            event: event("test", Timestamp::now(), &json!({ "url": link })),
            link,
        }
    }
}

fn event(kind: &str, at: Timestamp, data: &Value) -> Value {
    json!({ "type": kind, "timestamp": at.to_string(), "data": data })
}
