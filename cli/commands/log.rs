//! `holdbay log`

use std::io::{BufRead, BufReader};

use holdbay_web::api::v1::{Event, Events, WhichEvents};
use reqwest::Method;

use crate::client::Client;
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, FAINT, STRONG};
use crate::table::table;

/// Show the audit log: who did what, when, and to which commit
#[derive(clap::Args)]
pub(crate) struct Log {
    /// Only this change's timeline
    id: Option<i64>,
    /// How many of the newest entries to show
    #[arg(short = 'n', long, default_value_t = 100, conflicts_with_all = ["id", "export"])]
    limit: u32,
    /// Only entries about this repo
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
    /// Only what this person or task did
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only this kind of entry, such as approved or task-created
    #[arg(long, value_name = "NAME")]
    action: Option<String>,
    /// From this day or time in UTC, such as 2026-03-14 or 2026-03-14T09:30:00Z
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to and including this day or time
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only entries with all these words, or about this commit
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Print every entry that matches, oldest first, in this format
    #[arg(long, value_name = "FORMAT", value_parser = ["jsonl", "csv"])]
    export: Option<String>,
}

impl Log {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        // A mistyped number must not pass for a change with nothing to show.
        if let Some(id) = self.id
            && let Err(error) = client.change(id)
            && !was_pruned(&client, id)?
        {
            return Err(error);
        }
        let mut which = WhichEvents {
            repo: self.repo,
            actor: self.actor,
            action: self.action,
            change: self.id.map(|id| id.to_string()),
            since: self.since,
            until: self.until,
            q: self.search,
            ..WhichEvents::default()
        };
        if let Some(format) = self.export {
            return export(&client, &format, &which);
        }
        which.limit = Some(if self.id.is_some() { u32::MAX } else { self.limit });
        let log: Events = client.call(client.request(Method::GET, "events").query(&which))?;
        context.show(&log, |log| {
            if log.events.is_empty() {
                return "No entries match.".to_owned();
            }
            let rows = log.events.iter().map(|event| {
                let [time, commit, text] = event_row(event);
                [time, event.repo.clone().unwrap_or_default(), subject(event), commit, text]
            });
            table(["TIME", "REPO", "ABOUT", "COMMIT", "EVENT"], rows)
        })
    }
}

fn was_pruned(client: &Client, change: i64) -> Result<bool> {
    let log: Events = client.get(&format!("events?change={change}&action=change-pruned"))?;
    Ok(!log.events.is_empty())
}

fn subject(event: &Event) -> String {
    match (event.change, event.task_id) {
        (Some(change), _) => format!("#{change}"),
        (None, Some(task)) => format!("task {task}"),
        (None, None) => String::new(),
    }
}

fn export(client: &Client, format: &str, which: &WhichEvents) -> Result {
    let request = client.request(Method::GET, &format!("events/export/{format}")).query(which);
    let mut reply = BufReader::new(client.send(request)?);
    loop {
        let part = reply.fill_buf().map_err(|cause| client.not_understood(&cause))?;
        if part.is_empty() {
            return Ok(Status::Done);
        }
        output::print_exactly(part)?;
        let length = part.len();
        reply.consume(length);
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
