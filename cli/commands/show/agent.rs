//! What the agent says of its work. Each of its lines is marked, so that none can pass for ours.

use holdbay_gateway::model::StuckCause;
use holdbay_gateway::resume_command;
use holdbay_web::api::v1::{Change, ChangeDetail, Stuck};

use crate::output::{CAUTION, relative};

pub(crate) fn why_stuck(Stuck { cause, reason, since }: &Stuck) -> String {
    if *cause == StuckCause::Said.to_string() {
        format!("The agent said, {}:\n{}", relative(since), quoted(reason))
    } else {
        format!("{reason}, so it is your turn.")
    }
}

/// Why the agent would not hear what a person says now.
pub(crate) fn out_of_reach(detail: &ChangeDetail) -> Option<String> {
    let Change { repo, task: name, task_id: task, .. } = &detail.change.summary;
    match detail.task_status.as_str() {
        "expired" => Some(format!(
            "the agent's token has expired, so it hears nothing until you run `holdbay task renew \
             {task}`."
        )),
        "revoked" => Some(format!(
            "the agent's {}, so it hears nothing until you run `{}`.",
            if detail.run_ended { "run has ended" } else { "token was revoked" },
            resume_command(repo, name, *task)
        )),
        _ => None,
    }
}

/// Whether it is a person's turn because the agent has answered their request with words alone.
pub(crate) fn has_replied(change: &Change) -> bool {
    let is_asked = change.blockers.iter().any(|it| it.kind == "changes-requested");
    is_asked && change.state == "ready" && change.stuck.is_none()
}

pub(super) fn summary(detail: &ChangeDetail) -> String {
    let Some(summary) = &detail.summary else { return String::new() };
    let (text, revision) = (quoted(&summary.text), summary.revision);
    if revision == detail.change.summary.revision {
        return text;
    }
    format!("{CAUTION}Written for revision {revision}, and not updated since.{CAUTION:#}\n{text}")
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("| {line}")).collect::<Vec<_>>().join("\n")
}
