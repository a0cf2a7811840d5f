//! A change's threads, the open ones first.

use holdbay_web::api::v1::{Thread, ThreadComment};

use crate::output::{CAUTION, FAINT, STRONG, relative};
use crate::table::columns;

pub(super) fn view(threads: &[Thread]) -> String {
    let mut threads: Vec<&Thread> = threads.iter().collect();
    threads.sort_by_key(|thread| thread.resolved_by.is_some());
    columns(threads.into_iter().map(|thread| [thread.id.to_string(), describe(thread)]))
}

fn describe(thread: &Thread) -> String {
    let remarks = [
        (thread.side.as_deref() == Some("old")).then(|| ", before the change".to_owned()),
        thread.outdated.then(|| ", outdated".to_owned()),
        thread.resolved_by.as_ref().map(|person| format!(", resolved by {person}")),
    ];
    let remarks: String = remarks.into_iter().flatten().collect();
    let mut lines = vec![format!("On {STRONG}{}{STRONG:#}{remarks}", thread.place())];
    let excerpt = thread.excerpt.iter().filter(|_| thread.resolved_by.is_none());
    lines.extend(excerpt.flat_map(|code| code.lines()).map(|it| format!("{FAINT}> {it}{FAINT:#}")));
    lines.extend(thread.comments.iter().map(comment));
    lines.join("\n")
}

/// Each line of the text is marked, so that none can pass for another's comment.
fn comment(comment: &ThreadComment) -> String {
    let ThreadComment { id, author, .. } = comment;
    let when = relative(&comment.written_at);
    let heading = match (comment.by_agent, comment.draft) {
        (true, _) => format!("the agent of {author}, {when}"),
        (_, true) => format!("{CAUTION}your draft {id}, not sent{CAUTION:#}"),
        _ => format!("{author}, {when}"),
    };
    let body: String = comment.body.lines().flat_map(|line| ["\n| ", line]).collect();
    format!("{heading}:{body}")
}
