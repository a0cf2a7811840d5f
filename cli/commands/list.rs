//! `holdbay list`

use holdbay_web::api::v1::{Change, Changes, ListedChange, Task};

use super::show::{has_replied, outlook, why_stuck};
use crate::context::Context;
use crate::error::Result;
use crate::output::{BAD, CAUTION, coloured, counted, relative};
use crate::table::table;

const LONGEST_TITLE: usize = 60;

/// List the open changes
#[derive(clap::Args)]
pub(crate) struct List {
    /// Also merged and closed ones
    #[arg(long)]
    all: bool,
}

impl List {
    pub(super) fn run(self, context: &Context) -> Result {
        let list: Changes = context.client()?.get(&format!("changes?all={}", self.all))?;
        context.show(&list, |list| {
            if list.changes.is_empty() && list.stuck_tasks.is_empty() {
                return "No changes are waiting. Give an agent work with: holdbay task new REPO NAME".into();
            }
            let headings = ["ID", "STATE", "TASK", "REV", "COMMIT", "FINDINGS", "CONFLICTS", "UPDATED", "TITLE"];
            let changes = (!list.changes.is_empty()).then(|| table(headings, list.changes.iter().map(row)));
            let parts = changes.into_iter().chain(calls_for_help(list));
            parts.map(|part| part.trim_end().to_owned()).collect::<Vec<_>>().join("\n\n")
        })
    }
}

fn calls_for_help(list: &Changes) -> impl Iterator<Item = String> {
    let of_changes = list.changes.iter().filter_map(|listed| {
        let Change { id, stuck, .. } = &listed.summary;
        Some((format!("Change {id}"), stuck.as_ref()?, format!("request-changes {id}")))
    });
    let of_tasks = list.stuck_tasks.iter().filter_map(|Task { id, repo, name, stuck, .. }| {
        Some((format!("Task {id} ({repo}/{name})"), stuck.as_ref()?, format!("task answer {id}")))
    });
    of_changes.chain(of_tasks).map(|(subject, stuck, command)| {
        let reason = why_stuck(stuck);
        format!("{CAUTION}{subject} is stuck.{CAUTION:#} {reason}\nAnswer with: holdbay {command} -m TEXT")
    })
}

fn row(ListedChange { summary: change, outlook }: &ListedChange) -> [String; 9] {
    let counts = [(change.blocks, "block", BAD), (change.warnings, "warning", CAUTION)];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let counts: Vec<String> = counts
        .map(|(count, noun, style)| format!("{style}{}{style:#}", counted(count, noun)))
        .collect();
    let is_cut = change.title.chars().count() > LONGEST_TITLE;
    [
        change.id.to_string(),
        match (change.state.as_str(), &change.promotion_error) {
            ("approved", _) if change.promotion_retry_until.is_some() => {
                format!("{CAUTION}approved, waiting for the forge{CAUTION:#}")
            }
            ("approved", Some(_)) => format!("{BAD}approved, promotion failed{BAD:#}"),
            _ if change.stuck.is_some() => format!("{CAUTION}ready, stuck{CAUTION:#}"),
            _ if has_replied(change) => format!("{}, replied", coloured("ready")),
            _ if change.ci_failed => format!("{BAD}promoted, CI failed{BAD:#}"),
            (state, _) => coloured(state),
        },
        format!("{}/{}", change.repo, change.task),
        change.revision.to_string(),
        format!("{:.7}", change.commit),
        if counts.is_empty() { "-".to_owned() } else { counts.join(", ") },
        outlook.conflicts.as_ref().map_or("-".to_owned(), |it| outlook::in_brief(change, it)),
        relative(&change.updated_at),
        format!("{:.LONGEST_TITLE$}{}", change.title, if is_cut { "…" } else { "" }),
    ]
}
