//! What the agent says of its work. Each of its lines is marked, so that none can pass for ours.

use holdbay_gateway::model::StuckCause;
use holdbay_web::api::v1::{ChangeDetail, Stuck};

use crate::output::{CAUTION, relative};

pub(crate) fn why_stuck(Stuck { cause, reason, since }: &Stuck) -> String {
    if *cause == StuckCause::Said.to_string() {
        format!("The agent said, {}:\n{}", relative(since), quoted(reason))
    } else {
        format!("{reason}, so it is your turn.")
    }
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
