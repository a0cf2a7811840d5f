//! `holdbay log`

use holdbay_web::api::v1::{Event, Events};

use crate::context::Context;
use crate::error::Result;
use crate::output::{FAINT, STRONG};
use crate::table::table;

/// Show the audit log: who did what, when, and to which commit
#[derive(clap::Args)]
pub(crate) struct Log {
    /// Only this change's timeline
    id: Option<i64>,
    /// How many of the newest entries to show
    #[arg(short = 'n', long, default_value_t = 100, conflicts_with = "id")]
    limit: u32,
}

impl Log {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let log = match self.id {
            Some(id) => Events { events: client.change(id)?.timeline },
            None => client.get(&format!("events?limit={}", self.limit))?,
        };
        context.show(&log, |log| {
            let rows = log.events.iter().map(|event| {
                let [time, commit, text] = event_row(event);
                let change = event.change.map(|id| id.to_string()).unwrap_or_default();
                [time, event.repo.clone().unwrap_or_default(), change, commit, text]
            });
            table(["TIME", "REPO", "CHANGE", "COMMIT", "EVENT"], rows)
        })
    }
}

pub(super) fn event_row(event: &Event) -> [String; 3] {
    // A task may be given a person's name, and must not pass for that person.
    let role = if event.actor_kind == "agent" { "agent " } else { "" };
    [
        format!("{FAINT}{}{FAINT:#}", event.at),
        format!("{:.7}", event.commit.as_deref().unwrap_or_default()),
        format!("{role}{STRONG}{}{STRONG:#} {}", event.actor, event.detail),
    ]
}
